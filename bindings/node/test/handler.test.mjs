import assert from 'node:assert/strict'
import { once } from 'node:events'
import { test } from 'node:test'

import { createFetchHandler, createHandler } from 'boardcache/http'
import express from 'express'

import { listen, openStream } from './support/events.mjs'
import { PausableProvider, Project, nodeOf, until } from './support/project.mjs'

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

test('each frame has its tag as its id, and on a reconnect that header wins over the address', async (t) => {
  const { project, stream } = await serve(t)
  const client = await openStream(t, `${stream}?mode=delta`)
  const first = await client.seen('graph-full')
  project.title('cart', 'Basket')
  const second = await client.seen('graph-delta', 'Basket')
  assert.deepEqual([first.id, second.id], [first, second].map(({ data }) => JSON.parse(data).to))
  const again = await openStream(t, `${stream}?mode=delta&from=${first.id}`, { 'last-event-id': second.id })
  assert.equal(JSON.parse((await again.seen('graph-delta')).data).from, second.id)
})

test('an origin that is allowed gets its preflight and may read the ETag, and no other does', async (t) => {
  const [open, closed] = [await serve(t, {}, { allowOrigin: 'https://a.test' }), await serve(t)]
  const preflight = await fetch(open.graph, { method: 'OPTIONS' })
  assert.deepEqual([preflight.status, preflight.headers.get('access-control-allow-origin')], [204, 'https://a.test'])
  assert.match(preflight.headers.get('access-control-allow-headers'), /if-none-match/)
  assert.match((await fetch(open.graph)).headers.get('access-control-expose-headers'), /etag/)
  assert.equal((await fetch(closed.graph, { method: 'OPTIONS' })).status, 405)
})

test('the fetch handler answers as the other one does', async (t) => {
  const { cache, origin } = await serve(t)
  const [handler, { etag }] = [createFetchHandler(cache), await cache.getBoard()]
  const described = async (response) => [response.status, ...['etag', 'content-type', 'x-spexcode-graph', 'allow'].map((name) => response.headers.get(name)), await response.text()]
  const requests = [['/api/graph'], ['/api/graph', { headers: { 'if-none-match': etag } }], ['/api/graph', { method: 'HEAD' }], ['/api/graph', { method: 'PUT' }], ['/api/graph/stream', { method: 'HEAD' }], ['/other']]
  for (const [path, options] of requests) {
    assert.deepEqual(await described(await handler(new Request(origin + path, options))), await described(await fetch(origin + path, options)))
  }
})

test('a stream of the fetch handler waits for its reader, and ends when the client leaves in either way', async (t) => {
  const cache = new Project().open(t, { computeSummaries: false })
  const [handler, leaving] = [createFetchHandler(cache), new AbortController()]
  const open = async (options) => (await handler(new Request('http://a.test/api/graph/stream?mode=delta', options))).body.getReader()
  const [reader, request] = [await open(), new Request('http://a.test/', { signal: leaving.signal })]
  await handler.stream(request)
  const rounds = 60
  for (let round = 1; round <= rounds; round++) {
    cache.setHostInputs({ rows: [{ id: 's1', path: '/none', note: `round ${round}`.padEnd(1 << 20) }] })
    await cache.getBoard()
  }
  let text = ''
  while (!text.includes(`round ${rounds}`)) text += Buffer.from((await reader.read()).value)
  assert.ok(text.startsWith('event: ready') && text.length < (rounds / 2) * (1 << 20))

  assert.equal(cache.stats().subscribers, 2)
  await reader.cancel()
  leaving.abort()
  await until(() => request.signal.aborted && cache.stats().subscribers === 0)
})
