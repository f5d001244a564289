/** Which SpexCode is running, and whether the adapter knows it. This does not load the addon. */
import { existsSync, readFileSync, realpathSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

export const SUPPORTED_VERSIONS: readonly string[] = ['0.6.7']

export function manifestIn(folder: string): { name?: string; version?: string } {
  const file = join(folder, 'package.json')
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {}
}

export function ownVersion(): string {
  return manifestIn(join(__dirname, '..', '..')).version!
}

/** Whether `file` is a module in the `dist` or `src` of a `@spexcode/spec-cli` that the adapter knows. */
export function isSupportedModule(file: string): boolean {
  const { name, version = '' } = existsSync(file) ? manifestIn(dirname(dirname(realpathSync(file)))) : {}
  return name === '@spexcode/spec-cli' && SUPPORTED_VERSIONS.includes(version)
}

/** The module that a launcher would start. That of the package `spexcode` only loads the one of `@spexcode/spec-cli`. */
export function commandModuleOf(launcher: string): string {
  const file = realpathSync(launcher)
  const isOuter = manifestIn(dirname(dirname(file))).name === 'spexcode'
  const inner = isOuter ? createRequire(file).resolve('@spexcode/spec-cli/bin/spex.mjs') : file
  return join(inner, '../../dist/cli.js')
}
