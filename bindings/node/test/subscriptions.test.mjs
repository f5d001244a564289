import assert from 'node:assert/strict'
import { test } from 'node:test'

import { applyFrame } from 'boardcache'

import { finished, inRepository, start } from './support/processes.mjs'
import { Project, newFolder, until } from './support/project.mjs'

const DONE = { done: true, value: undefined }

test('frames chain from the whole board to the current one, and leaving the loop unsubscribes', async (t) => {
  const project = new Project()
  const cache = project.open(t)
  const frames = []
  for await (const frame of cache.subscribeDeltas()) {
    if (frames.push(frame) === 3) break
    project.title('cart', `Cart ${frames.length}`)
  }
  assert.deepEqual(frames.map(({ event }) => event), ['graph-full', 'graph-delta', 'graph-delta'])
  assert.deepEqual(frames.map(({ from }) => from), [undefined, frames[0].to, frames[1].to])
  assert.deepEqual(Object.keys(frames[2].set), ['node:cart'])
  const board = await cache.getBoard()
  assert.deepEqual(frames.reduce(applyFrame, undefined), board.data)
  assert.equal(frames[2].to, board.tag)
  assert.equal(cache.stats().subscribers, 0)
})

test('two boards give the frame between them', async (t) => {
  const project = new Project()
  const cache = project.open(t)
  const earlier = await cache.getBoard()
  project.title('cart', 'Basket')
  const later = await cache.getBoard()
  assert.equal(later.frameSince(earlier).set['node:cart'].title, 'Basket')
  assert.equal(later.frameSince(later), null)
  assert.deepEqual(later.fullFrame().graph, later.data)
})

test('calls to next that overlap are served in order', async (t) => {
  const project = new Project()
  const frames = project.open(t).subscribeDeltas()
  const steps = [frames.next(), frames.next(), frames.next()]
  assert.equal((await steps[0]).value.kind, 'full')
  project.title('cart', 'Basket')
  assert.equal((await steps[1]).value.kind, 'delta')
  frames.close()
  assert.deepEqual(await steps[2], DONE)
})

test('a subscriber that falls behind gets one full frame', async (t) => {
  const project = new Project()
  const cache = project.open(t)
  const frames = cache.subscribeDeltas()
  for (let n = 0; n < 80; n++) {
    project.title('cart', `Cart ${n}`)
    await cache.getBoard()
  }
  assert.equal((await frames.next()).value.graph.nodes[1].title, 'Cart 79')
})

test('a signal ends a subscription with its reason, and closing the cache ends it quietly', async (t) => {
  const [cache, controller] = [new Project().open(t), new AbortController()]
  const [aborted, closed] = [cache.subscribeDeltas({ signal: controller.signal }), cache.subscribeDeltas()]
  await Promise.all([aborted.next(), closed.next()])
  const steps = [aborted.next(), closed.next()]
  controller.abort()
  await assert.rejects(steps[0], { name: 'AbortError' })
  assert.equal(cache.stats().subscribers, 1)
  assert.throws(() => cache.subscribeDeltas({ signal: controller.signal }), { name: 'AbortError' })
  await cache.close()
  assert.deepEqual(await steps[1], DONE)
})

test('the example prints a board and a delta', async (t) => {
  const [project, example] = [new Project(), inRepository('examples/node/board.mjs')]
  const run = start(t, [example, project.root, '1'])
  await until(() => run.stdout.includes('graph-full'))
  project.title('cart', 'Basket')
  assert.equal(await run.ended, 0)
  assert.match(run.stdout, /"app" "App"\n[^]*graph-delta \["node:cart"\]\n$/)
  assert.match((await finished(t, [example, newFolder()])).stderr, /^GitWorkspaceError: /)
})
