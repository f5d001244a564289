/** Module hooks that put the adapter in the place of three of the backend's modules. */
import type { LoadHook, ResolveHook } from 'node:module'

import { etagSource, isReplaced, recognise, sourceOf } from './replaced-modules.js'

const BACKEND_MODULE = /^(?<folder>file:.*\/spec-cli\/(?:dist|src)\/)(?<name>[\w-]+)\.(?<extension>js|ts)(?:\?.*)?$/

const versions = new Map<string, string | null>()
const generated = new Map<string, string>()

/** Any of the backend's modules brings on the check, so that a release which renames the three is refused too. */
function backendModule(url: string): { name: string; extension: string; version: string } | null {
  const { folder, name, extension } = BACKEND_MODULE.exec(url)?.groups ?? {}
  if (!folder) return null
  if (!versions.has(folder)) versions.set(folder, recognise(new URL(folder), extension))
  const version = versions.get(folder)
  return version ? { name, extension, version } : null
}

export const resolve: ResolveHook = async (specifier, context, nextResolve) => {
  const { parentURL } = context
  const resolved = await nextResolve(specifier, context)
  const importer = specifier === 'hono/etag' && parentURL ? backendModule(parentURL) : null
  if (importer?.name !== 'index') return resolved
  const url = `${resolved.url}?boardcache`
  generated.set(url, etagSource(resolved.url, new URL(`graphCache.${importer.extension}`, parentURL).href))
  return { ...resolved, url }
}

export const load: LoadHook = (url, context, nextLoad) => {
  const module = backendModule(url)
  const source = module && isReplaced(module.name) ? sourceOf(module.name, module.version) : generated.get(url)
  return source ? { format: 'module', source, shortCircuit: true } : nextLoad(url, context)
}
