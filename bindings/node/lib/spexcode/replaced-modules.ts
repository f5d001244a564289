/** Which SpexCode the adapter fits, and the modules that stand in for its own. This does not load the addon. */
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'

import { type SessionHost, HOST_MODULES, type Host, LIST_MODULES } from './host.js'
import { type Installation, missingExport, ownVersion } from './installation.js'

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

export function isReplaced(name: string): name is Replaced {
  return Object.hasOwn(IMPORTED, name)
}

/** Why the three modules cannot be replaced in a SpexCode that has a supported version, if that is so. */
export function misfitOf(installation: Installation): string | null {
  const replaced = Object.entries(IMPORTED).map(([module, names]) => [`./${module}.js`, names])
  return missingExport(installation, { ...Object.fromEntries(replaced), ...HOST_MODULES }) ?? missingExport(installation, LIST_MODULES)
}

/** Picks the host's functions from the modules of `HOST_MODULES`, given in that order. */
export function hostOf(version: string, modules: Record<string, unknown>[]): Host & SessionHost {
  const members = Object.entries(HOST_MODULES).flatMap(([specifier, names], place) =>
    names.map((name) => {
      if (typeof modules[place][name] !== 'function') throw new Error(`boardcache ${ownVersion()} cannot take the place of the graph cache in SpexCode ${version}: ${specifier} does not export ${name}`)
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
  const lists = module === 'graphStream' ? Object.entries(LIST_MODULES) : []
  const listImports = lists.map(([specifier, names]) => `import { ${names} } from ${literal(specifier)}`)
  const listHost = lists.length > 0 ? `{ ${lists.flatMap(([, names]) => names)} }` : ''
  const exported = `export const { ${[...IMPORTED[module], ...INNER[module]]} } = adapter.${module}(${listHost})`
  return [...opening, ...listImports, exported].join('\n')
}
