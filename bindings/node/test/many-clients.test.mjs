import assert from 'node:assert/strict'
import { EventEmitter } from 'node:events'
import { test } from 'node:test'

import { createHandler } from 'boardcache'

import { Project, until } from './support/project.mjs'

const CLIENTS = 1000
const TITLE_BYTES = 1_500_000

/** Takes every write at once, as a fast client's socket does, so that nothing but the handler spreads the writes. */
class Response extends EventEmitter {
  constructor(onWrite) {
    super()
    this.write = (chunk) => (onWrite(chunk), true)
  }

  writeHead() {}

  end() {}
}

test('a thousand stream clients share one copy of each frame, and its writes are spread over turns of the loop', async (t) => {
  const project = new Project()
  project.title('cart', 'a'.repeat(TITLE_BYTES))
  const handler = createHandler(project.open(t))
  const copies = new Set()
  let [writes, inThisTurn, mostInOneTurn] = [0, 0, 0]
  const onWrite = (chunk) => {
    if (chunk.length < TITLE_BYTES) return
    // A socket would encode a string anew for each write.
    copies.add(Buffer.isBuffer(chunk) ? chunk : Symbol('copy'))
    writes++
    if (inThisTurn++ === 0) setImmediate(() => (inThisTurn = 0))
    mostInOneTurn = Math.max(mostInOneTurn, inThisTurn)
  }
  for (let client = 0; client < CLIENTS; client++) void handler.stream({ method: 'GET', url: '/?mode=delta', headers: {} }, new Response(onWrite))
  await until(() => writes === CLIENTS)
  project.title('cart', 'b'.repeat(TITLE_BYTES))
  await until(() => writes === 2 * CLIENTS)
  assert.equal(copies.size, 2)
  assert.ok(mostInOneTurn <= 10, `${mostInOneTurn} large writes in one turn`)
})

test('all subscriptions give the same object for a frame', async (t) => {
  const project = new Project()
  const cache = project.open(t)
  const subscriptions = [cache.subscribeDeltas(), cache.subscribeDeltas()]
  for (const event of ['graph-full', 'graph-delta']) {
    const [first, second] = await Promise.all(subscriptions.map(async (frames) => (await frames.next()).value))
    assert.ok(first === second && Object.isFrozen(first))
    assert.equal(first.eventBytes.toString(), `event: ${event}\ndata: ${first.json}\n\n`)
    project.title('cart', event)
  }
})
