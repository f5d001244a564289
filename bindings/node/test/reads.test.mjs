import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { getEventListeners } from 'node:events'
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'

import { Cache, version } from 'boardcache'

import { inRepository } from './support/processes.mjs'
import { PausableProvider, Project, newFolder, nodeOf, until } from './support/project.mjs'

test('a board comes as text, bytes and data that agree', async (t) => {
  const board = await new Project().open(t).getBoard()
  assert.deepEqual(board.data.nodes.map(({ id }) => id), ['app', 'cart', 'login'])
  assert.deepEqual(JSON.parse(board.json), board.data)
  assert.equal(board.bytes.toString(), board.json)
  assert.equal(board.etag, `"${board.tag}"`)
  assert.deepEqual([board.fresh, board.refreshing, board.error], [true, false, undefined])
})

test('require and import give one library, and both manifests describe it', () => {
  assert.equal(createRequire(import.meta.url)('boardcache').Cache, Cache)
  const [root, own] = ['package.json', 'bindings/node/package.json'].map((path) => readFileSync(inRepository(path), 'utf8'))
  for (const key of ['version', 'exports', 'engines']) {
    assert.deepEqual(JSON.parse(root.replaceAll('./bindings/node/', './'))[key], JSON.parse(own)[key])
  }
  assert.equal(JSON.parse(own).version, version)
})

test('reads at once share one build, and quiet reads do no work', async (t) => {
  const cache = new Project().open(t, { index: false })
  const [first, ...others] = await Promise.all(Array.from({ length: 10 }, () => cache.getBoard()))
  assert.ok(others.every((board) => board === first))
  const { data } = first
  const before = cache.stats()
  assert.equal(before.builds, 1)
  for (let n = 0; n < 100; n++) assert.equal((await cache.getBoard()).data, data)
  for (const count of ['builds', 'filesRead', 'objectsRead', 'boardsJoined']) assert.equal(cache.stats()[count], before[count])
})

test('after a change only the changed unit is parsed', async (t) => {
  const project = new Project(50)
  const cache = project.open(t)
  const before = (await cache.getBoard()).data
  project.title('cart', 'Basket')
  const board = await cache.getBoard()
  const parse = t.mock.method(JSON, 'parse')
  const after = board.data
  assert.equal(parse.mock.callCount(), 1)
  assert.doesNotMatch(parse.mock.calls[0].arguments[0], /Node 1/)
  assert.deepEqual(after.nodes.filter((node, place) => node !== before.nodes[place]).map(({ title }) => title), ['Basket'])
  assert.equal(after.sessions, before.sessions)
  assert.equal(cache.stats().boardsJoined, 1)
})

test('patched data equals the text, in whatever order boards are parsed', async (t) => {
  const project = new Project(10)
  const cache = project.open(t)
  const boards = []
  const changes = [
    () => {},
    () => project.title('__proto__', 'Odd'),
    () => project.addSession('s1'),
    () => project.issue('other', 'Another'),
    () => rmSync(join(project.root, '.spec/app/n3'), { recursive: true }),
    () => cache.setHostInputs({ rows: [{ id: 'twin', path: '/none' }, { id: 'twin', path: '/other' }] }),
    () => cache.setHostInputs({ rows: null }),
  ]
  for (const change of changes) {
    change()
    boards.push(await cache.getBoard())
  }
  for (const place of [0, 2, 1, 4, 3, 5, 6]) assert.deepEqual(boards[place].data, JSON.parse(boards[place].json))
})

test('a caller cannot spoil later boards', async (t) => {
  const cache = new Project().open(t)
  const board = await cache.getBoard()
  assert.throws(() => board.data.nodes[1].code.push('x'), TypeError)
  board.bytes.fill(0)
  assert.equal(JSON.parse(board.json).nodes.length, 3)
})

test('without watching, a change waits for invalidate or a verified read', async (t) => {
  const project = new Project()
  const cache = project.open(t, { watch: false })
  const first = await cache.getBoard()
  project.title('cart', 'One')
  assert.equal(await cache.getBoard(), first)
  cache.invalidate('full')
  assert.equal(nodeOf((await cache.getBoard()).data, 'cart').title, 'One')
  project.title('cart', 'Two')
  assert.equal(nodeOf((await cache.getBoard({ consistency: 'verified' })).data, 'cart').title, 'Two')
})

test('a stale-ok read says that it is stale, and why', async (t) => {
  const [project, pausable] = [new Project(), new PausableProvider()]
  const cache = project.open(t, { provider: pausable.provider, retryBackoffMs: 60_000 })
  const { data } = await cache.getBoard()
  pausable.pause()
  cache.invalidate('sessions')
  const stale = await cache.getBoard('stale-ok')
  assert.deepEqual([stale.fresh, stale.refreshing], [false, true])
  assert.equal(stale.data, data)
  pausable.resume()
  assert.equal((await cache.getBoard()).fresh, true)
  project.write('spexcode.json', '{')
  await assert.rejects(cache.getBoard(), { code: 'CONFIG', message: /spexcode\.json/ })
  assert.equal((await cache.getBoard('stale-ok')).error.code, 'CONFIG')
})

test('a timeout or a signal ends one wait, and not the build', async (t) => {
  const [pausable, controller, reason] = [new PausableProvider().pause(), new AbortController(), new Error('enough')]
  const cache = new Project().open(t, { provider: pausable.provider })
  const unused = new AbortController().signal
  const patient = cache.getBoard({ signal: unused, timeoutMs: Infinity })
  const aborted = cache.getBoard({ signal: controller.signal })
  await assert.rejects(cache.getBoard({ timeoutMs: 1 }), { code: 'TIMEOUT' })
  controller.abort(reason)
  await assert.rejects(aborted, (error) => error === reason)
  pausable.resume()
  await patient
  await assert.rejects(cache.getBoard({ signal: controller.signal }), (error) => error === reason)
  assert.equal(cache.stats().builds, 1)
  assert.deepEqual(getEventListeners(unused, 'abort'), [])
})

