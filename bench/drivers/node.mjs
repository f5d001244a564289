// The benchmark's driver for the Node package: `node.mjs ROOT`, with one command a line on standard input.
// Each answer is the microseconds that the command took, a space, and the stats.
import { renameSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'

import { Cache } from 'boardcache'

import { longestStall } from './stall.mjs'

const [root] = process.argv.slice(2)
/** @type {Cache | undefined} */
let cache
/** @type {import('boardcache').Board | undefined} */
let board
/** @type {import('boardcache').Subscription | undefined} */
let frames
/** @type {AsyncIterator<import('boardcache').Notice> | undefined} */
let notices
const NO_LIMITS = { timeoutMs: Infinity, buildTimeoutMs: Infinity }

/** @template T @param {T | undefined} value @returns {T} */
function opened(value) {
  if (!value) throw new Error('this command needs an `open` first')
  return value
}

async function read() {
  board = await opened(cache).getBoard()
  return board.bytes
}

/** @type {Record<string, (...words: string[]) => unknown>} */
const commands = {
  open(watch, index) {
    cache = new Cache(root, { watch: watch === '1', index: index === '1', ...NO_LIMITS })
    return read()
  },
  read,
  check() {
    opened(cache).invalidate('full')
    return read()
  },
  async quiet(count) {
    for (let left = Number(count); left > 0; left--) await read()
  },
  review: (...id) => opened(board).nodeReviewJson(id.join(' ')),
  reviews: () => opened(board).reviewBytes(),
  follow() {
    const all = (frames = opened(cache).subscribeDeltas())
    void (async () => { while (!(await all.next()).done); })()
  },
  async settle() {
    const isAtWork = (/** @type {Buffer} */ json) => json.includes('"phase":"loading"') || json.includes('"phase":"updating"')
    await read()
    if (!frames) return
    while (isAtWork(await read())) await sleep(1)
  },
  leave() {
    frames?.close()
    frames = undefined
  },
  async apply(from, to) {
    renameSync(from, to)
    board = await opened(cache).getBoard()
  },
  rev: async (name) => (await opened(cache).boardAt(name)).bytes,
  gate: () => opened(cache).check({ staged: true }),
  lint: (kind) => opened(cache).lint({ evals: kind === 'evals' }),
  owners: (...path) => opened(cache).owners([path.join(' ')]),
  node: (id) => opened(board).node(id),
  listen() {
    notices = opened(cache).subscribeNotices({ review: true })
    return notices.next()
  },
  notice(from, to) {
    renameSync(from, to)
    return opened(notices).next()
  },
  why: (id) => opened(board).why(id),
  evals: (id) => opened(cache).sessionEvals(id),
  async caches(count) {
    const caches = Array.from({ length: Number(count) }, () => new Cache(root, NO_LIMITS))
    for (const other of caches) void (await other.getBoard()).bytes
    for (const other of caches) await other.close()
  },
  async close() {
    await cache?.close()
    cache = board = undefined
  },
  idle() {},
}

/** @param {string} key */
const snakeCase = (key) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)

for await (const line of createInterface({ input: process.stdin })) {
  const [name, ...words] = line.trim().split(' ')
  if (name === 'stall') {
    console.log(`${await longestStall(() => commands.open('1', '0'))} {}`)
    continue
  }
  if (!Object.hasOwn(commands, name)) throw new Error(`unknown command: ${name}`)
  const start = performance.now()
  await commands[name](...words)
  const microseconds = ((performance.now() - start) * 1000) / (['quiet', 'caches'].includes(name) ? Number(words[0]) : 1)
  const stats = Object.entries(cache?.stats() ?? {}).map(([key, count]) => [snakeCase(key), count])
  console.log(name === 'idle' ? '0 {}' : `${microseconds.toFixed(3)} ${JSON.stringify(Object.fromEntries(stats))}`)
}
