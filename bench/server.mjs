// Times a board server from outside, over loopback.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'

import { Client, HOST, PATIENCE_MS } from './client.mjs'
import { worstHealthDuring } from './health.mjs'
import { MAKES_NO_FRAME, apply } from './subject.mjs'

const REQUESTS = 300
const POLLERS = 10

async function freePort() {
  const listener = createServer().listen(0, HOST)
  await once(listener, 'listening')
  const { port } = /** @type {import('node:net').AddressInfo} */ (listener.address())
  await once(listener.close(), 'close')
  return port
}

/**
 * Starts a server, and ends it after `work`.
 * @param {import('./subject.mjs').Subject} subject @param {string} name @param {(client: Client, pid: number) => Promise<void>} work
 */
export async function withServer(subject, name, work) {
  const port = await freePort()
  const [program, ...words] = subject.programs.commands[name]
  const flags = name === 'http' ? ['--root', subject.root, '--port', String(port)] : []
  const server = spawn(program, [...words, ...flags], { cwd: subject.root, env: { ...subject.programs.environment, PORT: String(port) }, stdio: 'ignore' })
  const [ended, client] = [once(server, 'exit'), new Client(port)]
  try {
    while (!(await client.get('/health').catch(() => false))) {
      if (server.exitCode !== null) throw new Error(`${name} ended before it answered`)
      await sleep(10)
    }
    await work(client, Number(server.pid))
  } finally {
    client.agent.destroy()
    server.kill()
    await ended
  }
}

/** @param {import('./library.mjs').Job} job */
export async function measureServer(job) {
  for (const start of ['first board', 'restart']) {
    await withServer(job.subject, job.name, async (client) => {
      job.record(start, await client.get('/api/graph'))
      // The first server has this long to write its index.
      if (start === 'first board') await sleep(2000)
      else await measureRunning(job, client)
      if (job.name === 'guarded') await untilGuarded(client)
    })
  }
}

/** Fails if the adapter has stepped aside, since the figures would then be SpexCode's. @param {Client} client */
async function untilGuarded(client) {
  for (const started = performance.now(); ; await sleep(100)) {
    const { mode, reason } = /** @type {{mode: string, reason?: string}} */ (await (await fetch(`http://${HOST}:${client.port}/api/boardcache`)).json())
    if (mode === 'guarded') return
    if (mode !== 'checking' || performance.now() - started > PATIENCE_MS) throw new Error(`the adapter is ${mode}: ${reason}`)
    await client.fresh()
  }
}

/** @param {import('./library.mjs').Job} job @param {Client} client */
async function measureRunning({ subject, rounds, record }, client) {
  const { etag = '' } = await client.fresh()
  for (let round = 0; round < REQUESTS; round++) record('cached GET', await client.get('/api/graph'))
  for (let round = 0; round < REQUESTS; round++) record('304', await client.get('/api/graph', { 'if-none-match': etag }))
  const frames = client.subscribe()
  const nextFrame = () => once(frames, 'frame', { signal: AbortSignal.timeout(PATIENCE_MS) })
  await nextFrame()
  const timeToFrame = async (/** @type {string} */ work, /** @type {import('./subject.mjs').Change} */ change) => {
    const [frame, started] = [nextFrame(), performance.now()]
    apply(change)
    record(`${work}, to the frame`, { value: (await frame)[0] - started })
  }
  for (const [work, prepare] of subject.changes().filter(([kind]) => !MAKES_NO_FRAME.includes(kind))) {
    for (let round = 0; round < rounds; round++) await timeToFrame(work, await settled(prepare()))
    if (work !== 'commit') continue
    for (let round = 0; round < rounds; round++) {
      const change = await settled(prepare())
      const polled = () => client.whilePolling(POLLERS, () => timeToFrame('commit under ten pollers', change))
      record('worst /health meanwhile', await worstHealthDuring(client.port, polled))
    }
  }

  /** Preparing a change may make frames of its own, which have to pass first. @template T @param {T} change */
  async function settled(change) {
    await sleep(100)
    await client.fresh()
    await sleep(400)
    return change
  }
}
