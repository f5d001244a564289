import assert from 'node:assert/strict'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'

import { version } from 'boardcache'

import { installStandIn } from './stand-in/install.mjs'
import { startBackend, swapped } from './stand-in/start.mjs'
import { openStream } from './support/events.mjs'
import { finished } from './support/processes.mjs'
import { Project, nodeOf, until, write } from './support/project.mjs'

test("the graph route has the host's rows, and the cache's own ETag", async (t) => {
  const { run, paths } = await startBackend(t)
  const response = await fetch(`${run.url}/api/graph`)
  const [row] = (await response.json()).sessions
  assert.deepEqual(row, {
    id: 's1',
    path: paths.s1,
    liveness: 'online',
    source: paths.s1,
    ops: [],
    evalSummary: { epoch: row.evalSummary.epoch, generation: 0, phase: 'loading' },
  })
  assert.equal(response.headers.get('access-control-allow-origin'), '*')
  assert.equal((await fetch(`${run.url}/api/graph`, { headers: { 'if-none-match': response.headers.get('etag') } })).status, 304)
})

test('a review route finds its rows ready and current, and a background build brings them too', async (t) => {
  const { project, get, call, subscribe } = await startBackend(t)
  assert.equal((await get('/api/evals')).items[0].verdict.status, 'pass')
  const [{ evals, readings }] = (await call('readReviewSnapshot')).evalNodes
  assert.deepEqual([evals[0].verdict.status, readings], ['pass', evals])
  project.issue('slow', 'Reworded')
  assert.equal((await get('/api/issues')).items[0].concern, 'Reworded')
  await subscribe()
  project.reading('cart', 'fail')
  await until(async () => (await call('readReviewSnapshot')).evalNodes[0].evals[0].verdict.status === 'fail')
})

test('forge data that arrives unannounced is picked up, and the fence ends for a mere retitle', async (t) => {
  const { get, call } = await startBackend(t)
  await get('/api/graph')
  const forge = (revision, title) => ({ forge: { revision, issues: [{ number: 4, title, state: 'OPEN', body: 'Spec: cart' }] } })
  await call('set', forge(1, 'First'))
  await until(async () => nodeOf(await get('/api/graph'), 'cart').reviewSummary.issues?.openIds[0] === 'gitlab#4')
  await call('set', forge(2, 'Second'))
  await call('getBoardForForgeRevision', 2)
  const review = await call('readReviewSnapshot')
  assert.deepEqual([review.forgeRevision, review.issues.at(-1).concern], [2, 'Second'])
})

test('summaries and scoped pages agree, and the backend computes neither, even after a commit', async (t) => {
  const { project, paths, call, state, subscribe } = await startBackend(t)
  await subscribe()
  write(join(paths.s2, 'src/cart.js'), 'export function run() { return 2 }\n')
  project.git('commit', '-q', '--allow-empty', '-m', 'main moves')
  const row = await until(async () => {
    const summary = await call('sessionEvalProjection', 's2')
    return summary?.phase === 'ready' && summary.value.total === 1 && summary
  })
  const { summary, evalRevision, nodes, impact } = await call('buildSessionEvals', 's2')
  assert.deepEqual([summary, evalRevision.epoch, evalRevision.content], [row.value, row.epoch, row.revision])
  assert.ok(evalRevision.generation >= row.generation)
  assert.deepEqual([nodes[0].id, Object.keys(impact)], ['cart', ['base', 'head', 'revision', 'nodes']])
  assert.equal(await call('buildSessionEvals', 'nobody'), null)
  rmSync(paths.s1, { recursive: true })
  assert.deepEqual(await call('buildSessionEvals', 's1'), { isUnavailable: true })
  assert.deepEqual((await state()).originals, [])
})

