// The adapter under a SpexCode that it has not been run against.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { appendFileSync, existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'

import { commandEnvironment, installStandIn, installStandIn07 } from './stand-in/install.mjs'
import { inRepository, startServer } from './support/processes.mjs'
import { Project, newFolder, nodeOf, until } from './support/project.mjs'

const environment = (folder, more) => ({ ...commandEnvironment(folder), STAND_IN_LIBRARY: import.meta.resolve('boardcache'), ...more })

function newProject() {
  const project = new Project()
  project.write('.spec/spexcode.json', '{}')
  project.commit()
  return project
}

const statusCommand = (project, ...flags) => spawnSync(process.execPath, [inRepository('bindings/node/dist/command.js'), 'status', ...flags], { cwd: project.root, encoding: 'utf8' }).stdout

async function startBackend(t, { project = newProject(), folder = installStandIn07(), change } = {}) {
  const run = await startServer(t, [join(folder, 'index.js')], { cwd: project.root, env: environment(folder, change && { STAND_IN_CHANGE: change }) })
  const call = async (...words) => (await fetch(run.url, { method: 'POST', body: JSON.stringify(words) })).json()
  const status = async () => (await fetch(`${run.url}/api/boardcache`)).json()
  /** Reads until the check has ended. */
  const verdict = () => until(async () => (await call('getBoard')) && (await status()).mode !== 'checking' && status())
  /** Gives the result of `work`, and how many boards the stand-in built for it. */
  const counted = async (work) => {
    await call('set', { originals: [] })
    return [await work(), (await call('set', {})).originals.length]
  }
  return { project, folder, run, call, status, verdict, counted }
}

const titleOf = (board) => nodeOf(board, 'cart').title

test('SpexCode serves until the boards have been equal, and the pass holds for the same files', async (t) => {
  const { project, folder, run, call, status, verdict, counted } = await startBackend(t)
  assert.equal((await status()).mode, 'checking')
  const [first, builds] = await counted(() => call('getBoardJson', 'stale-ok'))
  assert.ok(builds > 0)
  assert.equal((await verdict()).mode, 'guarded')
  assert.match(statusCommand(project), /^adapter, backend +guarded under SpexCode 0\.7\.0$/m)
  const [{ json, tag, freshness }, none] = await counted(() => call('getBoardJson', 'stale-ok'))
  assert.deepEqual([json, tag, freshness, none], [first.json, first.tag, 'fresh', 0])
  project.title('cart', 'Basket')
  assert.deepEqual(await counted(async () => titleOf(await call('getBoard'))), ['Basket', 0])

  project.issue('slow', 'Reworded')
  await call('set', { issueWrites: 3 })
  await call('getBoardForIssueSource', { forge: 0, local: 3 })
  const { issues, issueSource } = await call('readReviewSnapshot')
  assert.deepEqual([issues[0].concern, issueSource], ['Reworded', { forge: 0, local: 3 }])

  run.child.kill()
  await run.ended
  assert.doesNotMatch(statusCommand(project), /adapter/)
  const again = await startBackend(t, { project, folder })
  assert.deepEqual(await again.counted(async () => titleOf(await again.call('getBoard'))), ['Basket', 0])
  appendFileSync(join(folder, 'sessions.js'), '\n// A new release.')
  assert.equal((await (await startBackend(t, { project, folder })).status()).mode, 'checking')
})

test('the rows of the sessions that SpexCode names are listed alone', async (t) => {
  const { project, call, verdict } = await startBackend(t)
  const rows = ['s1', 's2'].map((id) => ({ id, path: project.addSession(id), note: 'old' }))
  await call('set', { rows })
  assert.equal((await verdict()).mode, 'guarded')
  const after = async (changed, ...args) => {
    await call('set', { rows: changed })
    await call('invalidateBoard', 'sessions', ...args)
    return [(await call('getBoard')).sessions.map(({ note }) => note), (await call('set', {})).lastListed]
  }
  const noted = rows.map((row) => ({ ...row, note: 'new' }))
  assert.deepEqual(await after(noted, ['s2']), [['old', 'new'], ['s2']])
  assert.deepEqual(await after(noted), [['new', 'new'], 'all'])
  assert.deepEqual(await after([rows[0]], ['s2']), [['old'], 'all'])
})

