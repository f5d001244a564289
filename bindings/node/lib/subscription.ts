import { hasCode, translated } from './errors.js'
import { type Frame, wrapFrame } from './frame.js'
import type * as native from './native.js'
import { holdProcess, listen, newId } from './port.js'

type Step = IteratorResult<Frame, undefined>

/**
 * A stream of frames: the whole board, and then a patch per change. It ends when it or its cache is closed.
 *
 * A subscriber that falls behind delays nobody. Its queue is bounded, and collapses to one full frame.
 */
export class Subscription implements AsyncIterableIterator<Frame> {
  /** @internal Keeps the cache from being collected, which would close it. */
  readonly owner: object
  readonly #id = newId()
  readonly #frames: native.Subscription
  readonly #signal: AbortSignal | undefined
  readonly #onAbort = (): void => this.close()
  readonly #takers: { resolve(step: Step): void; reject(reason: unknown): void }[] = []
  #isReferenced = true
  #stopListening?: () => void
  #releaseProcess?: () => void

  /** @internal */
  constructor(owner: object, cache: native.Cache, from: string | undefined, signal: AbortSignal | undefined) {
    this.owner = owner
    this.#frames = translated(() => cache.subscribe(this.#id, from))
    this.#signal = signal
    signal?.addEventListener('abort', this.#onAbort, { once: true })
  }

  /** Waits for the next frame, and keeps the process alive meanwhile. */
  next(): Promise<Step> {
    return new Promise((resolve, reject) => {
      this.#takers.push({ resolve, reject })
      this.#serve()
    })
  }

  /** Unsubscribes, as leaving a `for await` loop does. */
  async return(): Promise<Step> {
    this.close()
    return { done: true, value: undefined }
  }

  /** Unsubscribes, drops the queued frames, and ends a loop that waits for one. */
  close(): void {
    this.#frames.close()
    this.#signal?.removeEventListener('abort', this.#onAbort)
    this.#serve()
  }

  /** Undoes `unref`. */
  ref(): this {
    this.#isReferenced = true
    this.#serve()
    return this
  }

  /** Lets the process end while a frame is awaited. */
  unref(): this {
    this.#isReferenced = false
    this.#serve()
    return this
  }

  [Symbol.asyncIterator](): this {
    return this
  }

  [Symbol.dispose](): void {
    this.close()
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.close()
  }

  #take(): Step | null {
    this.#signal?.throwIfAborted()
    try {
      const frame = translated(() => this.#frames.take())
      return frame && { done: false, value: wrapFrame(frame) }
    } catch (error) {
      if (!hasCode(error, 'CLOSED')) throw error
      this.#frames.close()
      this.#signal?.removeEventListener('abort', this.#onAbort)
      return { done: true, value: undefined }
    }
  }

  #serve(): void {
    for (; this.#takers.length > 0; this.#takers.shift()) {
      try {
        const step = this.#take()
        if (!step) break
        this.#takers[0].resolve(step)
      } catch (error) {
        this.#takers[0].reject(error)
      }
    }
    // Only a subscription that somebody waits on is reachable from the port, so an abandoned one is collected.
    const isAwaited = this.#takers.length > 0
    this.#stopListening?.()
    this.#releaseProcess?.()
    this.#stopListening = isAwaited ? listen(this.#id, () => this.#serve()) : undefined
    this.#releaseProcess = isAwaited && this.#isReferenced ? holdProcess() : undefined
  }
}
