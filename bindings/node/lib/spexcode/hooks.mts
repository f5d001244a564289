/** Module hooks that put the adapter in the place of three of the backend's modules, and of some functions of others. */
import type { InitializeHook, LoadHook, ResolveFnOutput, ResolveHook } from 'node:module'

import { isReplaced, recognise, sourceOf } from './replaced-modules.js'
import { type HookedProgram, wrapperOf } from './wrapped-modules.js'

export type { HookedProgram }

const SPEXCODE_MODULE = /^(?<folder>file:.*\/(?<packageName>spec-(?:cli|eval|forge))\/(?:dist|src)\/)(?<name>[\w-]+)\.(?<extension>js|ts)(?:\?.*)?$/

const versions = new Map<string, string | null>()
/** The source of each wrapper by its URL, and the reverse. */
const generated = new Map<string, string>()
const urls = new Map<string, string>()
let program: HookedProgram

export const initialize: InitializeHook<HookedProgram> = (given) => void (program = given)

/** A command that we do not fit runs as it would without us. Only a backend is stopped, so that its operator knows. */
function versionIn(folder: string, extension: string): string | null {
  try {
    return recognise(new URL(folder), extension)
  } catch (error) {
    if (program === 'backend') throw error
    return null
  }
}

/** Any module of `spec-cli` brings on the check, so that a release which renames the three is refused too. */
function spexcodeModule(url: string): { packageName: string; name: string; extension: string; version: string } | null {
  const { folder, packageName, name, extension } = SPEXCODE_MODULE.exec(url)?.groups ?? {}
  if (!folder) return null
  if (packageName === 'spec-cli' && !versions.has(folder)) versions.set(folder, versionIn(folder, extension))
  // The other packages are released with the one that loads them, which is the program's entry.
  const version = packageName === 'spec-cli' ? versions.get(folder) : [...versions.values()][0]
  return version ? { packageName, name, extension, version } : null
}

function wrapped(specifier: string, parentURL: string | undefined, resolved: ResolveFnOutput): ResolveFnOutput {
  const importer = parentURL ? spexcodeModule(parentURL) : null
  if (!importer) return resolved
  const graphCacheUrl = new URL(`graphCache.${importer.extension}`, parentURL).href
  const wrapper = wrapperOf(program, specifier, `${importer.packageName}/${importer.name}`, resolved.url, graphCacheUrl)
  if (!wrapper) return resolved
  const url = urls.get(wrapper) ?? `${import.meta.url}?wrapper=${urls.size}`
  urls.set(wrapper, url)
  generated.set(url, wrapper)
  return { ...resolved, url, format: 'module' }
}

/** It gives a promise only if the next hook does, so that it can run on a thread for hooks or on the main one. */
export const resolve: ResolveHook = (specifier, context, nextResolve) => {
  const { parentURL } = context
  const next = nextResolve(specifier, context)
  return 'then' in next ? next.then((resolved) => wrapped(specifier, parentURL, resolved)) : wrapped(specifier, parentURL, next)
}

export const load: LoadHook = (url, context, nextLoad) => {
  const module = spexcodeModule(url)
  const source = module?.packageName === 'spec-cli' && isReplaced(module.name) ? sourceOf(module.name, module.version) : generated.get(url)
  return source ? { format: 'module', source, shortCircuit: true } : nextLoad(url, context)
}
