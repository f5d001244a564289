import { setImmediate } from 'node:timers/promises'

/** How long a list is worked on before the event loop gets a turn. */
const SLICE_MS = 2

/** `items.map(convert)`, without holding up the event loop. */
export async function mapInSlices<T, U>(items: readonly T[], convert: (item: T, place: number) => U, signal?: AbortSignal): Promise<U[]> {
  const results: U[] = []
  let sliceStart = performance.now()
  for (const item of items) {
    if (performance.now() - sliceStart > SLICE_MS) {
      await setImmediate()
      signal?.throwIfAborted()
      sliceStart = performance.now()
    }
    results.push(convert(item, results.length))
  }
  return results
}
