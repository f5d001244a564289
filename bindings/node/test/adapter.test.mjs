import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'

import { version } from 'boardcache'

import { installStandIn } from './stand-in/install.mjs'
import { openStream } from './support/events.mjs'
import { finished, startServer } from './support/processes.mjs'
import { Project, newFolder, nodeOf, until, write } from './support/project.mjs'

const swapped = (project, env) => ({ cwd: project.root, env: { ...process.env, NODE_OPTIONS: '--import boardcache/spexcode/register', ...env } })

async function startBackend(t, env) {
  const project = new Project()
  const paths = { s1: project.addSession('s1'), s2: project.addSession('s2') }
  const run = await startServer(t, [join(installStandIn(project), 'index.js')], swapped(project, env))
  const get = async (path, options) => (await fetch(run.url + path, options)).json()
  const call = (...words) => get('/call', { method: 'POST', body: JSON.stringify(words) })
  const rows = (members) => Object.entries(paths).map(([id, path]) => ({ id, path, ...members }))
  await call('set', { rows: rows({ liveness: 'online' }) })
  const subscribe = async () => {
    const stream = await openStream(t, `${run.url}/api/graph/stream?mode=delta`)
    await stream.seen('graph-full')
    return stream
  }
  return { project, paths, run, get, call, rows, subscribe, state: () => call('set', {}) }
}

const generations = (board) => board.sessions.map(({ evalSummary }) => evalSummary.generation)

test("the graph route has the host's rows and projections, and the cache's own ETag", async (t) => {
  const { run, paths } = await startBackend(t)
  const response = await fetch(`${run.url}/api/graph`)
  assert.deepEqual((await response.json()).sessions[0], {
    id: 's1',
    path: paths.s1,
    liveness: 'online',
    source: paths.s1,
    ops: [],
    evalSummary: { epoch: 'host', generation: 0, phase: 'loading' },
  })
  assert.equal(response.headers.get('access-control-allow-origin'), '*')
  assert.equal((await fetch(`${run.url}/api/graph`, { headers: { 'if-none-match': response.headers.get('etag') } })).status, 304)
})

test('a review route finds its rows ready and current, and a background build brings them too', async (t) => {
  const { project, get, call, subscribe } = await startBackend(t)
  assert.equal((await get('/api/evals')).evalNodes[0].evals[0].verdict.status, 'pass')
  project.issue('slow', 'Reworded')
  assert.equal((await get('/api/issues')).issues[0].concern, 'Reworded')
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

test('a change ages the projections that depend on it, and no others', async (t) => {
  const { project, paths, call } = await startBackend(t)
  assert.deepEqual(generations(await call('getBoard')), [0, 0])
  write(join(paths.s2, 'src/cart.js'), 'export function run() { return 2 }\n')
  const [first, second] = generations(await call('getBoard'))
  assert.ok(first === 0 && second > 0)
  project.git('tag', 'unrelated')
  assert.deepEqual(generations(await call('getBoard')), [0, second])
  await call('notifyBoardChanged', 'full')
  assert.deepEqual(generations(await call('getBoard')), [1, second + 1])
  project.git('commit', '-q', '--allow-empty', '-m', 'main moves')
  assert.ok(generations(await call('getBoard'))[0] > 1)
})

test('liveness is polled and projections are warmed only while the stream has a client', async (t) => {
  const { run, call, rows, state, subscribe } = await startBackend(t)
  const plain = await openStream(t, `${run.url}/api/graph/stream`)
  assert.equal((await state()).warmup, false)
  const stream = await subscribe()
  assert.equal((await state()).warmup, true)
  await call('set', { rows: rows({ liveness: 'offline' }), processes: 'died' })
  await stream.seen('graph-delta', '"liveness":"offline"')
  for (const activity of ['Typing', 'Testing']) {
    await call('set', { rows: rows({ activity }), panes: activity })
    await stream.seen('graph-delta', activity)
  }
  await call('set', { phase: 'ready' })
  await call('finishProjections')
  await stream.seen('graph-delta', '"phase":"ready"')
  await plain.seen('graph-changed')
  await call('closeBoardFileWatchers')
  await until(async () => stream.response.destroyed && !(await state()).warmup)
})

test('quiet reads never list the sessions', async (t) => {
  const { get, call, state } = await startBackend(t)
  await call('getBoard')
  const { listings } = await state()
  for (const path of ['/api/graph', '/api/issues', '/api/evals', '/api/graph']) await get(path)
  assert.equal((await state()).listings, listings)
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

test('a disabled watcher says so and holds the projections, and a patrol finds what it missed', async (t) => {
  const env = { SPEXCODE_DISABLE_WATCHERS: 'project-root, refs', SPEXCODE_BOARD_DEBUG: '1', SPEXCODE_BOARD_BUDGET_MS: '0' }
  const { project, run, call, state } = await startBackend(t, env)
  await call('getBoard')
  project.title('cart', 'Unseen')
  assert.equal(nodeOf(await call('getBoard'), 'cart').title, 'cart')
  assert.equal(nodeOf(await call('patrolBoard'), 'cart').title, 'Unseen')
  assert.deepEqual((await state()).holds, ['boardcache:refs'])
  const lines = [/graph watcher 'refs' disabled/, /graph cache \{"at":\d+,"stage":"cache-commit"/, /\/api\/graph build took \d+ms/]
  await until(() => lines.every((line) => line.test(run.stderr)))
})

test('a command builds one board and ends', async (t) => {
  const project = new Project()
  assert.deepEqual(await finished(t, [join(installStandIn(project), 'cli.js')], swapped(project)), { status: 0, stdout: '3\n', stderr: '' })
})

test('a backend that it does not know is stopped, and the message names the versions', async (t) => {
  const backends = [
    [{ version: '0.7.0' }, 'SpexCode 0.7.0: the adapter has never been run against a 0.7 backend'],
    [{ version: '0.8.0' }, 'SpexCode 0.8.0: it does not know that version'],
    [{ changed: { 'graphStream.js': 'export const other = 1' } }, 'graphStream.js does not export boardStream'],
    [{ changed: { 'sessions.js': 'export const listSessions = () => []' } }, 'sessions.js does not export hotSignature'],
  ]
  for (const [layout, reason] of backends) {
    const project = new Project()
    const { status, stdout, stderr } = await finished(t, [join(installStandIn(project, layout), 'index.js')], swapped(project))
    assert.deepEqual([status, stdout], [1, ''])
    for (const words of [`boardcache ${version} `, reason, 'It fits SpexCode 0.6.7']) assert.ok(stderr.includes(words), stderr)
  }
})

test('programs that inherit NODE_OPTIONS still start, in any folder', async (t) => {
  const project = new Project()
  installStandIn(project)
  const child = `child_process.execFileSync(process.execPath, ['-p', '6 * 7'], { cwd: ${JSON.stringify(newFolder())} }).toString().trim()`
  assert.deepEqual(await finished(t, ['-p', child], swapped(project)), { status: 0, stdout: '42\n', stderr: '' })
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
