/** What the adapter needs of a SpexCode backend. The names are the backend's own. */
import type { EvalSummary, Forge, HostRow, Reading, Review } from '../types/generated.js'

/** What it takes to build the board. */
export interface CacheHost {
  repoRoot(): string
  requireGitWorkspace(root: string): void
  publishReviewSnapshot(review: Review): void
  /** Only a backend that names the ids of changed sessions takes them here. */
  listSessions(includeArchived?: false, ids?: string[]): Promise<HostRow[]>
  resolveForgeHost(): string
  residentForgeState(): Pick<Forge, 'issues' | 'prs'>
  residentForgeRevision(): number
  /** In SpexCode 0.7: how many issues this process has written. */
  localIssueRevision?(): number
  /** With it, the backend computes the eval summaries itself. */
  sessionEvalProjections?(rows: HostRow[]): Map<string, EvalSummary>
}

export interface Host extends CacheHost {
  readToken(query: string, name: string): string
  hotSignature(): Promise<string>
  warmSignature(): Promise<string>
  SessionEvalUnavailableError: new (message: string) => Error
}

export interface SessionRecord {
  governed: boolean
  worktreePath: string
  branch: string | null
  node: string | null
  proposal: string | null
  note: string | null
}

/** What a session's review and export need besides. */
export interface SessionHost {
  mainBranch(): string
  readAliasedRawRecord(id: string): object | null
  fromRaw(raw: object): SessionRecord
  reviewIdentity(id: string): { label: string } | null
  reviewPayload(id: string): Promise<object | null>
  relationClaimsPath(claim: string, path: string): boolean
  readBlobByHash(hash: string): { ok: true; bytes: Buffer; mime: string } | { ok: false }
  nodeScore(hasEvalFile: boolean, newest: Pick<Reading, 'fresh' | 'verdict'>[], affectedScenarios: number): string | null
}

/** What the adapter reads of an item of the list of evals. */
export interface EvalItem {
  filterKind: string
  node: string
  scenario: string
  ts?: unknown
}

export interface FilterModel {
  shown: object[]
}

/** What the lists of issues and evals need besides. */
export interface ListHost {
  ISSUE_QUERY_DEFAULT: string
  EVAL_QUERY_DEFAULT: string
  tokenFilterState(query: string, domain: 'issue' | 'eval'): object
  issueFilterModel(items: object[], filter: object, context: { sessions: readonly object[] }): FilterModel
  evalFilterModel(items: object[], filter: object, context: { sessions: readonly object[] }): FilterModel
  trunkEvalReviewItems(nodes: Review['evalNodes']): EvalItem[]
  paginateReview(items: object[], shown: object[], model: FilterModel, page: string | undefined, hashed: unknown): { page: number }
  issuesEnabled(): boolean
  issueStores(): object[]
}

/** Where each is found, as the backend's own modules would import it. */
export const HOST_MODULES: Record<string, (keyof Host | keyof SessionHost)[]> = {
  '@spexcode/spec-core': ['repoRoot', 'requireGitWorkspace', 'publishReviewSnapshot', 'mainBranch', 'readAliasedRawRecord', 'relationClaimsPath'],
  '@spexcode/spec-core/review': ['readToken'],
  './sessions.js': ['listSessions', 'hotSignature', 'warmSignature', 'fromRaw', 'reviewIdentity', 'reviewPayload'],
  '@spexcode/spec-eval/sessioneval': ['SessionEvalUnavailableError', 'nodeScore'],
  '@spexcode/spec-forge/drivers': ['resolveForgeHost'],
  '@spexcode/spec-forge/resident': ['residentForgeState', 'residentForgeRevision'],
  '@spexcode/spec-eval/evaltab': ['readBlobByHash'],
}

/** Only a server loads these. `reviews` imports `graphCache`, which therefore cannot import it. */
export const LIST_MODULES: Record<string, (keyof ListHost)[]> = {
  '@spexcode/spec-core/review': ['ISSUE_QUERY_DEFAULT', 'EVAL_QUERY_DEFAULT', 'tokenFilterState', 'issueFilterModel', 'evalFilterModel'],
  './reviews.js': ['trunkEvalReviewItems', 'paginateReview'],
  './localIssues.js': ['issuesEnabled'],
  './issues.js': ['issueStores'],
}
