/** What the adapter does as each of SpexCode's programs starts. */
import loader from 'node:module'
import { pathToFileURL } from 'node:url'

import type { Override } from './guarded/overrides.js'
import type { Installation } from './installation.js'
import type { HookedProgram } from './wrapped-modules.js'

/** The server; `bin/spex.mjs`; and `cli.js`, which that starts in a second process. */
export type Program = 'backend' | 'launcher' | 'command'

/** What the module hooks are to do. */
export interface Hooking {
  program: HookedProgram
  /** That of the modules of `spec-cli`, with a final slash. */
  folderUrl: string
  version: string
  /** With these, the adapter is guarded. */
  overrides?: Override[] | undefined
}

/** `import` would first scan each CommonJS module for its exports, which takes longer than some whole commands. */
const require = loader.createRequire(import.meta.url)

let hasStarted = false

/**
 * That saves a thread and its heap, and a message to it for each import. In earlier releases of Node, such hooks change
 * how CommonJS modules are loaded. That matters to the backend's dependencies, and not to the commands' one, tree-sitter.
 */
function canHookMainThread(program: HookedProgram): boolean {
  const [major, minor] = process.versions.node.split('.').map(Number)
  const isMended = major > 25 || minor >= ({ 22: 23, 24: 12, 25: 1 }[major] ?? Infinity)
  // SpexCode's sources are run through hooks of their own.
  return (isMended || program === 'command') && process.argv[1].endsWith('.js')
}

async function hookModules(program: HookedProgram, { folder, version }: Installation, overrides?: Override[]): Promise<void> {
  const data: Hooking = { program, folderUrl: `${pathToFileURL(folder)}/`, version, overrides }
  const { registerHooks } = loader as { registerHooks?(hooks: object): void }
  if (!registerHooks || !canHookMainThread(program)) return loader.register('./hooks.mjs', import.meta.url, { data })
  const { initialize, resolve, load } = await import('./hooks.mjs')
  await initialize(data)
  registerHooks({ resolve, load })
}

/** `option` is the one in `NODE_OPTIONS` that loads the adapter. */
export async function start(program: Program, option: string): Promise<void> {
  // An agent can have the adapter both from its shell and from the backend.
  if (hasStarted || process.env.BOARDCACHE_ADAPTER === 'off') return
  hasStarted = true
  const [, entry, ...words] = process.argv
  if (program === 'launcher') {
    const { answerInLauncher }: typeof import('./launcher/index.js') = require('./launcher/index.js')
    await answerInLauncher(entry, words)
  } else if (program === 'backend') {
    const { passOn }: typeof import('./agents.js') = require('./agents.js')
    passOn(option)
    const { prepareBackend }: typeof import('./backend-start.js') = require('./backend-start.js')
    const prepared = prepareBackend(entry)
    if (prepared) await hookModules(program, prepared.installation, prepared.overrides)
  } else {
    const { prepareCommand }: typeof import('./commands.js') = require('./commands.js')
    const installation = prepareCommand(words)
    if (installation) await hookModules(program, installation)
  }
}
