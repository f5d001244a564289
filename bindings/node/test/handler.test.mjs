import assert from 'node:assert/strict'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { test } from 'node:test'

import { createHandler } from 'boardcache/http'
import express from 'express'

import { openStream } from './support/events.mjs'
import { PausableProvider, Project, nodeOf, until } from './support/project.mjs'

async function listen(t, listener) {
  const server = createServer(listener).listen(0, '127.0.0.1')
  t.after(() => server.close().closeAllConnections())
  await once(server, 'listening')
  return `http://127.0.0.1:${server.address().port}`
}

async function serve(t, cacheOptions, handlerOptions) {
  const project = new Project()
  const cache = project.open(t, cacheOptions)
  const handler = createHandler(cache, handlerOptions)
  const responses = []
  const origin = await listen(t, (request, response) => handler(request, responses[responses.push(response) - 1]))
  return { project, cache, responses, origin, graph: `${origin}/api/graph`, stream: `${origin}/api/graph/stream` }
}

const freshness = (response) => response.headers.get('x-spexcode-graph')

test('a GET gives the board with its ETag, and repeats cost the cache nothing', async (t) => {
  const { cache, graph } = await serve(t)
  const response = await fetch(`${graph}?ignored`)
  const board = await cache.getBoard()
  assert.equal(await response.text(), board.json)
  assert.deepEqual(
    ['content-type', 'etag', 'x-spexcode-graph', 'access-control-allow-origin'].map((name) => response.headers.get(name)),
    ['application/json; charset=UTF-8', board.etag, 'fresh', null],
  )
  for (const header of [board.etag, `W/${board.etag}`, `"other", ${board.etag}`, '*']) {
    const unchanged = await fetch(graph, { headers: { 'if-none-match': header } })
    assert.deepEqual([unchanged.status, unchanged.headers.get('etag'), freshness(unchanged)], [304, board.etag, null])
  }
  assert.equal((await fetch(graph, { headers: { 'if-none-match': board.tag } })).status, 200)
  assert.deepEqual([cache.stats().builds, cache.stats().boardsJoined], [1, 1])
})

test('other methods and paths are turned away, and HEAD has no body', async (t) => {
  const { cache, origin, graph, stream } = await serve(t)
  assert.equal((await fetch(graph, { method: 'POST' })).status, 405)
  assert.equal((await fetch(`${origin}/api/graphs`)).status, 404)
  for (const url of [graph, stream]) {
    const response = await fetch(url, { method: 'HEAD' })
    assert.deepEqual([response.status, await response.text()], [200, ''])
  }
  assert.equal(cache.stats().subscribers, 0)
})

test('a GET waits for a quick refresh', async (t) => {
  const { project, graph } = await serve(t, {}, { patienceMs: 30_000 })
  await fetch(graph)
  project.title('cart', 'Basket')
  const response = await fetch(graph)
  assert.deepEqual([freshness(response), nodeOf(await response.json(), 'cart').title], ['fresh', 'Basket'])
})

test('a held refresh gives "stale, refreshing", and a failed one "stale"', async (t) => {
  const pausable = new PausableProvider()
  const { project, cache, graph } = await serve(t, { provider: pausable.provider, retryBackoffMs: 60_000 })
  const body = await (await fetch(graph)).text()
  pausable.pause()
  cache.invalidate('sessions')
  assert.equal(freshness(await fetch(graph)), 'stale, refreshing')
  pausable.resume()
  await cache.getBoard()
  project.write('spexcode.json', '{')
  await assert.rejects(cache.getBoard())
  const failed = await fetch(graph)
  assert.deepEqual([freshness(failed), await failed.text()], ['stale', body])
})

test('a cold timeout is a 503 with no ETag, and the same build answers later', async (t) => {
  const pausable = new PausableProvider().pause()
  const { cache, graph } = await serve(t, { provider: pausable.provider, timeoutMs: 20 })
  const response = await fetch(graph, { headers: { 'if-none-match': '*' } })
  assert.deepEqual([response.status, response.headers.get('etag'), await response.json()], [503, null, { error: 'graph build timed out' }])
  pausable.resume()
  await until(async () => (await fetch(graph)).ok)
  assert.equal(cache.stats().builds, 1)
})

