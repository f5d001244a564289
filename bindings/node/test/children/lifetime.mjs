// `lifetime.mjs SCENE ROOT`. Each scene prints what it reached, and then has to end by itself.
import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { promises as fs, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Worker, isMainThread, parentPort } from 'node:worker_threads'

const [scene, root] = process.argv.slice(2)
const open = async (options) => new (await import('boardcache')).Cache(root, options)
const threads = () => readdirSync('/proc/self/task').length
const worker = (name) => new Worker(new URL(import.meta.url), { argv: [name, root] })

const scenes = {
  async idle() {
    const cache = await open({ log() {}, provider() {} })
    await cache.subscribeDeltas().next()
    return (await cache.getBoard()).data.nodes.length
  },
  async exit() {
    await (await open()).getBoard()
    process.exit(0)
  },
  async pendingRead() {
    // The timer does not hold the process, so only the read can.
    const cache = await open({ provider: () => sleep(200, {}, { ref: false }) })
    return (await cache.getBoard()).data.nodes.length
  },
  async pendingFrame() {
    const frames = (await open()).subscribeDeltas()
    await frames.next()
    setTimeout(() => writeFileSync(join(root, '.spec/app/spec.md'), '---\ntitle: Late\n---\n'), 200).unref()
    return (await frames.next()).value.kind
  },
  async unreferenced() {
    const frames = (await open()).subscribeDeltas().unref()
    void frames.next().then(() => frames.next())
    return 'waiting'
  },
  async poolTaken() {
    // The pool's one thread waits on this pipe until all else is done.
    const pipe = join(root, 'pipe')
    execFileSync('mkfifo', [pipe])
    const cache = await open()
    const blocked = fs.readFile(pipe)
    const review = await (await cache.getBoard()).review()
    await cache.index('update')
    await cache.close()
    writeFileSync(pipe, '')
    await blocked
    return review.evalNodes.length
  },
  async closedAndKept() {
    const descriptors = () => readdirSync('/proc/self/fd').length
    await (await open()).close()
    const before = descriptors()
    const cache = await open()
    const frames = cache.subscribeDeltas()
    const given = await (async () => {
      const board = await cache.getBoard()
      return [board, board.data, await board.review()].map((value) => new WeakRef(value))
    })()
    await cache.close()
    await frames.next()
    // The addon's handles are freed some turns after they are collected. The limit only ends a test that would hang.
    const isLeft = () => descriptors() > before || given.some((value) => value.deref())
    for (let tries = 0; tries < 500 && isLeft(); tries++) {
      await sleep(10)
      globalThis.gc()
    }
    return `${given.filter((value) => value.deref()).length} ${descriptors() - before} ${cache.stats().builds}`
  },
  async collected() {
    await (await open()).close()
    await sleep(50)
    const before = threads()
    await (async () => {
      const cache = await open({ log: () => cache.stats() })
      await cache.subscribeDeltas().next()
    })()
    const grew = threads() > before
    while (threads() > before) await sleep(10, globalThis.gc())
    return grew
  },
  async terminated() {
    const [message] = await once(worker('idle'), 'message')
    await sleep(50)
    const before = threads()
    for (let round = 0; round < 12; round++) {
      const building = worker('building')
      await once(building, 'message')
      await sleep(round * 2)
      await building.terminate()
    }
    while (threads() > before) await sleep(10)
    return `${message} ${await scenes.idle()}`
  },
  async building() {
    const cache = await open({ index: false, debug: true, log() {}, provider() {} })
    const stuck = await open({ index: false, provider: () => new Promise(() => {}) })
    void stuck.getBoard()
    void cache.subscribeDeltas().next()
    const first = cache.getBoard()
    parentPort.postMessage('building')
    for (let board = await first; ; board = await cache.getBoard('verified')) await Promise.all([board.review(), board.reviewBytes()])
  },
}

const reached = await scenes[scene]()
if (isMainThread) console.log(reached)
else parentPort.postMessage(reached)
