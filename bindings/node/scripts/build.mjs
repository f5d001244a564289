// Builds the addon with cargo and the library with tsc, both into dist/.
import { execFileSync } from 'node:child_process'
import { copyFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

import { compile } from './compile.mjs'

const folder = fileURLToPath(new URL('..', import.meta.url))

/** @returns {string} the path of the shared library, wherever cargo's settings put it */
function buildAddon() {
  const profile = process.env.BOARDCACHE_PROFILE || 'dist'
  const command = ['build', '--profile', profile, '--package', 'boardcache-node', '--message-format', 'json-render-diagnostics']
  let output
  try {
    output = execFileSync('cargo', command, { cwd: folder, encoding: 'utf8', maxBuffer: Infinity, stdio: ['ignore', 'pipe', 'inherit'] })
  } catch (cause) {
    throw new Error('cargo could not build the addon; it needs Rust 1.95 or later and a C compiler', { cause })
  }
  const messages = output.trim().split('\n').map((line) => JSON.parse(line))
  return messages.find(({ reason, target }) => reason === 'compiler-artifact' && target.name === 'boardcache_node').filenames[0]
}

const addon = buildAddon()
rmSync(join(folder, 'dist'), { recursive: true, force: true })
compile(join(folder, 'dist'))
copyFileSync(addon, join(folder, 'dist', `boardcache.${process.platform}-${process.arch}.node`))
