/** The exports of `graphCache` that a guarded adapter overrides, and whether that is enough. This does not load the addon. */
import { basename, join } from 'node:path'
import { pathToFileURL } from 'node:url'

import { type Installation, exportedBy, missingExport, namesIn } from '../installation.js'
import type { Sources } from './sources.js'

const REQUIRED = ['getBoard', 'getBoardForSessionRefresh', 'patrolBoard', 'readBoard', 'getBoardJson', 'invalidateBoard'] as const
/** Each release has one of these. */
const FENCES = ['getBoardForIssueSource', 'getBoardForForgeRevision'] as const
const OPTIONAL = [...FENCES, 'boardIdentity'] as const
/** It gives no board. While it says false, the stream only asks for one sooner. */
const HARMLESS = ['sessionSpliceInFlight']

export type Override = (typeof REQUIRED)[number] | (typeof OPTIONAL)[number]

export function overridesIn(installation: Installation): Override[] {
  const exported = exportedBy(installation, './graphCache.js')
  return [...REQUIRED, ...OPTIONAL].filter((name) => exported.includes(name))
}

/** Why some part of the backend would not get its board through the overrides, if that is so. */
export function bypassIn(installation: Installation, sources: Sources): string | null {
  const [missing, overrides] = [missingExport(installation, { './graphCache.js': REQUIRED }), overridesIn(installation)]
  if (missing) return missing
  if (!FENCES.some((name) => overrides.includes(name))) return `graphCache.js exports neither ${FENCES.join(' nor ')}`
  const known: string[] = [...overrides, ...HARMLESS]
  const mention = /(?:(?:import|export)\s*(?<type>type\s*)?\{(?<list>[^}]*)\}\s*from\s*)?['"`][^'"`\s]*\/graphCache(?:\.[jt]s)?['"`]/g
  for (const [file, text] of sources) {
    for (const { groups } of text.includes('/graphCache') ? text.matchAll(mention) : []) {
      const { type, list } = groups!
      if (list === undefined) return `${basename(file)} uses graphCache.js without naming what it imports`
      const other = type ? undefined : namesIn(list, 'before').find((name) => !known.includes(name))
      if (other) return `${basename(file)} imports ${other} from graphCache.js`
    }
  }
  return null
}

/**
 * The module that stands in for the one at `realUrl`. It has to be loaded from that folder, so that its imports give the
 * backend's own instances. Its exports are declarations, which work at any point of a cycle of imports, as the real ones do.
 */
export function overridingSource(realUrl: string, overrides: readonly Override[]): string {
  const literal = JSON.stringify
  return [
    `import guard from ${literal(pathToFileURL(join(__dirname, 'backend.js')))}`,
    `import * as real from ${literal(realUrl)}`,
    `export * from ${literal(realUrl)}`,
    ...overrides.map((name) => `export function ${name}(...args) { return guard.guardedCache(real, (specifier) => import(specifier)).${name}(...args) }`),
  ].join('\n')
}
