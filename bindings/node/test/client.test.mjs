import assert from 'node:assert/strict'
import { copyFileSync, readFileSync, rmSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { test } from 'node:test'

import { createHandler } from 'boardcache'
import { applyFrame, followBoard } from 'boardcache/client'

import { launchBrowser } from './support/browser.mjs'
import { listen } from './support/events.mjs'
import { Project, newFolder, until } from './support/project.mjs'

test('parsed events lead to the board, and a patch for another board is refused', async (t) => {
  const project = new Project()
  const cache = project.open(t)
  const boards = [await cache.getBoard()]
  for (const [id, title] of [['cart', 'Basket'], ['search', 'Search'], ['search', 'Find']]) {
    project.title(id, title)
    boards.push(await cache.getBoard())
  }
  const events = boards.map((board, place) => JSON.parse((place ? board.frameSince(boards[place - 1]) : board.fullFrame()).json))
  assert.deepEqual(events.reduce(applyFrame, undefined), boards.at(-1).data)

  const refusal = { code: 'INVALID_ARGUMENT', message: /another board/ }
  assert.throws(() => applyFrame(applyFrame(undefined, events[0]), events[2]), refusal)
  assert.throws(() => applyFrame(JSON.parse(boards[0].json), events[3]), refusal)
  assert.deepEqual(applyFrame(JSON.parse(boards[2].json), events[3]), boards[3].data)
  for (const frame of [null, 'text', {}, { data: '{}' }]) assert.throws(() => applyFrame(undefined, frame), { code: 'INVALID_ARGUMENT' })
})

test('the follower gives up a silent connection, retries a 503, and throws for a 404 or its signal', async (t) => {
  const handler = createHandler(new Project().open(t))
  const answers = [(_request, response) => response.flushHeaders(), (_request, response) => response.writeHead(503).end()]
  const origin = await listen(t, (request, response) => (answers.shift() ?? handler)(request, response))
  const [causes, ending] = [[], new AbortController()]
  const boards = followBoard(`${origin}/api/graph/stream`, { retryMs: 1, silenceMs: 500, signal: ending.signal, onDisconnect: ({ message }) => causes.push(message) })
  assert.equal((await boards.next()).value.nodes.length, 3)
  assert.deepEqual(causes.slice(0, 2), ['the stream has gone silent', 'the stream answered with status 503'])
  const next = boards.next()
  ending.abort(new Error('enough'))
  await assert.rejects(next, /enough/)
  await assert.rejects(followBoard(`${origin}/other`).next(), /404/)
})

test('a page keeps an exact mirror through dropped connections, and gets the whole board only once', async (t) => {
  const project = new Project()
  const cache = project.open(t)
  const [handler, streams] = [createHandler(cache), []]
  const origin = await listen(t, (request, response) => {
    if (request.url.startsWith('/api')) streams.push(request)
    const [type, body] = request.url === '/client.mjs' ? ['javascript', readFileSync(new URL(import.meta.resolve('boardcache/client')))] : ['html', '']
    handler(request, response, () => response.writeHead(200, { 'content-type': `text/${type}` }).end(body))
  })
  const page = await (await launchBrowser(t)).newPage()
  await page.goto(origin)
  await page.evaluate(async () => {
    const client = await import('/client.mjs')
    const follow = async () => {
      for await (const board of client.followBoard('/api/graph/stream', { retryMs: 5 })) {
        globalThis.mirror = board
        globalThis.firstLogin ??= board.nodes.find(({ id }) => id === 'login')
      }
    }
    void follow()
  })
  const isMirrored = async () => (await page.evaluate(() => JSON.stringify(globalThis.mirror))) === JSON.stringify((await cache.getBoard()).data)
  await until(isMirrored)
  for (let round = 0; round < 12; round++) {
    if (round % 2 === 0) streams.at(-1).socket.destroy()
    project.title(`node-${round}`, `Größe ${round} 🛒`)
    project.title('cart', `Basket ${round}`)
    if (round % 3 === 2) rmSync(join(project.root, `.spec/app/node-${round - 1}`), { recursive: true })
    await until(isMirrored)
  }
  assert.deepEqual(streams.map(({ url }) => url.includes('from=')), [false, ...Array(6).fill(true)])
  assert.ok(await page.evaluate(() => globalThis.mirror.nodes.includes(globalThis.firstLogin)), 'only patches have come since')
})

test('the package says so if it has been bundled', () => {
  const bundle = join(newFolder(), 'bundle.cjs')
  copyFileSync(new URL('native.js', import.meta.resolve('boardcache')), bundle)
  assert.throws(() => createRequire(import.meta.url)(bundle), /Mark the package as external/)
})
