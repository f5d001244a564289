// Lays the stand-in out as SpexCode's packages are laid out, with boardcache installed in the project.
import { chmodSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'

import { inRepository } from '../support/processes.mjs'
import { newFolder, write } from '../support/project.mjs'

const STATE = `export * from ${JSON.stringify(new URL('state.mjs', import.meta.url))}`

const EVAL_COMMANDS = `import { loadSpecs } from '@spexcode/spec-core'
export { evalTimeline as ls } from './evaltab.js'
export const add = () => loadSpecs()`

const sourceOf = (name) => readFileSync(new URL(name, import.meta.url), 'utf8')
const unreplaced = (...names) => [...names.map((name) => `export const ${name} = null`), "throw new Error('not replaced')"].join('\n')

/** Gives the folder of the backend's modules. `changed` replaces some of them. Without a project, boardcache is not linked anywhere. */
export function installStandIn(project, { version = '0.6.7', changed = {} } = {}) {
  const modules = join(newFolder(), 'node_modules')
  const install = (name, files, manifest) => {
    write(join(modules, name, 'package.json'), JSON.stringify({ name, version, type: 'module', ...manifest }))
    for (const [file, source] of Object.entries(files)) write(join(modules, name, 'dist', file), source)
  }
  const everyPath = { exports: { '.': './dist/all.js', './*': './dist/all.js' } }
  for (const name of ['spec-core', 'spec-forge']) install(`@spexcode/${name}`, { 'all.js': STATE }, everyPath)
  install('@spexcode/spec-eval', { 'sessioneval.js': STATE, 'evaltab.js': STATE, 'cli.js': EVAL_COMMANDS }, { exports: { './*': './dist/*.js' } })
  install('spexcode', { '../bin/spex.mjs': "import '@spexcode/spec-cli/bin/spex.mjs'" })
  install('hono', { 'all.js': 'export const etag = () => (_context, next) => next()\nexport const cors = etag' }, everyPath)
  install('@spexcode/spec-cli', {
    'index.js': sourceOf('backend.mjs'),
    '../bin/spex.mjs': sourceOf('launcher.mjs'),
    'cli.js': sourceOf('command.mjs'),
    'sessions.js': `${STATE}\n${sourceOf('sessions.mjs')}`,
    'lint.js': STATE,
    'harness.js': "export const HARNESSES = [{ launchEnv: (id) => [`SESSION=${id}`] }]",
    'cockpit.js': "export { reviewPayload } from './sessions.js'",
    'reviews.js': "export { listSessions, paginateReview, trunkEvalReviewItems } from './sessions.js'",
    'issues.js': STATE,
    'localIssues.js': STATE,
    'graphCache.js': unreplaced('getBoard', 'getBoardJson', 'getBoardForForgeRevision'),
    'graphSnapshot.js': unreplaced('buildBoard'),
    'graphStream.js': unreplaced('boardStream', 'ensureBoardFileWatchers', 'closeBoardFileWatchers', 'notifyBoardChanged', 'flushDeferredWorktreeRegistryChange'),
    ...changed,
  })
  chmodSync(join(modules, '@spexcode/spec-cli/bin/spex.mjs'), 0o755)
  mkdirSync(join(modules, '.bin'))
  symlinkSync('../@spexcode/spec-cli/bin/spex.mjs', join(modules, '.bin/spex'))
  if (project) {
    mkdirSync(join(project.root, 'node_modules'))
    symlinkSync(inRepository('bindings/node'), join(project.root, 'node_modules/boardcache'))
    project.write('.git/info/exclude', 'node_modules\n')
  }
  return join(modules, '@spexcode/spec-cli/dist')
}

/** The same, with the exports of SpexCode 0.7. */
export function installStandIn07(changed) {
  const modules = {
    'index.js': sourceOf('backend-0.7.mjs'),
    'graphCache.js': sourceOf('cache-0.7.mjs'),
    'cli.js': sourceOf('command-0.7.mjs'),
    'lint.js': "export const findings = [{ level: 'error', rule: 'integrity' }, { level: 'warn', rule: 'drift' }]",
  }
  return installStandIn(null, { version: '0.7.0', changed: { ...modules, ...changed } })
}

/** With the adapter on, and the stand-in in `folder` on the path as `spex`. */
export function commandEnvironment(folder) {
  const hook = pathToFileURL(inRepository('bindings/node/dist/spexcode/register.mjs'))
  return { ...process.env, NODE_OPTIONS: `--import ${hook}`, PATH: `${join(folder, '../../../.bin')}:${dirname(process.execPath)}:${process.env.PATH}` }
}
