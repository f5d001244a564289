/**
 * For `NODE_OPTIONS="--import boardcache/spexcode/register"`. Every Node program that inherits the variable runs this
 * file, so it imports nothing until it knows that the program is one that we speed up.
 */
import type { Program } from './hooks.mjs'

const ENTRY = /\/spec-cli\/(?:dist|src)\/(?<name>index|cli)\.[jt]s$/
const SHORT_FORM = /(?<=--import[= ]+"?)boardcache\/spexcode\/register\b/g
const ANY_FORM = /--import[= ]+(?:"[^"]*\/spexcode\/register(?:\.mjs)?"|\S*\/spexcode\/register(?:\.mjs)?)(?:\s+|$)/g

function recogniseProgram(): Program | null {
  const [, entry = '', command] = process.argv
  const name = ENTRY.exec(entry)?.groups?.name
  if (name === 'index') return 'backend'
  return name === 'cli' && command === 'graph' ? 'command' : null
}

const program = recogniseProgram()
const inherited = process.env.NODE_OPTIONS

if (inherited && program === 'backend') {
  // Its agents and their git hooks then neither pay for us nor depend on our files.
  process.env.NODE_OPTIONS = inherited.replace(ANY_FORM, '').trim()
} else if (inherited) {
  // Node resolves a package's name from the working folder, so a child that starts in a worktree would not find us.
  process.env.NODE_OPTIONS = inherited.replace(SHORT_FORM, () => import.meta.url)
}

if (program) {
  const { register } = await import('node:module')
  register('./hooks.mjs', import.meta.url, { data: program })
}
