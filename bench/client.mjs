// A client of a board server on loopback.
import { EventEmitter } from 'node:events'
import { Agent, get } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'

export const HOST = '127.0.0.1'
export const PATIENCE_MS = 600_000

export class Client {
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

  /** Asks for the board over `count` connections, with no pause, while `work` runs. @param {number} count @param {() => Promise<void>} work */
  async whilePolling(count, work) {
    const polling = { isOn: true }
    const poll = async () => {
      while (polling.isOn) await this.get('/api/graph')
    }
    const worked = sleep(100).then(work).finally(() => (polling.isOn = false))
    await Promise.all([worked, ...Array.from({ length: count }, poll)])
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