test("a node's pages, the spec lists and the layout come from the cache, from the first click on", async (t) => {
  const { project, run, get, call, state } = await startBackend(t)
  assert.equal((await call('evalTimeline', 'cart')).readings.length, 1)
  assert.equal((await call('specHistory', 'cart'))[0].reason, 'change')
  assert.equal((await call('resolveLayout')).worktrees.length, 3)
  project.write('.spec/app/café au lait/spec.md', 'Hot.')
  const spec = (await call('loadSpecs')).find(({ id }) => id === 'café au lait')
  assert.deepEqual([spec.body, 'overlays' in spec], ['Hot.', false])
  assert.deepEqual(await get('/api/specs/caf%C3%A9%20au%20lait/content'), { body: 'Hot.', parts: null })
  assert.equal((await fetch(`${run.url}/api/specs/nothing/content`)).status, 404)
  await get('/api/issues/slow')
  assert.deepEqual(await call('loadSpecsLite'), await get('/api/specs/lite'))
  assert.deepEqual((await state()).originals, [])
})

test("what the cache cannot answer reaches the backend's own function", async (t) => {
  const { project, get, call } = await startBackend(t)
  assert.equal(await call('loadSpecs', '/another/root'), 'original')
  await get('/api/issues/slow')
  project.title('cart', 'Not read yet')
  assert.equal(await call('loadSpecsLite'), 'original')
  await call('set', { listingFault: 'no multiplexer' })
  await call('notifyBoardChanged', 'sessions')
  assert.equal(await call('resolveLayout'), 'original')
})

test('review routes list the sessions themselves only while nothing polls them', async (t) => {
  const { call, subscribe } = await startBackend(t)
  await call('getBoard')
  assert.equal((await call('reviewSessions'))[0].source, undefined)
  await subscribe()
  await until(async () => (await call('reviewSessions'))[0].source)
})

test('liveness is polled while the stream has a client', async (t) => {
  const { run, call, rows, subscribe } = await startBackend(t)
  const plain = await openStream(t, `${run.url}/api/graph/stream`)
  const stream = await subscribe()
  await call('set', { rows: rows({ liveness: 'offline' }), processes: 'died' })
  await stream.seen('graph-delta', '"liveness":"offline"')
  for (const activity of ['Typing', 'Testing']) {
    await call('set', { rows: rows({ activity }), panes: activity })
    await stream.seen('graph-delta', activity)
  }
  await plain.seen('graph-changed')
  await call('closeBoardFileWatchers')
  await until(() => stream.response.destroyed)
})

test('quiet reads list the sessions only where the backend would, once for each list', async (t) => {
  const { get, call, state } = await startBackend(t)
  await call('getBoard')
  const { listings } = await state()
  await get('/api/graph')
  assert.equal((await state()).listings, listings)
  for (const path of ['/api/issues', '/api/evals', '/api/graph']) await get(path)
  assert.equal((await state()).listings, listings + 2)
})

test('a listing that fails is logged and leaves the board stale, until it works again', async (t) => {
  const { run, get, call } = await startBackend(t, { SPEXCODE_BOARD_RETRY_BACKOFF_MS: '20' })
  await call('getBoard')
  await call('set', { listingFault: 'no multiplexer' })
  await call('notifyBoardChanged', 'sessions')
  assert.match((await until(async () => (await call('readBoard', 'stale-ok')).error)), /no multiplexer/)
  await until(() => /^spec-cli: \/api\/graph build failed — .*no multiplexer/m.test(run.stderr))
  assert.equal((await get('/api/issues')).issues.length, 1)
  await call('set', { listingFault: null })
  await until(async () => (await call('readBoard', 'stale-ok')).freshness === 'fresh')
})

