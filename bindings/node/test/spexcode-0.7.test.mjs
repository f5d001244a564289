import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { readFileSync, rmSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { test } from 'node:test'

import { Cache, createHandler } from 'boardcache'

import { openStream } from './support/events.mjs'
import { inRepository } from './support/processes.mjs'
import { Project, nodeOf, until } from './support/project.mjs'

/** Holds a board as the dashboard of SpexCode 0.7 does, and computes its tag from what JavaScript prints. */
class Dashboard {
  units = new Map()
  tag

  accept({ event, data, id }) {
    const frame = JSON.parse(data)
    if (event === 'graph-full') this.#split(frame.graph)
    else {
      assert.equal(frame.from, this.tag)
      for (const key of frame.del) this.units.delete(key)
      for (const [key, value] of Object.entries(frame.set)) this.units.set(key, value)
    }
    const text = [...this.units.keys()].toSorted().map((key) => `${key}\0${JSON.stringify(this.units.get(key))}\0`)
    this.tag = createHash('sha1').update(text.join('')).digest('hex')
    assert.deepEqual([frame.to, id], [this.tag, this.tag], data)
  }

  #split({ nodes, sessions, ...meta }) {
    this.units = new Map([['meta', meta]])
    for (const [list, prefix, orderKey] of [[nodes, 'node:', 'nodes#order'], [sessions, 'sess:', 'sess#order']]) {
      const order = []
      for (const item of list) {
        if (!item.id || this.units.has(prefix + item.id)) continue
        this.units.set(prefix + item.id, item)
        order.push(item.id)
      }
      this.units.set(orderKey, order)
    }
  }
}

async function listen(t, handler) {
  const server = createServer(handler).listen(0, '127.0.0.1')
  t.after(() => server.close().closeAllConnections())
  await once(server, 'listening')
  const graph = `http://127.0.0.1:${server.address().port}/api/graph`
  return { graph, stream: `${graph}/stream?mode=delta` }
}

async function serve(t, options) {
  const project = new Project()
  project.write('.spec/spexcode.json', '{}')
  const cache = project.open(t, options)
  return { project, cache, ...(await listen(t, createHandler(cache))) }
}

const framesOf = (client) => client.events.filter(({ event }) => event.startsWith('graph-'))
const firstFrame = (client) => until(() => framesOf(client)[0])

const NUMBERS = ['1.0', '-0', '-0.0', '1e21', '1E20', '1e-7', '0.000001', '5e-324', '1e999', '9007199254740993', '123456789012345678901234', '2.5e15', '0.10']
const TEXTS = ['é', 'e\u0301', '😀', '\uff5e', '\u2028', '\u007f', '\u0001', '\t', '"', "'", '\\', '</script>', 'हिन्दी', '10', '9']
const JSON_TEXTS = ['"\\u00e9"', '"\\/"', '"\\ud83d\\ude00"', '"\\ud83d"', '"\\u001F"', '"\\u0008"', '"\\u0000"', ...TEXTS.map((text) => JSON.stringify(text))]
const KEYS = ['"0"', '"10"', '"9"', '"01"', '"-1"', '"+1"', '"1.5"', '"4294967294"', '"4294967295"', '"__proto__"', '"a"', '"\\u0061"', '""']
// The last two have one order in UTF-16 and the other in UTF-8.
const IDS = ['10', '9', 'B', 'a', 'é', '😀', '\uff5e']

function randomChanges(seed, project, cache) {
  let state = seed
  const below = (limit) => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 8) % limit
  const pick = (items) => items[below(items.length)]
  const some = (most, make) => Array.from({ length: below(most + 1) }, make)
  const text = () => some(4, () => pick(TEXTS)).join('')
  const number = () => (below(2) ? pick(NUMBERS) : `${below(1e7)}.${below(1e7)}${below(1e7)}e${below(70) - 35}`)
  const members = (depth) => some(4, () => `${pick(KEYS)} : ${value(depth)}`)
  const value = (depth) => {
    const nested = [() => `[${some(3, () => value(depth - 1))}]`, () => `{${members(depth - 1)}}`]
    return pick([number, () => pick(JSON_TEXTS), () => pick(['null', 'true']), ...(depth > 0 ? nested : [])])()
  }
  const row = () => `{${[`"id": "${pick(IDS)}"`, '"path": ""', ...members(3)]}}`
  const changes = [
    () => project.write(`.spec/app/${pick(IDS)}/spec.md`, `---\ntitle: ${text()}\ndesc: "${text()}"\nhue: ${number()}\n---\n`),
    () => rmSync(join(project.root, '.spec/app', pick(IDS)), { recursive: true, force: true }),
    () => project.write(`.spec/.issues/${pick(IDS)}.md`, `---\nnodes: ${pick(IDS)}\ncreated: ${text()}\n---\n`),
    () => project.write('.spec/spexcode.json', `{"dashboard": {"title": ${pick(JSON_TEXTS)}}}`),
    () => cache.setHostInputs(`{"rows": [${some(3, row)}]}`),
    () => cache.setHostInputs(`{"rows": [${some(3, row)}]}`),
  ]
  return () => pick(changes)()
}

