/** The board's JSON. Parsed values are frozen, since boards share the parts that did not change. */

/** `T` as it is handed out: read-only at every depth. */
export type Frozen<T> = T extends object ? { readonly [Key in keyof T]: Frozen<T[Key]> } : T

export type BoardData = Frozen<{
  nodes: BoardNode[]
  sessions: Session[]
  identity: { title: string; icon: string }
  /** `<open>:<threads>:<replies>:<latest>`, over all issue threads. */
  issuesStamp: string
}>

export type BoardNode = SpecNode | GhostNode

interface NodeFields {
  id: string
  parent: string | null
  /** The `spec.md`, relative to the project's root. */
  path: string
  title: string
  desc: string
  status: 'pending' | 'active' | 'merged' | 'drift'
  /** The `status` that the file itself states. */
  fmStatus: string | null
  version: number
  session: string | null
  code: string[]
  related: string[]
  drift: number
  driftFiles: DriftFile[]
  overlays: Overlay[]
  reviewSummary?: ReviewSummary
}

export interface SpecNode extends NodeFields {
  ghost?: undefined
  hue: number | null
  reason: string
  lastEdited: string | null
  codeEntries: Relation[]
  codeScoped: Relation[]
  relatedEntries: Relation[]
  relatedScoped: Relation[]
  relatedDriftFiles: DriftFile[]
  relationProblems: string[]
}

/** A node that so far exists only in a session's worktree. */
export interface GhostNode extends NodeFields {
  ghost: true
  body: ''
}

export interface Relation {
  path: string
  selectors: string[]
}

export interface DriftFile {
  file: string
  behind: number
}

export interface ReviewSummary {
  evals?: { total: number; pass: number; fail: number; stalePass: number; staleFail: number; empty: number }
  issues?: { open: number; closed: number; openIds: string[] }
}

interface Change {
  op: 'added' | 'edited' | 'moved' | 'deleted'
  committed: boolean
  dirty: boolean
}

/** A session's pending change, as the node sees it. */
export interface Overlay extends Change {
  source: string
  branch?: string | null
  label: string
  seed: string
  toParent: string | null
}

/** A session's pending change to one `spec.md`. */
export interface Op extends Change {
  nodeId: string
  path: string
  fromPath?: string
  toPath?: string
}

export type Liveness = 'online' | 'starting' | 'offline' | 'unknown'

export type Lifecycle = 'active' | 'idle' | 'awaiting' | 'parked' | 'error' | 'asking' | 'queued'

/** A session's row. One that the host handed in has the host's members, plus `source`, `ops` and `evalSummary`. */
export interface Session {
  id: string
  path: string
  source: string
  node: string | null
  branch: string | null
  parent: string | null
  launcher: string | null
  note: string | null
  raw: { name: string | null; title: string | null }
  harness: string
  lifecycle: Lifecycle
  proposal: 'merge' | 'nothing' | 'close' | null
  merges: number
  created: number
  sortKey: number | null
  zcodeChildSessionIds?: string[]
  files: string[]
  web: { url: string; key: string }[]
  prompt: null
  promptPreview: string | null
  archived: boolean
  archiveHazard: string | null
  label: string
  title: string
  status:
    | Exclude<Lifecycle, 'active' | 'awaiting'>
    | Exclude<Liveness, 'online'>
    | ('working' | 'review' | 'close-pending' | 'done' | 'retired' | 'corrupt')
  capabilities: { headless: boolean }
  liveness: Liveness
  activity: string | null
  ops: Op[]
  evalSummary: EvalSummary
}

export interface EvalCounts {
  measured: number
  total: number
  pass: number
  fail: number
  review: number
  blind: number
  unknown: number
}

export interface EvalSummary {
  epoch: string
  generation: number
  phase: 'loading' | 'updating' | 'ready' | 'error'
  revision?: string
  value?: EvalCounts
  lastKnown?: { generation: number; revision: string; value: EvalCounts }
}

/** The data of a `graph-full` event. */
export type FullData = Frozen<{ to: string; graph: BoardData }>

/** The data of a `graph-delta` event: delete, then set. */
export type DeltaData = Frozen<{
  from: string
  to: string
  set: {
    [key: `node:${string}`]: BoardNode | undefined
    [key: `sess:${string}`]: Session | undefined
    'nodes#order'?: string[]
    'sess#order'?: string[]
    meta?: Omit<BoardData, 'nodes' | 'sessions'>
  }
  del: string[]
}>

/** Something in the project that cost an entry of the board, or that a person should look at. */
export interface Diagnostic {
  path: string
  line: number | null
  cause: string
  remedy: string
}
