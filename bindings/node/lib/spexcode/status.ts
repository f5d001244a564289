/** What `GET /api/boardcache` tells an operator. It waits for no build, so it answers while one is stuck. */
import { describe } from '../errors.js'
import type { BackendCache } from './backend-cache.js'
import { ownVersion } from './installation.js'

export const STATUS_PATH = '/api/boardcache'

async function boardStatus({ cache, publishedAt }: BackendCache): Promise<object | null> {
  if (publishedAt === undefined) return null
  const { tag, fresh, refreshing, error } = await cache.getBoard('stale-ok')
  return { tag, ageMs: Date.now() - publishedAt, fresh, refreshing, error: error?.message ?? null }
}

export async function statusOf(backend: BackendCache): Promise<object> {
  const status = { version: ownVersion(), mode: 'full', lastError: backend.lastError }
  try {
    const { unwatched, ...index } = await backend.cache.index('status')
    const { watches } = backend.cache.stats()
    const disabled = backend.disabledWatchers
    const state = unwatched.length + disabled.length > 0 ? 'partial' : watches > 0 ? 'watching' : 'idle'
    return { ...status, board: await boardStatus(backend), watcher: { state, watches, disabled, unwatched }, index }
  } catch (error) {
    return { ...status, lastError: { at: new Date().toISOString(), message: describe(error) }, board: null, watcher: null, index: null }
  }
}
