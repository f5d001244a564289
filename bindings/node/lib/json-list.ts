import type { Bytes } from './types/host.js'

/** A JSON list in UTF-8, and the part of it that each item is. */
export interface JsonList {
  bytes: Bytes
  items: Bytes[]
}

export function joinList(items: readonly Bytes[]): JsonList {
  const commas = Math.max(items.length - 1, 0)
  const bytes = Buffer.allocUnsafe(items.reduce((sum, item) => sum + item.length, commas + 2))
  let end = 0
  const parts = items.map((item) => {
    bytes[end] = ','.charCodeAt(0)
    const start = end + 1
    bytes.set(item, start)
    end = start + item.length
    return bytes.subarray(start, end)
  })
  bytes.write('[', 0)
  bytes.write(']', bytes.length - 1)
  return { bytes, items: parts }
}
