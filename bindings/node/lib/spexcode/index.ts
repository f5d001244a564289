/** Takes the place of a SpexCode backend's graph cache, board assembly and change stream. */
import type { BoardData, Scope } from '../types/generated.js'
import type { ReadOptions } from '../types/host.js'
import type { ListHost, SessionHost, Host } from './host.js'
import { ownVersion } from './installation.js'
import { warn } from './log.js'
import { redirectTo } from './redirection.js'
import { type Middleware, type RouteContext, Routes } from './routes.js'
import { BackendCache, type BoardRead, boardRead } from './backend-cache.js'
import { STATUS_PATH } from './status.js'

export type { BoardRead, ListHost, SessionHost, Host, Middleware, RouteContext }
export { SUPPORTED_VERSIONS } from './installation.js'
export { hostOf } from './replaced-modules.js'

type Consistency = 'fresh' | 'stale-ok'

export interface GraphCache {
  getBoard(): Promise<BoardData>
  getBoardJson(consistency?: Consistency): Promise<BoardRead>
  readBoard(consistency?: Consistency): Promise<BoardRead>
  getBoardForForgeRevision(least: number): Promise<BoardData>
  getBoardForSessionRefresh(): Promise<BoardData>
  patrolBoard(): Promise<BoardData>
  invalidateBoard(scope?: Scope): void
  waitForPublishedRevision(least: number, fence: { revision(): number; invalidate(): void; wait(): Promise<unknown> }): Promise<void>
}

export interface GraphSnapshot {
  buildBoard(): Promise<BoardData>
  spliceSessions(): Promise<BoardData>
}

export interface GraphStream {
  boardStream(context: RouteContext): Promise<Response>
  ensureBoardFileWatchers(): Promise<void>
  closeBoardFileWatchers(): void
  notifyBoardChanged(scope?: Scope): void
  flushDeferredWorktreeRegistryChange(): void
}

/** Each of the first three gives the exports of the backend's module of that name. */
export interface Adapter {
  graphCache(): GraphCache
  graphSnapshot(): GraphSnapshot
  /** A backend that has loaded this is a server, and its cache watches the disk. Without `listHost`, it pages the issues and evals itself. */
  graphStream(listHost?: ListHost): GraphStream
  /** Wraps the ETag middleware: it answers `/api/graph` and the project's lists of issues and evals. */
  aheadOfRoute(hashing: Middleware): Middleware
  /** Wraps the middleware of all API routes: it answers those whose own functions cannot wait for a board. */
  aheadOfApi(allowing: Middleware): Middleware
  close(): Promise<void>
}

/** Without `sessionHost`, the backend reviews a session and exports its evals itself. */
export function createAdapter(host: Host, sessionHost?: SessionHost): Adapter {
  const backend = new BackendCache(host)
  const routes = new Routes(host, sessionHost, backend)
  const data = async (options?: ReadOptions): Promise<BoardData> => (await backend.readWithReview(options)).data
  const verified = (): Promise<BoardData> => data({ consistency: 'verified' })

  async function readBoard(consistency: Consistency = 'fresh'): Promise<BoardRead> {
    return boardRead(await (consistency === 'fresh' ? backend.readWithReview() : backend.readAndFollowUp({ consistency })))
  }

  return {
    graphCache: () => ({
      getBoard: () => data(),
      getBoardJson: readBoard,
      readBoard,
      getBoardForForgeRevision: (forgeRevision) => data({ forgeRevision }),
      getBoardForSessionRefresh: () => data(),
      patrolBoard: verified,
      invalidateBoard: (scope = 'full') => backend.invalidate(scope),
      async waitForPublishedRevision(least, fence) {
        for (; fence.revision() < least; await fence.wait()) fence.invalidate()
      },
    }),
    graphSnapshot: () => ({ buildBoard: verified, spliceSessions: verified }),
    graphStream(listHost) {
      backend.isServer = true
      if (listHost) routes.answerLists(listHost)
      redirectTo(routes.calls)
      warn(`boardcache ${ownVersion()} serves the board; its status is at ${STATUS_PATH}`)
      return {
        boardStream: async (context) => routes.stream(context),
        // The cache watches whatever it reads, from before it reads it.
        ensureBoardFileWatchers: async () => {},
        // Requests that are still being drained need the cache, so it closes when the process ends.
        closeBoardFileWatchers: () => routes.streamClients.disconnectAll(),
        notifyBoardChanged: (scope = 'full') => backend.invalidate(scope),
        // A worktree that no record names is not read, so there is never an event to hold back.
        flushDeferredWorktreeRegistryChange: () => {},
      }
    },
    aheadOfRoute: (hashing) => routes.aheadOf(hashing),
    aheadOfApi: (allowing) => routes.aheadOfApi(allowing),
    close: () => backend.close(),
  }
}
