/** Which SpexCode is running, and what its files say. This does not load the addon. */
import { existsSync, readFileSync, realpathSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, extname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

import type { SpexcodeVersion } from '../types/generated.js'

/** Those that the adapter has been run against. Under any other it is *guarded*. */
export const SUPPORTED_VERSIONS: readonly string[] = ['0.6.7']

/** One copy of the package `@spexcode/spec-cli`. */
export interface Installation {
  /** Its `dist` or `src`, whichever is run. */
  folder: string
  /** That of the modules there, with its dot. */
  extension: string
  version: string
}

export function manifestIn(folder: string): { name?: string; version?: string; dependencies?: Record<string, string> } {
  const file = join(folder, 'package.json')
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {}
}

export function ownVersion(): string {
  return manifestIn(join(__dirname, '..', '..')).version!
}

/** `null` unless `file` is a module in the `dist` or `src` of that package. */
export function installationOf(file: string): Installation | null {
  if (!existsSync(file)) return null
  const folder = dirname(realpathSync(file))
  const { name, version } = manifestIn(dirname(folder))
  return name === '@spexcode/spec-cli' ? { folder, extension: extname(file), version: String(version) } : null
}

export function isSupported({ version }: Installation): boolean {
  return SUPPORTED_VERSIONS.includes(version) && process.env.BOARDCACHE_ADAPTER !== 'guarded'
}

/** The version whose rules are the best guess for it. */
export function rulesOf({ version }: Installation): SpexcodeVersion {
  return /^0\.[0-6]\./.test(version) ? '0.6' : '0.7'
}

/** The module that a launcher would start. That of the package `spexcode` only loads the one of `@spexcode/spec-cli`. */
export function commandModuleOf(launcher: string): string {
  const file = realpathSync(launcher)
  const isOuter = manifestIn(dirname(dirname(file))).name === 'spexcode'
  const inner = isOuter ? createRequire(file).resolve('@spexcode/spec-cli/bin/spex.mjs') : file
  return join(inner, '../../dist/cli.js')
}

/** The names between the braces of an import or export, as they are before or after `as`. TypeScript's types are left out. */
export function namesIn(list: string, side: 'before' | 'after'): string[] {
  const items = list.split(',').map((item) => item.trim().split(/\s+/))
  return items.filter(([first]) => first && first !== 'type').map((words) => words.at(side === 'before' ? 0 : -1)!)
}

function resolved(specifier: string, importer: string): string {
  if (specifier.startsWith('file:')) return fileURLToPath(specifier)
  if (!specifier.startsWith('.')) return createRequire(importer).resolve(specifier)
  // TypeScript's sources name each other by what they are compiled to.
  return join(importer, '..', importer.endsWith('.ts') ? specifier.replace(/\.js$/, '.ts') : specifier)
}

function exportsOf(specifier: string, importer: string, seen: Set<string>): string[] {
  let file: string, source: string
  try {
    file = resolved(specifier, importer)
    source = seen.has(file) ? '' : readFileSync(file, 'utf8')
  } catch {
    return []
  }
  seen.add(file)
  const exported = /^export (?:(?:async )?(?:function\*?|const|let|class) (?<name>[\w$]+)|\{(?<list>[^}]*)\}|\* from ['"](?<all>[^'"]+))/gm
  return [...source.matchAll(exported)].flatMap(({ groups }) => {
    const { name, list, all } = groups!
    return all ? exportsOf(all, file, seen) : (name ?? namesIn(list, 'after'))
  })
}

/** What the installation's modules can import from `specifier`. It goes by the text, so that nothing is run. */
export function exportedBy({ folder, extension }: Installation, specifier: string): string[] {
  return exportsOf(specifier, join(folder, `index${extension}`), new Set())
}

/** Says which of the wanted exports is the first that is missing, if one is. */
export function missingExport(installation: Installation, wanted: Record<string, readonly string[]>): string | null {
  for (const [specifier, names] of Object.entries(wanted)) {
    const exported = exportedBy(installation, specifier)
    const missing = names.find((name) => !exported.includes(name))
    if (missing) return `${specifier.replace('./', '')} does not export ${missing}`
  }
  return null
}
