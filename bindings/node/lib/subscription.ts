import { hasCode, translated } from './errors.js'
import type { Frame } from './frame.js'
import type * as native from './native.js'
import { holdProcess, listen, newId } from './port.js'

type Step<Item> = IteratorResult<Item, undefined>

/**
 * A stream of frames, which are the whole board and then a patch per change, or of notices. It ends when it or its cache is closed.
 *
 * A subscriber that falls behind delays nobody. Its queue is bounded, and collapses to one full frame or to the newest notice.
 */
export class Subscription<Item = Frame> implements AsyncIterableIterator<Item> {
  /** @internal Keeps the cache from being collected, which would close it. */
  readonly owner: object
  readonly #id = newId()
  readonly #handle: native.Subscription
  readonly #takeItem: (handle: native.Subscription) => Item | null
  readonly #signal: AbortSignal | undefined
  readonly #onAbort = (): void => this.close()
  readonly #takers: { resolve(step: Step<Item>): void; reject(reason: unknown): void }[] = []
  #isReferenced = true
  #stopListening?: () => void
  #releaseProcess?: () => void

  /** @internal */
  constructor(owner: object, open: (id: number) => native.Subscription, take: (handle: native.Subscription) => Item | null, signal: AbortSignal | undefined) {
    this.owner = owner
    this.#handle = translated(() => open(this.#id))
    this.#takeItem = take
    this.#signal = signal
    signal?.addEventListener('abort', this.#onAbort, { once: true })
  }

  /** Waits for the next item, and keeps the process alive meanwhile. */
  next(): Promise<Step<Item>> {
    return new Promise((resolve, reject) => {
      this.#takers.push({ resolve, reject })
      this.#serve()
    })
  }

  /** Unsubscribes, as leaving a `for await` loop does. */
  async return(): Promise<Step<Item>> {
    this.close()
    return { done: true, value: undefined }
  }

  /** Unsubscribes, drops the queued items, and ends a loop that waits for one. */
  close(): void {
    this.#handle.close()
    this.#signal?.removeEventListener('abort', this.#onAbort)
    this.#serve()
  }

  /** Undoes `unref`. */
  ref(): this {
    this.#isReferenced = true
    this.#serve()
    return this
  }

  /** Lets the process end while an item is awaited. */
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

  #take(): Step<Item> | null {
    this.#signal?.throwIfAborted()
    try {
      const value = translated(() => this.#takeItem(this.#handle))
      return value === null ? null : { done: false, value }
    } catch (error) {
      if (!hasCode(error, 'CLOSED')) throw error
      this.#handle.close()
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
