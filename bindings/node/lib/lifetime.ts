/** Closes the caches that their hosts do not: when one is collected, and when the process ends. */
import type * as native from './native.js'
import { call, newId } from './port.js'

/** Each open cache, with what to call once it is closed. */
const open = new Map<native.Cache, (() => void)[]>()

const collected = new FinalizationRegistry<native.Cache>((cache) => {
  // Nobody listens for this id, so the process is not held.
  if (open.has(cache)) cache.close(newId())
  forget(cache)
})

/** This is what flushes the index of a program that never calls `close()`. */
function closeAll(): void {
  for (const cache of open.keys()) cache.closeNow()
}

function forget(cache: native.Cache): void {
  for (const cleanUp of open.get(cache) ?? []) cleanUp()
  if (open.delete(cache) && open.size === 0) process.off('exit', closeAll)
}

export function register(owner: object, cache: native.Cache, cleanUps: (() => void)[]): void {
  if (open.size === 0) process.on('exit', closeAll)
  open.set(cache, cleanUps)
  collected.register(owner, cache)
}

export async function close(cache: native.Cache): Promise<void> {
  await call((id) => cache.close(id))
  forget(cache)
}