test('a disabled watcher says so, and a patrol finds what it missed', async (t) => {
  const env = { SPEXCODE_DISABLE_WATCHERS: 'project-root, refs', SPEXCODE_BOARD_DEBUG: '1', SPEXCODE_BOARD_BUDGET_MS: '0' }
  const { project, run, get, call } = await startBackend(t, env)
  await call('getBoard')
  const { state, disabled } = (await get('/api/boardcache')).watcher
  assert.deepEqual([state, disabled], ['partial', ['refs', 'project-root']])
  project.title('cart', 'Unseen')
  assert.equal(nodeOf(await call('getBoard'), 'cart').title, 'cart')
  assert.equal(nodeOf(await call('patrolBoard'), 'cart').title, 'Unseen')
  const lines = [/graph watcher 'refs' disabled/, /graph cache \{"at":\d+,"stage":"cache-commit"/, /\/api\/graph build took \d+ms/]
  await until(() => lines.every((line) => line.test(run.stderr)))
})

test('a command builds one board and ends', async (t) => {
  const project = new Project()
  assert.deepEqual(await finished(t, [join(installStandIn(project), 'cli.js'), 'graph'], swapped(project)), { status: 0, stdout: '3\n', stderr: '' })
})

test('a command of a SpexCode that it does not know runs without it', async (t) => {
  const project = new Project()
  const changed = { 'graphSnapshot.js': "export const buildBoard = () => ({ nodes: 'own' })" }
  const command = join(installStandIn(project, { version: '9.0.0', changed }), 'cli.js')
  for (const word of ['graph', '--version']) {
    assert.deepEqual(await finished(t, [command, word], swapped(project)), { status: 0, stdout: '3\n', stderr: '' })
  }
})

test('only the backend and the commands that read the history get module hooks', async (t) => {
  const project = new Project()
  const spy = "import module from 'node:module'; module.register = module.registerHooks = () => console.log('hooked'); module.syncBuiltinESMExports()"
  const options = swapped(project, { NODE_OPTIONS: `--import data:text/javascript,${encodeURIComponent(spy)} --import boardcache/spexcode/register` })
  const folder = installStandIn(project, { changed: { 'index.js': '', 'cli.js': '', 'other.js': '' } })
  const programs = [['hooked\n', 'index.js'], ['hooked\n', 'cli.js', 'graph'], ['hooked\n', 'cli.js', 'eval', 'ls'], ['', 'cli.js', 'serve'], ['', 'cli.js', 'spec', 'lint'], ['', 'other.js', 'graph']]
  for (const [stdout, file, ...words] of programs) {
    assert.deepEqual(await finished(t, [join(folder, file), ...words], options), { status: 0, stdout, stderr: '' })
  }
})

test('the backend names the version as it starts, and the status route follows the board, the watcher and the last error', async (t) => {
  const { project, run, get, call } = await startBackend(t, { SPEXCODE_BOARD_RETRY_BACKOFF_MS: '20' })
  assert.deepEqual(await until(() => run.stderr), `spec-cli: boardcache ${version} serves the board; its status is at /api/boardcache\n`)
  const idle = await get('/api/boardcache')
  assert.deepEqual([idle.version, idle.lastError, idle.board, idle.watcher.state, idle.index.state], [version, null, null, 'idle', 'absent'])
  assert.equal((await call('set', {})).listings, 0)

  await call('getBoard')
  const first = await until(async () => (await get('/api/boardcache')).board)
  const beforeEdit = Date.now()
  project.title('cart', 'Newer')
  await call('getBoard')
  const { board, watcher } = await get('/api/boardcache')
  assert.ok(board.fresh && board.tag !== first.tag)
  await until(async () => (await get('/api/boardcache')).board.ageMs <= Date.now() - beforeEdit)
  assert.deepEqual([watcher.state, watcher.watches > 0], ['watching', true])

  await call('set', { listingFault: 'no multiplexer' })
  await call('notifyBoardChanged', 'sessions')
  await until(async () => /no multiplexer/.test((await get('/api/boardcache')).board.error))
  await call('set', { listingFault: null })
  await until(async () => (await get('/api/boardcache')).board.fresh)
  assert.match((await get('/api/boardcache')).lastError.message, /no multiplexer/)
})

test("the backend's stream clients are all sent one copy of each frame", async (t) => {
  const spy = new URL('support/report-writes.mjs', import.meta.url)
  const { project, run, subscribe } = await startBackend(t, { NODE_OPTIONS: `--import boardcache/spexcode/register --import ${spy}` })
  const streams = await Promise.all([subscribe(), subscribe(), subscribe()])
  project.title('cart', 'Shared')
  await Promise.all(streams.map((stream) => stream.seen('graph-delta', 'Shared')))
  const writes = () => run.stderr.match(/^wrote .*Shared.*/gm) ?? []
  await until(() => writes().length === streams.length)
  assert.deepEqual(writes().map((line) => line.split(' ')[1]), ['new', 'shared', 'shared'])
})
