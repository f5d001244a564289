/** Module hooks that put the adapter in the place of three of the backend's modules, and of some functions of others. */
import type { InitializeHook, LoadHook, ResolveFnOutput, ResolveHook } from 'node:module'

import { isReplaced, recognise, sourceOf } from './replaced-modules.js'
import { wrapperOf } from './wrapped-modules.js'

/** The server, or `spex graph`. */
export type Program = 'backend' | 'command'

const BACKEND_MODULE = /^(?<folder>file:.*\/spec-cli\/(?:dist|src)\/)(?<name>[\w-]+)\.(?<extension>js|ts)(?:\?.*)?$/

const versions = new Map<string, string | null>()
const generated = new Map<string, string>()
let program: Program

export const initialize: InitializeHook<Program> = (given) => void (program = given)

/** A command that we do not fit runs as it would without us. Only a backend is stopped, so that its operator knows. */
function versionIn(folder: string, extension: string): string | null {
  try {
    return recognise(new URL(folder), extension)
  } catch (error) {
    if (program === 'backend') throw error
    return null
  }
}

/** Any of the backend's modules brings on the check, so that a release which renames the three is refused too. */
function backendModule(url: string): { name: string; extension: string; version: string } | null {
  const { folder, name, extension } = BACKEND_MODULE.exec(url)?.groups ?? {}
  if (!folder) return null
  if (!versions.has(folder)) versions.set(folder, versionIn(folder, extension))
  const version = versions.get(folder)
  return version ? { name, extension, version } : null
}

function wrapped(specifier: string, parentURL: string | undefined, resolved: ResolveFnOutput): ResolveFnOutput {
  const importer = program === 'backend' && parentURL ? backendModule(parentURL) : null
  if (!importer) return resolved
  const graphCacheUrl = new URL(`graphCache.${importer.extension}`, parentURL).href
  const wrapper = wrapperOf(specifier, importer.name, resolved.url, graphCacheUrl)
  if (!wrapper) return resolved
  const url = `${resolved.url}?boardcache=${encodeURIComponent(specifier)}`
  generated.set(url, wrapper)
  return { ...resolved, url }
}

/** It gives a promise only if the next hook does, so that it can run on a thread for hooks or on the main one. */
export const resolve: ResolveHook = (specifier, context, nextResolve) => {
  const { parentURL } = context
  const next = nextResolve(specifier, context)
  return 'then' in next ? next.then((resolved) => wrapped(specifier, parentURL, resolved)) : wrapped(specifier, parentURL, next)
}

export const load: LoadHook = (url, context, nextLoad) => {
  const module = backendModule(url)
  const source = module && isReplaced(module.name) ? sourceOf(module.name, module.version) : generated.get(url)
  return source ? { format: 'module', source, shortCircuit: true } : nextLoad(url, context)
}
