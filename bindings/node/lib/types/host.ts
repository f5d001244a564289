/** What a host gives to a cache, and what it is told besides boards. */
import type { EvalCounts, EvalSummary, Liveness } from './board.js'
import type { Label } from './review.js'

export interface Abortable {
  /** Ends this caller's wait with the signal's reason. Work that others share goes on. */
  signal?: AbortSignal
}

export interface ReadOptions extends Abortable {
  /** `fresh` by default. */
  consistency?: 'fresh' | 'stale-ok' | 'verified'
  /** Waits for a board that was made with at least this revision of the forge slice. */
  forgeRevision?: number
  /** Replaces the cache's own `timeoutMs`. `Infinity` is no limit. */
  timeoutMs?: number
}

/** Durations are in milliseconds, and `Infinity` is no limit. */
export interface CacheOptions {
  /** Whether to notice changes without being told. On by default. */
  watch?: boolean
  /** The most folders to watch. Past that, a fresh read checks the disk. */
  maxWatches?: number
  /** Whether to keep permanent facts in an index, so that a restart is quick. On by default. */
  index?: boolean
  /** The index file. By default it is in the user's cache folder. */
  indexPath?: string | URL
  /** Use the index, and never write it. */
  readOnly?: boolean
  /** The most threads that one build keeps busy. */
  threads?: number
  /** SpexCode's home folder. By default `SPEXCODE_HOME`, or else `~/.spexcode`. */
  home?: string | URL
  /** The folder of local issues. */
  issuesDir?: string | URL
  /** Tell the provider which sessions' eval summaries a change has aged. */
  trackSummaries?: boolean
  /** Log a `cache-commit` row for each publication. */
  debug?: boolean
  /** A build or splice that takes longer is logged. */
  budgetMs?: number
  /** How long a read waits unless it says otherwise. */
  timeoutMs?: number
  /** When the watchdog cancels a refresh. */
  buildTimeoutMs?: number
  /** The pause after a failed refresh. */
  retryBackoffMs?: number
  /** How often everything is compared with the disk while the cache is in use. Never with 0. */
  patrolMs?: number
  /** Receives log records. There is no log by default. */
  log?: (record: LogRecord) => unknown
  /** Is asked for host inputs whenever sessions are listed. If it throws, the refresh fails. */
  provider?: (request: ProviderRequest) => HostInputs | string | void | Promise<HostInputs | string | void>
  /** Is asked for a session's eval summary, while there is a subscriber and whenever it can have changed. */
  summariser?: (request: SummaryRequest) => SummaryAnswer | Promise<SummaryAnswer>
}

export interface LogRecord {
  kind: 'budget' | 'failure' | 'watchdog' | 'cache-commit' | 'patrol-repair' | 'watch' | 'index'
  message: string
}

interface HostRequest {
  /** Whether nobody waits for the answer any longer. */
  readonly cancelled: boolean
}

export interface ProviderRequest extends HostRequest {
  agedSessions: string[]
}

export interface SummaryRequest extends HostRequest {
  id: string
  path: string
  generation: number
}

export interface SummaryAnswer {
  revision: string
  value: EvalCounts
}

/** A member that is left out keeps its value, and a null one goes back to its default. */
export interface HostInputs {
  probes?: Record<string, Probe | null> | null
  /** Replaces the rows that the records would give. Other members pass through to the board. */
  rows?: readonly (HostRow | (HostRow & Record<string, unknown>))[] | null
  evalSummaries?: Record<string, EvalSummary | null> | null
  forge?: Forge | null
}

export interface HostRow {
  id: string
  path: string
}

export interface Probe {
  liveness?: Liveness
  activity?: string | null
  window?: boolean
  stale?: boolean
  resident?: { healthy?: boolean; loaded?: boolean; error?: string } | null
  headless?: boolean
}

export interface Forge {
  host?: string
  revision?: number
  issues?: readonly ForgeIssue[]
  prs?: readonly { number: number; headRefName?: string; closesIssues?: readonly number[] }[]
}

export interface ForgeIssue {
  number: number
  title?: string
  body?: string
  state?: string
  url?: string
  author?: string
  createdAt?: string
  labels?: readonly Label[]
  comments?: readonly { author?: string; createdAt?: string; body?: string }[]
}
