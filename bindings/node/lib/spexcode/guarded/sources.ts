/** The code of an installation, which is searched for what would bypass us, and names what a check has been passed for. */
import { createHash } from 'node:crypto'
import { existsSync, readFileSync, readdirSync, realpathSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

import { type Installation, manifestIn, ownVersion } from '../installation.js'

/** The text of each module, by its path. */
export type Sources = Map<string, string>

const MODULE = /(?<!\.test|\.d)\.[cm]?[jt]s$/

/** Adds the package's folder, and those of the SpexCode packages that it depends on. */
function addPackages(folder: string, found: Set<string>): Set<string> {
  if (found.has(folder)) return found
  found.add(folder)
  for (const name of Object.keys(manifestIn(folder).dependencies ?? {}).filter((other) => other.startsWith('@spexcode/'))) {
    const places = createRequire(join(folder, 'package.json')).resolve.paths(name) ?? []
    const installed = places.map((place) => join(place, name)).find((place) => existsSync(place))
    if (installed) addPackages(realpathSync(installed), found)
  }
  return found
}

/** `src` counts too, since the launcher of a checkout would first compile it. */
export function sourcesOf({ folder }: Installation): Sources {
  const folders = [...addPackages(dirname(folder), new Set())].flatMap((top) => [join(top, 'dist'), join(top, 'src')]).filter((place) => existsSync(place))
  const files = folders.flatMap((place) => readdirSync(place, { recursive: true, encoding: 'utf8' }).map((name) => join(place, name)))
  return new Map(files.filter((file) => MODULE.test(file)).toSorted().map((file) => [file, readFileSync(file, 'latin1')]))
}

/** Our own version is in it, since a check is of both sides. */
export function hashOf({ version }: Installation, sources: Sources): string {
  const hash = createHash('sha256').update(`${ownVersion()} ${version}`)
  for (const text of sources.values()) hash.update('\0').update(text, 'latin1')
  return hash.digest('hex')
}