test('a cold failure is a 500 that tells the host why, and not the client', async (t) => {
  const errors = []
  const { project, graph } = await serve(t, {}, { onError: (error) => assert.fail(String(errors.push(error.code))) })
  project.write('spexcode.json', '{')
  const response = await fetch(graph)
  assert.deepEqual([response.status, response.headers.get('etag'), await response.text()], [500, null, 'Internal Server Error'])
  assert.deepEqual(errors, ['CONFIG'])
})

test('delta clients get the same chained frames, and plain ones a signal for each', async (t) => {
  const { project, cache, graph, stream } = await serve(t)
  await fetch(graph)
  const [first, second, plain] = await Promise.all([`${stream}?mode=delta`, `${stream}?a=b&mode=delta`, stream].map((url) => openStream(t, url)))
  assert.deepEqual([first.response.headers['content-type'], first.response.headers['cache-control']], ['text/event-stream', 'no-cache'])
  await Promise.all([first.seen('graph-full'), second.seen('graph-full')])
  project.title('cart', 'Basket')
  await Promise.all([first.seen('graph-delta', 'Basket'), second.seen('graph-delta'), plain.seen('graph-changed')])
  assert.deepEqual(first.events.map(({ event }) => event), ['ready', 'graph-full', 'graph-delta'])
  assert.equal(JSON.parse(first.events[2].data).from, JSON.parse(first.events[1].data).to)
  assert.deepEqual(second.events, first.events)
  assert.deepEqual(plain.events, [{ event: 'ready', data: 'x' }, { event: 'graph-changed', data: 'x' }])

  for (const client of [first, plain]) client.close()
  await until(() => cache.stats().subscribers === 1)
  await Promise.all([once(second.response, 'end'), cache.close()])
})

test('pings go on while no board can be built', async (t) => {
  const { stream } = await serve(t, { provider: new PausableProvider().pause().provider }, { heartbeatMs: 5 })
  const clients = await Promise.all([stream, `${stream}?mode=delta`].map((url) => openStream(t, url)))
  await until(() => clients.every((client) => client.count('ping') >= 3))
})

test('a client that stops reading costs one frame of memory, delays nobody, and catches up', async (t) => {
  const [rounds, frameBytes] = [60, 1 << 20]
  // A summary would be one more frame.
  const { cache, responses, stream } = await serve(t, { computeSummaries: false })
  const stalled = await openStream(t, `${stream}?mode=delta`)
  const reading = await openStream(t, `${stream}?mode=delta`)
  await Promise.all([stalled.seen('graph-full'), reading.seen('graph-full')])
  stalled.response.pause()
  for (let round = 1; round <= rounds; round++) {
    cache.setHostInputs({ rows: [{ id: 's1', path: '/none', note: `round ${round}`.padEnd(frameBytes) }] })
    await until(() => reading.events.length === 2 + round)
  }
  assert.ok(responses[0].writableLength < 2 * frameBytes)
  stalled.response.resume()
  await stalled.seen('graph-full', `round ${rounds}`)
  assert.ok(stalled.events.length < rounds)
})

test('a client that leaves before the handler runs is not subscribed', async (t) => {
  const cache = new Project().open(t)
  let served
  const origin = await listen(t, (request, response) => {
    served = once(response, 'close').then(() => createHandler(cache).stream(request, response))
    request.socket.destroy()
  })
  await assert.rejects(fetch(origin))
  await served
  assert.equal(cache.stats().subscribers, 0)
})

test('Express can mount it, under a prefix or route by route', async (t) => {
  const handler = createHandler(new Project().open(t), { allowOrigin: '*' })
  const app = express().use('/p', handler).get('/board', handler.graph).get('/p/other', (_request, response) => response.send('next'))
  const origin = await listen(t, app)
  for (const path of ['/p/api/graph', '/board']) {
    const response = await fetch(origin + path)
    assert.deepEqual([response.headers.get('access-control-allow-origin'), (await response.json()).nodes.length], ['*', 3])
  }
  await (await openStream(t, `${origin}/p/api/graph/stream?mode=delta`)).seen('graph-full')
  assert.equal(await (await fetch(`${origin}/p/other`)).text(), 'next')
})
