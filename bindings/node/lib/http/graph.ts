import type { Board } from '../board.js'
import type { Cache } from '../cache.js'
import { type Incoming, type Outgoing, matchesEtag } from './exchange.js'
import { JSON_TYPE } from './responses.js'

/** A refresh usually ends sooner than a client could ask again, so a stale board is the second choice. */
async function bestBoard(cache: Cache, patienceMs: number): Promise<Board> {
  const held = await cache.getBoard('stale-ok')
  if (!held.refreshing || patienceMs === 0) return held
  // Reading again gives the mark that is true now, which after a failure is no longer "refreshing".
  return cache.getBoard({ timeoutMs: patienceMs }).catch(() => cache.getBoard('stale-ok'))
}

export async function sendGraph(cache: Cache, request: Incoming, response: Outgoing, patienceMs: number): Promise<void> {
  const board = await bestBoard(cache, patienceMs)
  const { etag } = board
  const mark = { 'x-spexcode-graph': board.fresh ? 'fresh' : board.refreshing ? 'stale, refreshing' : 'stale' }
  if (etag && matchesEtag(request, etag)) {
    // The backend of SpexCode 0.6 leaves the mark out here.
    return void response.writeHead(304, { etag, ...(board.spexcode !== '0.6' && mark) }).end()
  }
  response.writeHead(200, {
    'content-type': JSON_TYPE,
    'content-length': board.bytes.length,
    ...(etag && { etag }),
    ...mark,
  })
  response.end(request.method === 'HEAD' ? undefined : board.bytes)
}
