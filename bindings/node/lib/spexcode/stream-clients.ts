import type { ServerResponse } from 'node:http'

import type { Subscription } from '../subscription.js'
import type { Host } from './host.js'
import type { BackendCache } from './backend-cache.js'

const PROCESS_POLL_MS = 100
const PANE_POLL_MS = 1000

/** The clients of the change stream, and the work that is done only while there are any. */
export class StreamClients {
  readonly #host: Host
  readonly #backend: BackendCache
  readonly #clients = new Set<ServerResponse>()
  #work?: { pollers: NodeJS.Timeout[]; frames: Subscription }

  constructor(host: Host, backend: BackendCache) {
    this.#host = host
    this.#backend = backend
  }

  get isPolling(): boolean {
    return this.#work !== undefined
  }

  add(client: ServerResponse): void {
    this.#work ??= this.#start()
    this.#clients.add(client)
  }

  remove(client: ServerResponse): void {
    this.#clients.delete(client)
    if (this.#clients.size > 0 || !this.#work) return
    this.#work.pollers.forEach(clearInterval)
    this.#work.frames.close()
    this.#work = undefined
  }

  /** Browsers reconnect by themselves, to the backend that replaces this one. */
  disconnectAll(): void {
    for (const client of this.#clients) client.destroy()
  }

  #start(): { pollers: NodeJS.Timeout[]; frames: Subscription } {
    const frames = this.#backend.cache.subscribeDeltas().unref()
    void this.#follow(frames)
    const pollers = [this.#poll(() => this.#host.hotSignature(), PROCESS_POLL_MS), this.#poll(() => this.#host.warmSignature(), PANE_POLL_MS)]
    return { pollers, frames }
  }

  async #follow(frames: Subscription): Promise<void> {
    while (!(await frames.next()).done) this.#backend.followUp()
  }

  /** Whether an agent is alive is in no file, so it has to be sampled. */
  #poll(sample: () => Promise<string>, periodMs: number): NodeJS.Timeout {
    let last: string | undefined
    let isSampling = false
    const poll = async (): Promise<void> => {
      if (isSampling) return
      isSampling = true
      try {
        this.#backend.checkForge()
        const signature = await sample()
        if (signature !== last) this.#backend.invalidate('sessions')
        last = signature
      } catch {
        // The next sample tries again, and a listing that meets the same fault reports it.
      }
      isSampling = false
    }
    return setInterval(poll, periodMs).unref()
  }
}