test('a board that differs, or has a field that we do not know, leaves SpexCode in charge', async (t) => {
  const cases = [['title', 'title of nodes[1]'], ['field', 'contractSchema of nodes[0]'], ['review', 'labels'], ['header', 'title of nodes[1]']]
  for (const [change, place] of cases) {
    const project = newProject()
    project.title('cart', 'Cart')
    const { run, call, verdict, counted } = await startBackend(t, { project, change })
    const { mode, reason } = await verdict()
    assert.deepEqual([mode, reason], ['off', `the two boards differ in ${place}`])
    assert.equal((await counted(() => call('getBoard')))[1], 1)
    assert.equal(run.stderr.match(/leaves the board to SpexCode 0\.7\.0, because the two boards differ/g).length, 1)
    assert.equal(JSON.parse(statusCommand(project, '--json')).adapter[0].reason, reason)
  }
})

test('a file that SpexCode is known to read wrongly is no difference', async (t) => {
  const project = newProject()
  project.write('.spec/app/cart/spec.md', '---\r\ntitle: Cart\r\ncode:\r\n  - src/cart.js\r\n---\r\n')
  const { call, verdict } = await startBackend(t, { project, change: 'header' })
  assert.deepEqual([(await verdict()).mode, titleOf(await call('getBoard'))], ['guarded', 'Cart'])
})

test('content of a kind that has not been compared is compared before we serve it', async (t) => {
  const { project, call, verdict } = await startBackend(t, { change: 'session' })
  assert.equal((await verdict()).mode, 'guarded')
  await call('set', { rows: [{ id: 's1', path: project.addSession('s1') }] })
  await call('invalidateBoard', 'sessions')
  assert.equal((await call('getBoard')).sessions[0].mood, 'calm')
  assert.equal((await verdict()).reason, 'the two boards differ in mood of sessions[0]')
})

test('a missing export, or an import that would bypass us, is found at load', async (t) => {
  const cache = readFileSync(new URL('stand-in/cache-0.7.mjs', import.meta.url), 'utf8')
  const cases = [
    [{ 'graphCache.js': cache.replace('export const patrolBoard', 'const patrolBoard') }, 'graphCache.js does not export patrolBoard'],
    [{ 'other.js': "import { getBoard, resetBoard as reset } from './graphCache.js'" }, 'other.js imports resetBoard from graphCache.js'],
    [{ 'other.js': "const cache = await import('./graphCache.js')" }, 'other.js uses graphCache.js without naming what it imports'],
  ]
  for (const [changed, reason] of cases) {
    const { run, call, status, counted } = await startBackend(t, { folder: installStandIn07(changed) })
    assert.deepEqual([(await status()).mode, (await status()).reason], ['off', reason])
    assert.deepEqual(await counted(async () => titleOf(await call('getBoard'))), ['cart', 1])
    assert.match(run.stderr, new RegExp(`^spec-cli: boardcache \\S+ leaves the board to SpexCode 0.7.0, because ${reason}\\n$`))
  }
})

test('a function that the backend lacks is found at the first read', async (t) => {
  const { run, verdict } = await startBackend(t, { folder: installStandIn07({ 'localIssues.js': '' }) })
  assert.equal((await verdict()).mode, 'off')
  assert.match(run.stderr, /localIssues\.js does not export localIssueRevision/)
})

test('a backend with the supported number and other modules is not stopped', async (t) => {
  const own = { 'index.js': "console.log((await import('./graphStream.js')).other)", 'graphStream.js': "export const other = 'alone'" }
  const folder = installStandIn(null, { changed: own })
  const run = await startServer(t, [join(folder, 'index.js')], { cwd: newProject().root, env: environment(folder) })
  assert.deepEqual([await run.ended, run.stdout], [0, 'alone\n'])
  assert.match(run.stderr, /leaves the board to SpexCode 0\.6\.7/)
})

test('if we fail midway, SpexCode answers that very call, and the pass is forgotten', async (t) => {
  const { project, folder, run, call, status, verdict } = await startBackend(t)
  assert.equal((await verdict()).mode, 'guarded')
  await call('getBoard')
  await call('breakAdapter')
  project.title('cart', 'Basket')
  const reads = await Promise.all([call('getBoard'), call('getBoardJson', 'stale-ok').then(({ board }) => board)])
  assert.deepEqual([reads.map(titleOf), (await status()).mode], [['Basket', 'Basket'], 'off'])
  assert.equal(run.stderr.match(/because it failed: the addon is broken/g).length, 1)
  assert.equal((await (await startBackend(t, { project, folder })).status()).mode, 'checking')
})

