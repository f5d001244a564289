// Lays the stand-in out as SpexCode's packages are laid out, with boardcache installed in the project.
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'

import { inRepository } from '../support/processes.mjs'
import { newFolder, write } from '../support/project.mjs'

const STATE = `export * from ${JSON.stringify(new URL('state.mjs', import.meta.url))}`

const unreplaced = (...names) => [...names.map((name) => `export const ${name} = null`), "throw new Error('not replaced')"].join('\n')

/** Gives the folder of the backend's modules. `changed` replaces some of them. */
export function installStandIn(project, { version = '0.6.7', changed = {} } = {}) {
  const modules = join(newFolder(), 'node_modules')
  const install = (name, files, manifest) => {
    write(join(modules, name, 'package.json'), JSON.stringify({ name, version, type: 'module', ...manifest }))
    for (const [file, source] of Object.entries(files)) write(join(modules, name, 'dist', file), source)
  }
  const everyPath = { exports: { '.': './dist/all.js', './*': './dist/all.js' } }
  for (const name of ['spec-core', 'spec-eval', 'spec-forge']) install(`@spexcode/${name}`, { 'all.js': STATE }, everyPath)
  install('hono', { 'all.js': 'export const etag = () => (_context, next) => next()\nexport const cors = etag' }, everyPath)
  install('@spexcode/spec-cli', {
    'index.js': readFileSync(new URL('backend.mjs', import.meta.url)),
    'cli.js': "import { buildBoard } from './graphSnapshot.js'\nconsole.log((await buildBoard()).nodes.length)",
    'sessions.js': STATE,
    'reviews.js': "export { listSessions } from './sessions.js'",
    'graphCache.js': unreplaced('getBoard', 'getBoardJson', 'getBoardForForgeRevision'),
    'graphSnapshot.js': unreplaced('buildBoard'),
    'graphStream.js': unreplaced('boardStream', 'ensureBoardFileWatchers', 'closeBoardFileWatchers', 'notifyBoardChanged', 'flushDeferredWorktreeRegistryChange'),
    ...changed,
  })
  mkdirSync(join(project.root, 'node_modules'))
  symlinkSync(inRepository('bindings/node'), join(project.root, 'node_modules/boardcache'))
  project.write('.git/info/exclude', 'node_modules\n')
  return join(modules, '@spexcode/spec-cli/dist')
}
