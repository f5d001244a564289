import type { Cache } from '../../cache.js'
import type { SpexcodeVersion } from '../../types/generated.js'
import { openCommandCache } from '../command-cache.js'

/** As for a build of the board. */
const DEFAULT_TIMEOUT_MS = 120_000

/** Puts one question to a new cache. The cache is closed, and its index written, as the process exits. */
export async function ask<T>(question: (cache: Cache, signal: AbortSignal) => Promise<T>, spexcode?: SpexcodeVersion): Promise<T> {
  const timeoutMs = Number(process.env.SPEXCODE_BOARD_BUILD_TIMEOUT_MS) || DEFAULT_TIMEOUT_MS
  return question(openCommandCache(spexcode), AbortSignal.timeout(Math.min(Math.ceil(timeoutMs), 2 ** 31 - 1)))
}