test('a fault of the project is reported as SpexCode reports it, and we stay', async (t) => {
  const { project, call, status, verdict, counted } = await startBackend(t)
  assert.equal((await verdict()).mode, 'guarded')
  await call('getBoard')
  project.write('.spec/spexcode.json', '{')
  assert.match((await call('getBoard')).failure, /spexcode\.json/)
  const held = await call('getBoardJson', 'stale-ok')
  assert.deepEqual([held.freshness, titleOf(held.board)], ['stale', 'cart'])
  project.write('.spec/spexcode.json', '{}')
  assert.deepEqual([await counted(async () => titleOf(await call('getBoard'))), (await status()).mode], [['cart', 0], 'guarded'])
})

/** Gives a function that runs `spex`, and tells how often SpexCode's own command ran for that. */
function commandsIn(project, folder, change) {
  const runs = join(newFolder(), 'runs')
  return (words) => {
    rmSync(runs, { force: true })
    const env = environment(folder, { STAND_IN_RUNS: runs, STAND_IN_CHANGE: change })
    const { status, stderr } = spawnSync('spex', words.split(' '), { cwd: project.root, env, encoding: 'utf8', timeout: 60_000 })
    return { status, stderr, ownRuns: existsSync(runs) ? readFileSync(runs, 'utf8').split('\n').length - 1 : 0 }
  }
}

const outcome = ({ status, ownRuns }) => [status, ownRuns]

test("SpexCode's lint decides until ours has given the same findings, for each form and kind", () => {
  const project = newProject()
  const spex = commandsIn(project, installStandIn07())
  assert.deepEqual([spex('spec lint'), spex('spec lint --json')].map(outcome), [[0, 1], [0, 0]])
  const pending = `spec lint --pending ${project.git('rev-parse', 'HEAD')}`
  assert.deepEqual([spex(pending), spex(pending)].map(outcome), [[0, 1], [0, 0]])
  rmSync(join(project.root, 'src/cart.js'))
  assert.deepEqual([spex('spec lint'), spex('spec lint')].map(outcome), [[1, 1], [1, 0]])
  assert.equal(spex('spec owner src/login.js').ownRuns, 1)
  assert.match(statusCommand(project), /^adapter, lint +guarded under SpexCode 0\.7\.0$/m)
})

test('a warning that has become an error still blocks, although the lints had agreed', () => {
  const project = newProject()
  const spex = commandsIn(project, installStandIn07(), 'drift')
  assert.deepEqual([spex('spec lint'), spex('spec lint')].map(outcome), [[0, 1], [0, 0]])
  project.write('src/cart.js', 'export function run() { return 1 }\n')
  project.commit()
  const [first, second] = [spex('spec lint'), spex('spec lint')]
  assert.deepEqual([first, second].map(outcome), [[1, 2], [1, 1]])
  assert.deepEqual([first.stderr, second.stderr], ["boardcache: SpexCode answers this itself, because its lint and boardcache's give different findings\n", ''])
})

test('with a rule that we do not know, SpexCode always decides, whatever its version', () => {
  const known = "export const findings = [{ level: 'error', rule: 'integrity' }]\n"
  const cases = [
    [installStandIn07({ 'lint.js': `${known}findings.push({ level: 'error', rule: 'license', msg: '' })` }), /the rule license/],
    [installStandIn07({ 'diagrams.js': "export const found = { level: 'warn', rule: 'diagram-size' }" }), /the rule diagram-size/],
    [installStandIn07({ 'lint.js': `${known}const add = (rule) => findings.push({ level: 'error', rule })` }), /name is computed/],
    [installStandIn07({ 'lint.js': '' }), /cannot be found/],
    [installStandIn(null, { changed: { 'lint.js': `${known}findings.push({ rule: 'license' })`, 'cli.js': readFileSync(new URL('stand-in/command-0.7.mjs', import.meta.url)) } }), /the rule license/],
  ]
  for (const [folder, reason] of cases) {
    const spex = commandsIn(newProject(), folder)
    const runs = [spex('spec lint'), spex('spec lint')]
    assert.deepEqual(runs.map(outcome), [[0, 1], [0, 1]])
    assert.match(runs[0].stderr, reason)
  }
})
