// Times a board server from outside, over loopback.
import { spawn } from 'node:child_process'
import { EventEmitter, once } from 'node:events'
import { Agent, get } from 'node:http'
import { createServer } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'

import { apply } from './subject.mjs'

const HOST = '127.0.0.1'
const REQUESTS = 300
const PATIENCE_MS = 600_000

async function freePort() {
  const listener = createServer().listen(0, HOST)
  await once(listener, 'listening')
  const { port } = /** @type {import('node:net').AddressInfo} */ (listener.address())
  await once(listener.close(), 'close')
  return port
}

/** @param {import('./library.mjs').Job} job */
export async function measureServer(job) {
  const { name, subject } = job
  for (const start of ['first board', 'restart']) {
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
      job.record(start, await client.get('/api/graph'))
      // The first server has this long to write its index.
      if (start === 'first board') await sleep(2000)
      else await measureRunning(job, client)
    } finally {
      client.agent.destroy()
      server.kill()
      await ended
    }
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
  for (const [work, prepare] of subject.changes()) {
    for (let round = 0; round < rounds; round++) {
      const change = prepare()
      await sleep(100)
      await client.fresh()
      await sleep(100)
      const [frame, started] = [nextFrame(), performance.now()]
      apply(change)
      record(`${work}, to the frame`, { value: (await frame)[0] - started })
    }
  }
}

class Client {
  agent = new Agent({ keepAlive: true })

  /** @param {number} port */
  constructor(port) {
    this.port = port
  }

  /** @param {string} path @param {Record<string, string>} headers @returns {Promise<{value: number, etag?: string, isFresh: boolean}>} */
  get(path, headers = {}) {
    const started = performance.now()
    return new Promise((resolve, reject) => {
      get({ host: HOST, port: this.port, path, headers, agent: this.agent }, (response) => {
        if (response.statusCode !== (headers['if-none-match'] ? 304 : 200)) reject(new Error(`${path} answered ${response.statusCode}`))
        const { etag, 'x-spexcode-graph': freshness } = response.headers
        response.resume().on('end', () => resolve({ value: performance.now() - started, etag, isFresh: freshness === 'fresh' }))
      }).on('error', reject)
    })
  }

  async fresh() {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(100)) {
      const answer = await this.get('/api/graph')
      if (answer.isFresh) return answer
    }
    throw new Error('the board stayed stale')
  }

  /** Emits `frame` with the time at which each one has arrived whole. */
  subscribe() {
    const frames = new EventEmitter()
    get({ host: HOST, port: this.port, path: '/api/graph/stream?mode=delta', agent: this.agent }, (response) => {
      let pending = ''
      response.setEncoding('utf8').on('error', () => {}).on('data', (text) => {
        const [at, events] = [performance.now(), (pending + text).split('\n\n')]
        pending = events.pop() ?? ''
        if (events.some((event) => /^event: graph-(full|delta)$/m.test(event.slice(0, 40)))) frames.emit('frame', at)
      })
    }).on('error', () => {})
    return frames
  }
}
