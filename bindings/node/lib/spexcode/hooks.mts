/**
 * Module hooks. Under a supported SpexCode they put the adapter in the place of three modules, and of some functions of
 * others. Under any other they only override some exports of `graphCache`.
 */
import type { InitializeHook, LoadHook, ResolveFnOutput, ResolveHook } from 'node:module'

import { overridingSource } from './guarded/overrides.js'
import { isReplaced, sourceOf } from './replaced-modules.js'
import type { Hooking } from './start.mjs'
import { wrapperOf } from './wrapped-modules.js'

const SPEXCODE_MODULE = /^file:.*\/(?<packageName>spec-(?:cli|eval|forge))\/(?:dist|src)\/(?<name>[\w-]+)\.(?<extension>js|ts)(?:\?.*)?$/

/** The source of each wrapper by its URL, and the reverse. */
const generated = new Map<string, string>()
const urls = new Map<string, string>()
let hooking: Hooking

export const initialize: InitializeHook<Hooking> = (given) => void (hooking = given)

/** The other packages are released with the `spec-cli` that loads them, which is the program's entry. */
function spexcodeModule(url: string): { packageName: string; name: string; extension: string } | null {
  const { packageName, name, extension } = SPEXCODE_MODULE.exec(url)?.groups ?? {}
  return packageName && (packageName !== 'spec-cli' || url.startsWith(hooking.folderUrl)) ? { packageName, name, extension } : null
}

function overridden(parentURL: string | undefined, resolved: ResolveFnOutput): ResolveFnOutput {
  const url = `${resolved.url}?boardcache`
  if (spexcodeModule(resolved.url)?.name !== 'graphCache' || parentURL === url) return resolved
  generated.set(url, overridingSource(resolved.url, hooking.overrides!))
  return { ...resolved, url, format: 'module' }
}

function wrapped(specifier: string, parentURL: string | undefined, resolved: ResolveFnOutput): ResolveFnOutput {
  if (hooking.overrides) return overridden(parentURL, resolved)
  const importer = parentURL ? spexcodeModule(parentURL) : null
  if (!importer) return resolved
  const graphCacheUrl = new URL(`graphCache.${importer.extension}`, parentURL).href
  const wrapper = wrapperOf(hooking.program, specifier, `${importer.packageName}/${importer.name}`, resolved.url, graphCacheUrl)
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
  const module = hooking.overrides ? null : spexcodeModule(url)
  const source = module?.packageName === 'spec-cli' && isReplaced(module.name) ? sourceOf(module.name, hooking.version) : generated.get(url)
  return source ? { format: 'module', source, shortCircuit: true } : nextLoad(url, context)
}
