/** Ordering and abandoning asynchronous work. */

/** Settles as `work` does, unless the signal aborts first. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal | undefined, onAbort?: () => void): Promise<T> {
  if (!signal) return work
  return new Promise((resolve, reject) => {
    const abort = (): void => {
      reject(signal.reason)
      onAbort?.()
    }
    if (signal.aborted) abort()
    else signal.addEventListener('abort', abort, { once: true })
    void work.finally(() => signal.removeEventListener('abort', abort)).then(resolve, reject)
  })
}

/** Runs jobs one after another. Each blocking call takes a thread, so this is what bounds them. */
export class Queue {
  #tail: Promise<unknown> = Promise.resolve()

  /** A job whose signal aborts before its turn is never started. */
  run<T>(job: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const result = this.#tail.then(() => {
      signal?.throwIfAborted()
      return job()
    })
    const forget = (): void => {}
    this.#tail = result.then(forget, forget)
    return abortable(result, signal)
  }
}
