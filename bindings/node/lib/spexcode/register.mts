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

/** That saves a thread and its heap. In earlier releases of Node, such hooks change how CommonJS modules are loaded. */
function canHookMainThread(): boolean {
  const [major, minor] = process.versions.node.split('.').map(Number)
  const isMended = major > 25 || minor >= ({ 22: 23, 24: 12, 25: 1 }[major] ?? Infinity)
  // SpexCode's sources are run through hooks of their own.
  return isMended && process.argv[1].endsWith('.js')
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
  const loader = await import('node:module')
  const { registerHooks } = loader as { registerHooks?(hooks: object): void }
  if (registerHooks && canHookMainThread()) {
    const { initialize, resolve, load } = await import('./hooks.mjs')
    await initialize(program)
    registerHooks({ resolve, load })
  } else {
    loader.register('./hooks.mjs', import.meta.url, { data: program })
  }
}
