// A user's program, which only has to compile under the strictest settings.
import { type BoardData, type BoardNode, Cache, type Issue, type Session, createFetchHandler, createHandler } from 'boardcache'
import { applyFrame, followBoard } from 'boardcache/client'

export async function use(request: Request, signal?: AbortSignal, timeoutMs?: number, rev?: string): Promise<Response> {
  const cache = new Cache('.', { timeoutMs, indexPath: process.env.INDEX, provider: undefined })
  const board = await cache.getBoard({ timeoutMs, signal })
  const node: BoardNode | undefined = board.data.nodes[0]
  const sessions: readonly Session[] = board.data.sessions
  const issues: readonly Issue[] = (await board.review({ signal })).issues
  console.log(node?.id, sessions.length, issues.length, await cache.boardAt({ rev }), await cache.check({ base: rev, rev }))

  let mirror: BoardData | undefined
  for await (const frame of cache.subscribeDeltas({ from: request.headers.get('last-event-id') })) mirror = applyFrame(mirror, frame)
  cache.subscribeDeltas({ from: rev, signal }).close()
  for await (const next of followBoard('/api/graph/stream', { signal })) console.log(next.nodes.length)

  for await (const notice of cache.subscribeNotices({ review: true, signal })) console.log(notice.error?.code, notice.review, board.node('cart')?.title)

  // @ts-expect-error Boards share their lists.
  node?.overlays.pop()
  createHandler(cache, { allowOrigin: process.env.ORIGIN })
  return rev ? new Response(board.bytes) : createFetchHandler(cache)(request)
}
