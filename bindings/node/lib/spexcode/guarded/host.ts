/** What a guarded adapter needs of a backend. The names are the backend's own. */
import type { BoardData, Review, Scope } from '../../types/generated.js'
import type { CacheHost } from '../host.js'

export type Consistency = 'fresh' | 'stale-ok'

/** How often each store of issues has been written. */
export interface IssueSource {
  forge: number
  local: number
}

/** The backend's own `graphCache`. */
export interface OwnCache {
  getBoard(): Promise<BoardData>
  getBoardForSessionRefresh(): Promise<BoardData>
  patrolBoard(): Promise<BoardData>
  readBoard(consistency?: Consistency): Promise<object>
  getBoardJson(consistency?: Consistency): Promise<object>
  invalidateBoard(scope?: Scope, sessionIds?: readonly string[]): void
  getBoardForIssueSource?(least: IssueSource): Promise<BoardData>
  getBoardForForgeRevision?(least: number): Promise<BoardData>
  boardIdentity?(board: BoardData): BoardIdentity
}

export interface BoardIdentity {
  json: string
  /** Whether the tag stands for this board alone. */
  ok: boolean
  tag: string
}

export interface GuardedHost extends CacheHost {
  readReviewSnapshot(): Record<string, unknown>
}

/** Imports as one of the backend's own modules would. */
export type Load = (specifier: string) => Promise<Record<string, unknown>>

const ALWAYS = {
  '@spexcode/spec-core': ['repoRoot', 'requireGitWorkspace', 'publishReviewSnapshot', 'readReviewSnapshot'],
  './sessions.js': ['listSessions'],
  '@spexcode/spec-forge/drivers': ['resolveForgeHost'],
  '@spexcode/spec-forge/resident': ['residentForgeState', 'residentForgeRevision'],
}

export async function loadHost(own: OwnCache, hasEvals: boolean, load: Load): Promise<GuardedHost> {
  const wanted = {
    ...ALWAYS,
    ...(own.getBoardForIssueSource && { './localIssues.js': ['localIssueRevision'] }),
    // The backend's stream drives its eval summaries, so they stay its own.
    ...(hasEvals && { '@spexcode/spec-eval/sessioneval': ['sessionEvalProjections'] }),
  }
  const functions: Record<string, unknown> = {}
  for (const [specifier, names] of Object.entries(wanted)) {
    const module = await load(specifier)
    for (const name of names) {
      if (typeof module[name] !== 'function') throw new Error(`${specifier} does not export ${name}`)
      functions[name] = module[name]
    }
  }
  return functions as unknown as GuardedHost
}

/** The members of a board and of its review, as JSON has them, without the counters of writes. */
export function comparable<T>(board: BoardData, review: Review | Record<string, unknown>): T {
  const { forgeRevision: _forge, issueSource: _source, ...rows } = review as Record<string, unknown>
  return JSON.parse(JSON.stringify({ evalNodes: [], ...board, ...rows }))
}
