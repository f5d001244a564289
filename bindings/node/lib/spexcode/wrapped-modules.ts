/** The modules of which only some exports are replaced, as SpexCode's own modules import them. */
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'

import type { BackendCalls } from './backend-calls.js'

/** The server, or a command that reads the history. */
export type HookedProgram = 'backend' | 'command'

const literal = JSON.stringify
const ownModule = (name: string): string => literal(pathToFileURL(join(__dirname, name)))

/** An importer is a package's folder and a module's name. */
const FUNCTIONS: { specifier: string; importers: RegExp; names: (keyof BackendCalls)[] }[] = [
  { specifier: '@spexcode/spec-core', importers: /^spec-cli\/|\/cli$/, names: ['loadSpecs', 'loadSpecsLite', 'specHistory', 'resolveLayout'] },
  { specifier: '@spexcode/spec-eval/evaltab', importers: /^spec-cli\//, names: ['evalTimeline'] },
  { specifier: './evaltab.js', importers: /^spec-eval\/cli$/, names: ['evalTimeline'] },
  { specifier: '@spexcode/spec-eval/sessioneval', importers: /^spec-cli\//, names: ['buildSessionEvals', 'sessionEvalProjection', 'buildExportModel'] },
  { specifier: './sessions.js', importers: /^spec-cli\/reviews$/, names: ['listSessions'] },
  { specifier: './sessions.js', importers: /^spec-cli\/cockpit$/, names: ['reviewPayload'] },
  { specifier: './lint.js', importers: /^spec-cli\/sessions$/, names: ['specLint'] },
]

/** Hono's middleware, which the backend puts in front of its routes, and the adapter's method that wraps each. */
const MIDDLEWARE = new Map([
  ['hono/etag', { name: 'etag', wrap: 'aheadOfRoute' }],
  ['hono/cors', { name: 'cors', wrap: 'aheadOfApi' }],
])

function overrides(program: HookedProgram, specifier: string, importer: string, graphCacheUrl: string): string[] | null {
  const middleware = MIDDLEWARE.get(specifier)
  if (middleware && importer === 'spec-cli/index') {
    const { name, wrap } = middleware
    return [`import { adapter } from ${literal(graphCacheUrl)}`, `export const ${name} = (options) => adapter.${wrap}(real.${name}(options))`]
  }
  if (specifier === 'node:child_process' && importer === 'spec-cli/sessions' && program === 'backend') {
    return [`import agents from ${ownModule('agents.js')}`, 'export const { execFile } = agents']
  }
  const functions = FUNCTIONS.find((row) => row.specifier === specifier && row.importers.test(importer))
  // The adapter itself, which has the place of `graphCache`, needs the originals.
  if (!functions || importer === 'spec-cli/graphCache') return null
  const redirected = functions.names.map((name) => `export const ${name} = calls.redirected(${literal(name)}, real.${name})`)
  return [`import calls from ${ownModule('redirection.js')}`, ...redirected]
}

/** The source of the module that `importer` gets in the place of the one at `realUrl`, or `null` if it gets that one. */
export function wrapperOf(program: HookedProgram, specifier: string, importer: string, realUrl: string, graphCacheUrl: string): string | null {
  const lines = overrides(program, specifier, importer, graphCacheUrl)
  return lines && [`import * as real from ${literal(realUrl)}`, `export * from ${literal(realUrl)}`, ...lines].join('\n')
}
