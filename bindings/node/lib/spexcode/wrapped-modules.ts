/** The modules of which only some exports are replaced, as the backend's own modules import them. */
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'

import type { Calls } from './calls.js'

const literal = JSON.stringify

/** Without `importer`, it is for all of the backend's modules. */
const FUNCTIONS = new Map<string, { names: (keyof Calls)[]; importer?: string }>([
  ['@spexcode/spec-core', { names: ['loadSpecs', 'loadSpecsLite', 'specHistory', 'resolveLayout'] }],
  ['@spexcode/spec-eval/evaltab', { names: ['evalTimeline'] }],
  ['@spexcode/spec-eval/sessioneval', { names: ['buildSessionEvals', 'sessionEvalProjection'] }],
  ['./sessions.js', { names: ['listSessions'], importer: 'reviews' }],
])

/** Hono's middleware, which the backend puts in front of its routes, and the adapter's method that wraps each. */
const MIDDLEWARE = new Map([
  ['hono/etag', { name: 'etag', wrap: 'aheadOfRoute' }],
  ['hono/cors', { name: 'cors', wrap: 'aheadOfApi' }],
])

/** The source of the module that `importer` gets in the place of the one at `realUrl`, or `null` if it gets that one. */
export function wrapperOf(specifier: string, importer: string, realUrl: string, graphCacheUrl: string): string | null {
  const opening = [`import * as real from ${literal(realUrl)}`, `export * from ${literal(realUrl)}`]
  const middleware = MIDDLEWARE.get(specifier)
  if (middleware && importer === 'index') {
    const { name, wrap } = middleware
    const wrapped = `export const ${name} = (options) => adapter.${wrap}(real.${name}(options))`
    return [...opening, `import { adapter } from ${literal(graphCacheUrl)}`, wrapped].join('\n')
  }
  const functions = FUNCTIONS.get(specifier)
  // The adapter itself, which has the place of `graphCache`, needs the originals.
  if (!functions || importer === 'graphCache' || importer !== (functions.importer ?? importer)) return null
  const redirected = functions.names.map((name) => `export const ${name} = calls.redirected(${literal(name)}, real.${name})`)
  return [...opening, `import calls from ${literal(pathToFileURL(join(__dirname, 'redirection.js')))}`, ...redirected].join('\n')
}