test('a fenced read waits for its forge revision', async (t) => {
  const cache = new Project().open(t)
  await assert.rejects(cache.getBoard({ forgeRevision: 2, timeoutMs: 30 }), { code: 'TIMEOUT' })
  const fenced = cache.getBoard({ forgeRevision: 2 })
  cache.setHostInputs({ forge: { revision: 2, issues: [{ number: 7, state: 'OPEN', body: 'Spec: cart' }] } })
  assert.equal((await fenced).forgeRevision, 2)
  assert.deepEqual(nodeOf((await fenced).data, 'cart').reviewSummary.issues.openIds, ['github#7'])
})

test('review rows come whole or by part, and are kept for the nodes that did not change', async (t) => {
  const project = new Project()
  const cache = project.open(t)
  const board = await cache.getBoard()
  const review = await board.review()
  assert.deepEqual(JSON.parse(await board.reviewJson()), review)
  assert.deepEqual(await board.nodeReview('login'), review.evalNodes[1])
  assert.equal(await board.nodeReview('app'), null)
  assert.deepEqual(await board.issues(), review.issues)

  project.reading('cart', 'fail')
  const failing = await (await cache.getBoard()).review()
  assert.equal(failing.evalNodes[0].evals[0].verdict.status, 'fail')
  assert.equal(failing.evalNodes[1], review.evalNodes[1])
  assert.equal(failing.issues, review.issues)

  const { data } = await cache.getBoard()
  project.issue('slow', 'Reworded')
  const reworded = await cache.getBoard()
  assert.equal(reworded.data, data)
  assert.equal((await reworded.review()).issues[0].concern, 'Reworded')
})

test('diagnostics name the damaged file, and the dead selector', async (t) => {
  const project = new Project()
  project.write('.spec/app/cart/evals.ndjson', 'not json\n')
  project.write('.spec/app/login/eval.md', '---\nscenarios:\n  - name: other\n    code: src/login.js#missing\n---\n')
  const board = await project.open(t).getBoard()
  assert.ok(board.diagnostics.some(({ path, line }) => path.endsWith('cart/evals.ndjson') && line === 1))
  assert.ok((await board.allDiagnostics()).some(({ cause }) => cause.includes('missing')))
})

test('the index can be inspected, updated and rebuilt', async (t) => {
  const indexPath = join(newFolder(), 'index.db')
  const cache = new Project().open(t, { indexPath: pathToFileURL(indexPath) })
  assert.equal((await cache.index()).state, 'absent')
  for (const action of ['update', 'integrity-check', 'rebuild']) assert.equal((await cache.index(action)).indexMatchesWorkspace, true)
  assert.ok(existsSync(indexPath))
})

test('a folder outside git is reported, until it is mended', async (t) => {
  const cache = new Cache(newFolder(), { retryBackoffMs: 0 })
  t.after(() => cache.close())
  const error = await cache.getBoard().catch((failure) => failure)
  assert.deepEqual([error.name, error.code], ['GitWorkspaceError', 'NOT_A_REPOSITORY'])
  execFileSync('git', ['init', '-q', /repository: (.*)\. Run/.exec(error.message)[1]])
  assert.deepEqual((await cache.getBoard()).data.nodes, [])
})

test('closing fails the waiting reads and later calls, and leaves boards whole', async (t) => {
  const pausable = new PausableProvider()
  const cache = new Project().open(t, { provider: pausable.provider })
  const board = await cache.getBoard()
  pausable.pause()
  const waiting = assert.rejects(cache.getBoard('verified'), { code: 'CLOSED' })
  await until(() => pausable.asked === 2)
  const closing = cache.close()
  for (const call of [() => cache.invalidate(), () => cache.subscribeDeltas(), () => cache.setHostInputs({})]) {
    assert.throws(call, { code: 'CLOSED' })
  }
  await assert.rejects(cache.getBoard(), { code: 'CLOSED' })
  await assert.rejects(cache.index(), { code: 'CLOSED' })
  await Promise.all([waiting, closing, cache[Symbol.asyncDispose]()])
  assert.equal(board.data.nodes.length, 3)
  assert.equal((await board.review()).evalNodes.length, 2)
})

test('aborting stops the work on review rows, and a later call finishes it', async (t) => {
  const nodes = 300
  const project = new Project(nodes)
  for (let n = 0; n < nodes; n++) {
    project.write(`.spec/app/n${n}/eval.md`, '---\nscenarios:\n  - name: s\n---\n')
    project.write(`.spec/app/n${n}/evals.ndjson`, '{"scenario":"s","codeSha":"gone","ts":"1","by":"me"}\n'.repeat(1000))
  }
  const cache = project.open(t, { threads: 1, index: false, share: false, timeoutMs: Infinity })
  const [board, controller] = [await cache.getBoard(), new AbortController()]
  const rejection = assert.rejects(board.reviewBytes({ signal: controller.signal }), { name: 'AbortError' })
  await until(() => cache.stats().reviewNodes > 0)
  controller.abort()
  await rejection
  // Its turn comes when the aborted work has ended.
  await board.issuesJson()
  assert.ok(cache.stats().reviewNodes < nodes)
  await board.reviewBytes()
  assert.equal(cache.stats().reviewNodes, nodes + 2)
})
