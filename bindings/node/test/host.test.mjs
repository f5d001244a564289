import assert from 'node:assert/strict'
import { test } from 'node:test'

import { PausableProvider, Project, until } from './support/project.mjs'

test('host inputs reach the rows, pushed or provided', async (t) => {
  const project = new Project()
  project.addSession('s1')
  const pushed = project.open(t)
  pushed.setHostInputs({ probes: new Map([['s1', { liveness: 'online', activity: 'Typing' }]]) })
  assert.equal((await pushed.getBoard()).data.sessions[0].activity, 'Typing')

  let liveness = 'starting'
  const provided = project.open(t, { provider: async () => ({ probes: { s1: { liveness } } }) })
  const { data } = await provided.getBoard()
  assert.equal(data.sessions[0].liveness, 'starting')
  liveness = 'online'
  provided.invalidate('sessions')
  const spliced = (await provided.getBoard()).data
  assert.equal(spliced.sessions[0].liveness, 'online')
  assert.equal(spliced.nodes, data.nodes)
})

test("a summariser's answer arrives as a frame", async (t) => {
  const project = new Project()
  const path = project.addSession('s1')
  const asked = []
  const summariser = (request) => {
    asked.push({ ...request })
    return { revision: 'r1', value: { total: 3 } }
  }
  for await (const frame of project.open(t, { summariser }).subscribeDeltas()) {
    const summary = (frame.graph?.sessions[0] ?? frame.set['sess:s1']).evalSummary
    if (summary.phase !== 'ready') continue
    assert.deepEqual(summary.value, { total: 3 })
    break
  }
  assert.deepEqual(asked, [{ id: 's1', path, generation: 0 }])
})

test('a provider that throws, rejects or answers nonsense fails the read', async (t) => {
  const project = new Project()
  const providers = [
    [() => assert.fail('thrown'), /thrown/],
    [() => Promise.reject(Object.create(null)), /no text/],
    [() => 7, /must be an object/],
    [() => ({ rows: [{}] }), /needs an `id`/],
  ]
  for (const [provider, message] of providers) await assert.rejects(project.open(t, { provider }).getBoard(), { code: 'HOST', message })
})

test('a provider that reads its own cache is refused, and one that closes it ends the read', async (t) => {
  const project = new Project()
  const reading = project.open(t, { provider: () => reading.getBoard() })
  await assert.rejects(reading.getBoard(), { code: 'HOST', message: /cannot wait for a board/ })
  const closing = project.open(t, { provider: () => closing.close() })
  await assert.rejects(closing.getBoard(), { code: 'CLOSED' })
  await closing.close()
})

test('the watchdog ends a refresh whose provider hangs, and the next read recovers', async (t) => {
  const [pausable, records, requests] = [new PausableProvider().pause(), [], []]
  const provider = (request) => requests.push(request) && pausable.provider()
  const cache = new Project().open(t, { provider, buildTimeoutMs: 1000, retryBackoffMs: 0, log: (record) => records.push(record) })
  await assert.rejects(cache.getBoard(), { code: 'WATCHDOG', message: /did not settle/ })
  await until(() => requests[0].cancelled && records.some(({ kind }) => kind === 'watchdog'))
  pausable.resume()
  assert.equal((await cache.getBoard()).data.nodes.length, 3)
})

test('a log callback that throws becomes a warning, and one may close its cache', async (t) => {
  const project = new Project()
  let warning
  process.once('warning', (first) => (warning = first))
  await project.open(t, { debug: true, log: () => assert.fail('bad sink') }).getBoard()
  // The record may come after the read, when the cache no longer keeps the process alive.
  await until(() => warning)
  assert.match(warning.message, /log callback threw: bad sink/)

  let closed
  const cache = project.open(t, { debug: true, log: () => (closed = cache.close()) })
  await cache.getBoard()
  await until(() => closed?.then(() => true))
  await assert.rejects(cache.getBoard(), { code: 'CLOSED' })
})
