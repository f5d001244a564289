import assert from 'node:assert/strict'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'

import { cancellableCall, port } from '../dist/port.js'
import { Project, until, write } from './support/project.mjs'

test('a board keeps the texts of its own state', async (t) => {
  const project = new Project()
  const cache = project.open(t)
  const before = await cache.getBoard()
  project.write('.spec/app/spec.md', '---\ntitle: App\n---\n## raw source\nSell things.\n')
  const after = await cache.getBoard()
  assert.deepEqual(await before.specContent('app'), { body: '', parts: null })
  assert.deepEqual((await after.specContent('app')).parts, { rawSource: 'Sell things.', expandedSpec: '' })
  assert.equal(await after.specContent('nothing'), null)
  for (const list of [await after.specs(), await after.specTexts()]) assert.equal(list[0].body, '## raw source\nSell things.')
})

test('a node has versions and a timeline, and a project a layout', async (t) => {
  const project = new Project()
  const path = project.addSession('s1')
  const board = await project.open(t).getBoard()
  assert.deepEqual((await board.specVersions('cart')).map(({ additions, files }) => [additions, files]), [[6, 2]])
  assert.deepEqual((await board.evalTimeline('cart')).readings, (await board.nodeReview('cart')).readings)
  assert.deepEqual((await board.layout()).worktrees.map((worktree) => worktree.path), [project.root, path])
  await assert.rejects(board.specVersions(7), { code: 'INVALID_ARGUMENT' })
})

test("a session's evals follow its worktree, and fail once that is gone", async (t) => {
  const project = new Project()
  const path = project.addSession('s1')
  const cache = project.open(t)
  assert.equal((await cache.sessionEvals('s1')).summary.total, 0)
  write(join(path, 'src/cart.js'), 'export function run() { return 2 }\n')
  assert.deepEqual((await cache.sessionEvals('s1')).model.nodes.map(({ id }) => id), ['cart'])
  assert.equal(await cache.sessionEvals('nobody'), null)
  await assert.rejects(cache.sessionEvals('s1', { signal: AbortSignal.abort() }), { name: 'AbortError' })
  rmSync(path, { recursive: true })
  await assert.rejects(cache.sessionEvals('s1'), { code: 'REPOSITORY' })
})

test('a notice comes for a failure, and for the recovery', async (t) => {
  const project = new Project()
  const notices = project.open(t, { retryBackoffMs: 10 }).subscribeNotices()
  const next = async () => (await notices.next()).value.error?.code
  assert.equal(await next(), undefined)
  project.write('spexcode.json', '{')
  assert.equal(await next(), 'CONFIG')
  project.write('spexcode.json', '{}')
  while (await next());
  assert.throws(() => project.open(t).subscribeNotices({ reveiw: true }), { code: 'INVALID_ARGUMENT' })
})

test('the texts of the specs follow each kind of change, and only changed ones are serialised', async (t) => {
  const project = new Project()
  const cache = project.open(t)
  const asked = t.mock.method(Object.getPrototypeOf((await cache.getBoard()).handle), 'specTextPieces').mock
  /** Gives the ids of the specs that the addon serialises, given the earlier board that it was given. */
  const serialisedAfter = async (change) => {
    change()
    const board = await cache.getBoard()
    assert.equal((await board.sharedSpecTextsBytes()).toString(), (await board.specTextsBytes()).toString())
    const earlier = asked.calls.at(-1).arguments[2]
    const pieces = await cancellableCall((id) => board.handle.specTextPieces(port, id, earlier))
    return pieces.filter(Buffer.isBuffer).map((json) => JSON.parse(json).id)
  }
  const remove = (path) => () => rmSync(join(project.root, path), { recursive: true })
  assert.deepEqual(await serialisedAfter(() => {}), ['app', 'cart', 'login'])
  assert.deepEqual(await serialisedAfter(() => project.issue('slow', 'Reworded')), [])
  assert.deepEqual(await serialisedAfter(() => project.title('cart', 'Café')), ['cart'])
  assert.deepEqual(await serialisedAfter(() => project.commit()), [])
  assert.deepEqual(await serialisedAfter(() => project.title('bag', 'Bag')), ['bag'])
  assert.deepEqual(await serialisedAfter(remove('.spec/app/login')), [])
  assert.deepEqual(await serialisedAfter(remove('.spec')), [])
})

test("one node's pages and the issues do not wait for the rows of all nodes", async (t) => {
  const cache = new Project().open(t)
  const board = await cache.getBoard()
  const { review } = board.handle
  let start
  const waiting = new Promise((resolve) => {
    board.handle.review = (...args) => resolve((start = () => review.apply(board.handle, args)))
  })
  const all = board.review()
  await waiting
  try {
    const answers = Promise.all([board.evalTimeline('cart'), board.specVersions('cart'), board.nodeReview('cart'), board.issues()])
    let hasAnswered = false
    void answers.then(() => (hasAnswered = true))
    await until(() => hasAnswered)
    assert.equal(cache.stats().reviewNodes, 1)
  } finally {
    start()
  }
  await all
  assert.equal(cache.stats().reviewNodes, 2)
})