for (const seed of [1, 2, 3]) {
  test(`a client that computes every tag accepts each frame of a random run, and resumes (seed ${seed})`, async (t) => {
    const { project, cache, stream } = await serve(t)
    const [change, dashboard, counts] = [randomChanges(seed, project, cache), new Dashboard(), { 'graph-full': 0, 'graph-delta': 0 }]
    for (let connection = 0; connection < 10; connection++) {
      const client = await openStream(t, `${stream}&from=${dashboard.tag ?? ''}`)
      await firstFrame(client)
      for (let step = 0; step < 20; step++) {
        change()
        await cache.getBoard()
      }
      project.title('cart', `Round ${connection}`)
      await until(() => framesOf(client).at(-1).data.includes(`Round ${connection}`))
      for (const frame of framesOf(client)) {
        dashboard.accept(frame)
        counts[frame.event]++
      }
      assert.equal(dashboard.tag, (await cache.getBoard()).tag)
      client.close()
      change()
    }
    assert.ok(counts['graph-delta'] > 50 && counts['graph-full'] > 1, JSON.stringify(counts))
  })
}

test('a stream resumes from Last-Event-ID or else from the query, in either version', async (t) => {
  for (const spexcode of ['0.6', '0.7']) {
    const { project, cache, stream } = await serve(t, { spexcode })
    const held = await cache.getBoard()
    project.title('cart', 'While away')
    const { tag } = await cache.getBoard()
    const first = async (query, headers) => {
      const { event, data, id } = await firstFrame(await openStream(t, stream + query, headers))
      return [event, JSON.parse(data).from, id]
    }
    assert.equal(held.spexcode, spexcode)
    assert.deepEqual(await first('', { 'last-event-id': held.tag }), ['graph-delta', held.tag, tag])
    assert.deepEqual(await first(`&from=${held.tag}`, { 'last-event-id': tag }), ['graph-delta', tag, tag])
    assert.deepEqual(await first('&from=%00%ED%A0%80'), ['graph-full', undefined, tag])
  }
  assert.throws(() => new Cache('.', { spexcode: '0.8' }), { code: 'INVALID_ARGUMENT' })
})

test('a 304 says how fresh the board is, and a board with a repeated id is never taken for another', async (t) => {
  const { cache, graph } = await serve(t)
  const { etag } = await cache.getBoard()
  const unchanged = await fetch(graph, { headers: { 'if-none-match': etag } })
  assert.deepEqual([unchanged.status, unchanged.headers.get('x-spexcode-graph')], [304, 'fresh'])

  const held = []
  for (const note of ['first', 'second']) {
    cache.setHostInputs({ rows: [{ id: 's', path: '' }, { id: 's', path: '', note }] })
    const board = await cache.getBoard()
    const response = await fetch(graph, { headers: { 'if-none-match': `"${board.tag}"` } })
    assert.deepEqual([response.status, response.headers.get('etag')], [200, null])
    const forms = [await response.json(), board.data, board.fullFrame().graph]
    assert.deepEqual(forms.map(({ sessions }) => sessions[1].note), [note, note, note])
    held.push(board.fullFrame())
  }
  assert.equal(held[0].to, held[1].to)
})

test("the manual's backend serves its own rows", async (t) => {
  const [, code] = /^```js\n([^]*?)^```/m.exec(readFileSync(inRepository('docs/versions.md'), 'utf8'))
  const source = code.replace("'boardcache'", JSON.stringify(import.meta.resolve('boardcache')))
  const { hostBoard } = await import(`data:text/javascript,${encodeURIComponent(source)}`)
  const project = new Project()
  const row = { id: 's1', path: project.addSession('s1'), branch: 'work', liveness: 'offline' }
  const host = hostBoard(project.root, async () => [row])
  t.after(host.close)
  const client = await openStream(t, (await listen(t, host.handler)).stream)
  const { graph } = JSON.parse((await firstFrame(client)).data)
  assert.deepEqual([graph.sessions, nodeOf(graph, 'cart').reviewSummary], [[{ ...row, source: row.path, ops: [] }], undefined])
  row.liveness = 'online'
  host.sessionsChanged()
  await client.seen('graph-delta', 'online')
})
