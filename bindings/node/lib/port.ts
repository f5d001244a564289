/** Routes the messages of the addon's threads, and keeps the process alive while one is awaited. */
import { setInterval } from 'node:timers'

import { type BoardCacheError, fromNative } from './errors.js'
import { type Work, addon } from './native.js'

export type Listener<T> = (error: BoardCacheError | null, value: T) => void

const LONGEST_DELAY_MS = 2 ** 31 - 1

const listeners = new Map<number, Listener<never>>()
const keepAliveTimer = setInterval(() => {}, LONGEST_DELAY_MS).unref()
let holders = 0
let lastId = 0

export const port = new addon.Port((id, failure, value) => {
  listeners.get(id)?.(failure ? fromNative(failure) : null, value as never)
})

export function newId(): number {
  return ++lastId
}

/** Gives the function that ends the listening. */
export function listen<T>(id: number, listener: Listener<T>): () => void {
  listeners.set(id, listener)
  return () => void listeners.delete(id)
}

/** Keeps the process alive until the returned function is called, once. */
export function holdProcess(): () => void {
  if (holders++ === 0) keepAliveTimer.ref()
  return () => void (--holders === 0 && keepAliveTimer.unref())
}

/** The one message that answers a call. */
export function replyTo<T>(id: number): Promise<T> {
  return new Promise((resolve, reject) => {
    const release = holdProcess()
    const stop = listen<T>(id, (error, value) => {
      stop()
      release()
      if (error) reject(error)
      else resolve(value)
    })
  })
}

/** Starts a call that answers through the port. */
export function call<T>(start: (id: number) => void): Promise<T> {
  const id = newId()
  start(id)
  return replyTo(id)
}

/** Like `call`, but the work is cancelled if the signal aborts. It settles only when the work has ended. */
export async function cancellableCall<T>(start: (id: number) => Work, signal: AbortSignal | undefined): Promise<T> {
  const id = newId()
  const work = start(id)
  const cancel = (): void => work.cancel()
  signal?.addEventListener('abort', cancel, { once: true })
  try {
    return await replyTo<T>(id)
  } finally {
    signal?.removeEventListener('abort', cancel)
  }
}
