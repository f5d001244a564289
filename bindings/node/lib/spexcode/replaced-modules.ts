/** Which SpexCode the adapter fits, and the modules that stand in for its own. This does not load the addon. */
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'

import { type SessionHost, HOST_MODULES, type Host } from './host.js'
import { SUPPORTED_VERSIONS, manifestIn, ownVersion } from './installation.js'

const NOT_FOR_0_7 =
  'the adapter has never been run against a 0.7 backend. The library, its HTTP handler and the command do serve 0.7 projects, ' +
  'and a backend can host the cache itself; see docs/versions.md'

/** What the rest of the backend imports from each module that is replaced. */
const IMPORTED = {
  graphCache: ['getBoard', 'getBoardJson', 'getBoardForForgeRevision'],
  graphSnapshot: ['buildBoard'],
  graphStream: ['boardStream', 'ensureBoardFileWatchers', 'closeBoardFileWatchers', 'notifyBoardChanged', 'flushDeferredWorktreeRegistryChange'],
}
/** What only the replaced modules and the backend's tests import. */
const INNER = {
  graphCache: ['invalidateBoard', 'patrolBoard', 'readBoard', 'getBoardForSessionRefresh', 'waitForPublishedRevision'],
  graphSnapshot: ['spliceSessions'],
  graphStream: [],
}

export type Replaced = keyof typeof IMPORTED

const literal = JSON.stringify

function mismatch(version: string, reason: string): Error {
  return new Error(
    `boardcache ${ownVersion()} cannot take the place of the graph cache in SpexCode ${version}: ${reason}. ` +
      `It works with SpexCode ${SUPPORTED_VERSIONS.join(', ')}. Remove boardcache/spexcode/register from NODE_OPTIONS to run without it.`,
  )
}

export function isReplaced(name: string): name is Replaced {
  return Object.hasOwn(IMPORTED, name)
}

/** The version of the backend whose modules are in `folder`, or `null` if it is not SpexCode's. Throws if it does not fit. */
export function recognise(folder: URL, extension: string): string | null {
  const { name, version = '' } = manifestIn(fileURLToPath(new URL('..', folder)))
  if (name !== '@spexcode/spec-cli') return null
  if (String(version).startsWith('0.7.')) throw mismatch(version, NOT_FOR_0_7)
  if (!SUPPORTED_VERSIONS.includes(version)) throw mismatch(version, 'it does not know that version')
  for (const [module, names] of Object.entries(IMPORTED)) {
    const file = new URL(`${module}.${extension}`, folder)
    const source = existsSync(file) ? readFileSync(file, 'utf8') : ''
    const missing = names.find((exported) => !new RegExp(`^export (async )?(function|const) ${exported}\\b`, 'm').test(source))
    if (missing) throw mismatch(version, `${module}.${extension} does not export ${missing}`)
  }
  return version
}

/** Picks the host's functions from the modules of `HOST_MODULES`, given in that order. */
export function hostOf(version: string, modules: Record<string, unknown>[]): Host & SessionHost {
  const members = Object.entries(HOST_MODULES).flatMap(([specifier, names], place) =>
    names.map((name) => {
      if (typeof modules[place][name] !== 'function') throw mismatch(version, `${specifier} does not export ${name}`)
      return [name, modules[place][name]]
    }),
  )
  return Object.fromEntries(members)
}

/** It is loaded under the URL of the module that it replaces, so its imports give the backend's own instances. */
export function sourceOf(module: Replaced, version: string): string {
  const specifiers = Object.keys(HOST_MODULES)
  const opening =
    module === 'graphCache'
      ? [
          `import boardcache from ${literal(pathToFileURL(join(__dirname, 'index.js')))}`,
          ...specifiers.map((specifier, place) => `import * as host${place} from ${literal(specifier)}`),
          `const host = boardcache.hostOf(${literal(version)}, [${specifiers.map((_, place) => `host${place}`)}])`,
          'export const adapter = boardcache.createAdapter(host, host)',
          `import agents from ${literal(pathToFileURL(join(__dirname, 'agents.js')))}`,
          "import { HARNESSES } from './harness.js'",
          'agents.addToLaunchScripts(HARNESSES)',
        ]
      : ["import { adapter } from './graphCache.js'"]
  const exported = `export const { ${[...IMPORTED[module], ...INNER[module]]} } = adapter.${module}()`
  return [...opening, exported].join('\n')
}
