// Generated from core by tools/generate_types.py. Do not edit.

/** `T` as it is handed out: read-only at every depth. */
export type Frozen<T> = T extends object ? { readonly [Key in keyof T]: Frozen<T[Key]> } : T

/** A commit with a `Spec-OK` trailer that names the node. */
export interface Acknowledgement {
  /** The commit with the trailer. */
  commit: CommitInfo
  /** Whether it changes no file, and so excuses all its ancestors. Any other excuses only itself. */
  checkpoint: boolean
  /** The changes that would count as drift without it. */
  excused: FileDrift[]
}

/** A scenario that a session's work affects. */
export interface AffectedScenario {
  /** Its name, by which readings refer to it. */
  name: string
  /** What should happen. */
  expected: string
  /** How it is affected. */
  impact: ImpactKind[]
  /** The files, or `file#selector`s, whose change makes its results stale. By default it is the node's `code`. */
  code?: string[]
  /** Words that group it with others. It is left out if there are none. */
  tags?: string[]
  /** The automated test that performs it. */
  test?: ScenarioTest
}

/** The state of a project: its spec nodes, and the sessions that work on them. */
export type BoardData = Frozen<{
  /** The nodes, each parent before its children, and then the ghosts. */
  nodes: readonly BoardNode[]
  /** The sessions, in the order in which a dashboard lists them. */
  sessions: readonly Session[]
  /** How the project presents itself. */
  identity: Identity
  /** Changes when the issues do. It is `OPEN:ALL:REPLIES:LATEST`: three counts, and the time of the last activity. */
  issuesStamp: string
}>

/** The members of a board that are neither nodes nor sessions. A patch replaces them together. */
export interface BoardMeta {
  /** How the project presents itself. */
  identity: Identity
  /** Changes when the issues do. It is `OPEN:ALL:REPLIES:LATEST`: three counts, and the time of the last activity. */
  issuesStamp: string
}

/** A node of the board: one that the project has, or one that a session is adding. */
export type BoardNode = SpecNode | GhostNode

/** What the program that runs an agent is like. */
export interface Capabilities {
  /** Whether it runs with no terminal that a person could type into. */
  headless: boolean
}

/** One kind of reason why a node is affected. */
export interface Cause {
  /** The kind. */
  kind: CauseKind
  /** The changed files. */
  paths: string[]
  /** The scenarios that are affected in this way. */
  scenarios: string[]
  /** The changes to the declarations that selectors name. */
  selectorHits: SelectorHit[]
}

/**
 * Why a node is affected.
 *
 * - `spec`: Its `spec.md` has changed.
 * - `eval`: Its `eval.md` has changed.
 * - `code`: A file that it or a scenario lists under `code` has changed.
 * - `related`: A file that it or a scenario lists under `related` has changed.
 * - `contract`: A scenario's description or expectation has changed.
 * - `measurement`: The session has a reading of one of its scenarios.
 */
export type CauseKind = 'spec' | 'eval' | 'code' | 'related' | 'contract' | 'measurement'

/** The parts of a board that a patch replaces. A node or session is under a prefix and its id. */
export interface ChangedUnits {
  /** The board's other members, if any of them has changed. */
  meta?: BoardMeta
  /** The ids of all the nodes, if that list has changed. */
  'nodes#order'?: readonly string[]
  /** The ids of all the sessions, if that list has changed. */
  'sess#order'?: readonly string[]
  [key: `node:${string}`]: BoardNode | undefined
  [key: `sess:${string}`]: Session | undefined
}

/** The result of comparing a revision with its base. */
export interface CheckReport {
  /** The commit that it was compared with. It is null if there is none, as for a first commit. */
  base: string | null
  /** The commit that was checked. It is null for the staged changes, and if a transaction adds no commit. */
  rev: string | null
  /** Whether no finding fails the check. */
  passed: boolean
  /** What the change adds. Errors come first. */
  findings: Finding[]
  /** Why there is nothing to check, if the project has no nodes. */
  note?: string
}

/** The change to check. By default, it is all that HEAD has and the main branch does not. */
export interface CheckRequest {
  /**
   * Compare with the commit where the change left this one. By default it is HEAD for the staged changes, and the
   * main branch for a commit.
   */
  base?: string | null | undefined
  /** What fails the check besides errors: `warn` for every finding, or else kinds and rules. */
  failOn?: readonly string[] | undefined
  /** With `staged`, the commit's message, so that its `Spec-OK` trailers count. */
  message?: string | null | undefined
  /** The input of git's `reference-transaction` hook. Each commit that it adds is compared with its own parents. */
  refTransaction?: string | null | undefined
  /** A name that git knows a commit by, such as `main~3`. */
  rev?: string | null | undefined
  /** Git's index, as if it were committed now. */
  staged?: boolean | undefined
}

/** The children of an issue, counted. */
export interface ChildCounts {
  /** How many are open. */
  open: number
  /** How many are not. */
  closed: number
}

/** A commit that changed what a scenario measures. */
export interface CommitHit {
  /** Its full id. */
  id: string
  /** The first paragraph of its message. */
  subject: string
  /** Its author's date. */
  date: string
  /** The session that its `Session:` trailer names. */
  session: string | null
  /** Whether it stands for the staged changes. Git has no commit with its id then. */
  staged: boolean
  /** The selectors whose code it changed. There are none if the whole file counts. */
  selectors: string[]
}

/** A commit, as an explanation names it. */
export interface CommitInfo {
  /** Its full id. */
  id: string
  /** The first paragraph of its message. */
  subject: string
  /** Its author's date. */
  date: string
  /** The session that its `Session:` trailer names. */
  session: string | null
  /** Whether it stands for the staged changes. Git has no commit with its id then. */
  staged: boolean
}

/**
 * How current a board has to be.
 *
 * - `fresh`: With watching on, every write that finished before the call is in the answer. With it off,
 *   everything that `invalidate` has announced is.
 * - `stale-ok`: The last board that was built, at once, with a flag that says whether it is current. It waits
 *   only if there is none yet.
 * - `verified`: Compares everything that the board was read from with the disk first, whatever was announced.
 */
export type Consistency = 'fresh' | 'stale-ok' | 'verified'

/** How a project names its checkout and its branches. */
export interface Convention {
  /** The setting `main`, or empty. */
  main: string
  /** The branch that sessions merge into. */
  mainBranch: string
  /** What the branches of sessions start with. It is null if the setting is not text. */
  branchPrefix: string | null
}

/** The remarks on a scenario that has been renamed or removed. */
export interface DanglingThread {
  /** The name that the scenario had. */
  scenario: string
  /** The id of the issue that holds the remarks. */
  threadId: string
  /** That issue. */
  thread: Issue
  /** Its remarks. */
  remarks: Remark[]
}

/** The data of a `graph-delta` event: a patch, which leads from one board to the next. */
export type DeltaData = Frozen<{
  /** The tag of the board that it applies to. */
  from: string
  /** The tag of the board that it leads to. */
  to: string
  /** The parts of the board that are new or have changed. */
  set: ChangedUnits
  /** The keys of the parts that are gone: `node:ID` or `sess:ID`. */
  del: string[]
}>

/** A scenario that has a file in its code. */
export interface DependentScenario {
  /** Its node's id. */
  node: string
  /** Its name. */
  scenario: string
  /** As for a node. */
  selectors: string[]
  /** Whether it lists no code of its own, and so has its node's. */
  inherited: boolean
}

/** A problem with a file of the project. The board is still built, though the entry for that file may be missing. */
export interface Diagnostic {
  /** The absolute path of the file or folder. */
  path: string
  /** The line, counted from 1, where it is known. */
  line: number | null
  /** What kind of problem it is, for programs. */
  code: DiagnosticCode
  /** What is wrong. */
  cause: string
  /** What to do about it. */
  remedy: string
}

/**
 * What kind of problem a diagnostic is about. Its wording may change between releases, and its code does not.
 *
 * - `artifact-malformed`: A session's `files.json`, `web.json` or `widgets.json` does not hold what it should.
 * - `blob-unreadable`: A past version of a file is missing from the repository, damaged or too large.
 * - `comment-in-value`: A `#` comment after a scenario's name or path is read as part of it.
 * - `config-not-moved`: A config file is still at the root, where SpexCode 0.7 looks only if `.spec` has none.
 * - `file-unreadable`: A file cannot be read, is past its size limit, or is not a regular file.
 * - `filter-not-run`: Git would pass a spec through a filter, so it may show as edited when it is not.
 * - `folder-too-deep`: Folders under `.spec` are nested past the limit.
 * - `folder-unreadable`: A folder under `.spec` cannot be listed.
 * - `header-misplaced`: There is something before the `---` that opens a header.
 * - `header-unclosed`: A header has no closing `---`.
 * - `history-shallow`: The clone is shallow, so versions and drift count only the commits that it has.
 * - `issue-too-deep`: Issues are nested past the limit.
 * - `key-case`: A header's key is not in lower case, and is not read.
 * - `line-ends-cr`: A file's lines end in a lone CR.
 * - `link-broken`: A symbolic link leads to nothing.
 * - `link-outside-project`: A symbolic link leads out of the project, and is not followed.
 * - `main-branch-missing`: The main branch does not exist.
 * - `merge-conflict`: A file holds the markers of a merge conflict.
 * - `more-diagnostics`: A file has more problems than are listed.
 * - `node-id-duplicate`: Two nodes have the same id.
 * - `node-ids-quoted`: An issue lists its nodes in quotes or brackets.
 * - `reading-malformed`: A line of `evals.ndjson` is not a usable record.
 * - `record-malformed`: A session's record is not usable.
 * - `record-not-migrated`: A session has only a record of SpexCode 0.6, in a project of 0.7.
 * - `record-not-in-database`: A session has a record, and no row in the session database.
 * - `reply-marker-indented`: There are spaces around the marker of an issue's reply.
 * - `scenario-duplicate`: Two scenarios of a node have the same name.
 * - `scenario-indent`: A line of `eval.md` is indented so that it is not read as meant.
 * - `scenario-unnamed`: A scenario has no name.
 * - `scenarios-misplaced`: `scenarios:` is not at the start of a line in the header.
 * - `selector-ambiguous`: A selector's name is declared more than once in its file.
 * - `selector-dead`: A selector's name is not declared in its file.
 * - `session-database-unusable`: The session database is missing, has not been set up, or cannot be read.
 * - `source-syntax`: A file that is listed with a selector has a syntax error, or syntax that is too new.
 * - `source-too-complex`: A file that is listed with a selector is nested past the limit.
 * - `source-unreadable`: A file that is listed with a selector is missing, cannot be read, or is in no known
 *   language.
 * - `value-unknown`: A status, proposal or hue has a value that boardcache does not know.
 * - `watch-refused`: A folder cannot be watched for changes. The board is still right, but reads are slower and
 *   frames come later.
 * - `worktree-unreadable`: A session's worktree is not a git worktree, or is damaged.
 * - `worktree-unrelated`: A session's worktree shares no commit with the main branch.
 */
export type DiagnosticCode =
  | 'artifact-malformed'
  | 'blob-unreadable'
  | 'comment-in-value'
  | 'config-not-moved'
  | 'file-unreadable'
  | 'filter-not-run'
  | 'folder-too-deep'
  | 'folder-unreadable'
  | 'header-misplaced'
  | 'header-unclosed'
  | 'history-shallow'
  | 'issue-too-deep'
  | 'key-case'
  | 'line-ends-cr'
  | 'link-broken'
  | 'link-outside-project'
  | 'main-branch-missing'
  | 'merge-conflict'
  | 'more-diagnostics'
  | 'node-id-duplicate'
  | 'node-ids-quoted'
  | 'reading-malformed'
  | 'record-malformed'
  | 'record-not-migrated'
  | 'record-not-in-database'
  | 'reply-marker-indented'
  | 'scenario-duplicate'
  | 'scenario-indent'
  | 'scenario-unnamed'
  | 'scenarios-misplaced'
  | 'selector-ambiguous'
  | 'selector-dead'
  | 'session-database-unusable'
  | 'source-syntax'
  | 'source-too-complex'
  | 'source-unreadable'
  | 'value-unknown'
  | 'watch-refused'
  | 'worktree-unreadable'
  | 'worktree-unrelated'

/** A file that has changed since a spec was written, or since a scenario was measured. */
export interface DriftFile {
  /** The path, relative to the project's root. */
  file: string
  /** How many commits have changed it since. */
  behind: number
}

/**
 * What kind of failure an error is.
 *
 * - `INVALID_ARGUMENT`: The caller passed a value that cannot be used.
 * - `NOT_A_REPOSITORY`: The folder is not inside a git work tree.
 * - `CONFIG`: A config file, or the project's layout, has to be fixed.
 * - `REPOSITORY`: The repository is damaged, incomplete, or of a kind that cannot be read.
 * - `IO`: The operating system reported an error, or a folder that the board needs cannot be listed.
 * - `HOST`: The host's provider callback failed.
 * - `TIMEOUT`: The read's own timeout passed. The refresh goes on.
 * - `WATCHDOG`: A refresh took longer than the build timeout, and was cancelled.
 * - `CANCELLED`: The caller cancelled the call.
 * - `CLOSED`: The cache or subscription is closed.
 * - `FORKED`: The cache was opened by another process, before a `fork`.
 * - `INDEX`: The index cannot be written or repaired. Reads never fail with this.
 * - `INTERNAL`: A bug in boardcache.
 */
export type ErrorCode =
  | 'INVALID_ARGUMENT'
  | 'NOT_A_REPOSITORY'
  | 'CONFIG'
  | 'REPOSITORY'
  | 'IO'
  | 'HOST'
  | 'TIMEOUT'
  | 'WATCHDOG'
  | 'CANCELLED'
  | 'CLOSED'
  | 'FORKED'
  | 'INDEX'
  | 'INTERNAL'

/** The scenarios that a session's work affects, as SpexCode counts them. */
export interface EvalCounts {
  /** Those that have a result. */
  measured: number
  /** All of them. */
  total: number
  /** Those whose result is a pass that is not stale. */
  pass: number
  /** Those whose result is a failure that is not stale. */
  fail: number
  /** The others that have a result. */
  review: number
  /** Those that have no result. */
  blind: number
  /** How many changed user interface files belong to nodes that have no scenarios. */
  unknown: number
}

/** Names one state of a session's evals. */
export interface EvalRevision {
  /** The `epoch` of the row's summary. */
  epoch: string
  /** The `generation` of the row's summary. It may be ahead of the last board's. */
  generation: number
  /** The `revision` of the row's summary. It changes whenever the summary or the model does. */
  content: string
}

/**
 * How the scenarios that a session's work affects stand. boardcache computes it, unless the host supplies its
 * own.
 */
export interface EvalSummary {
  /** Names the cache or host that counts the generations. Generations of different epochs cannot be compared. */
  epoch: string
  /** Goes up whenever something that the summary depends on changes. */
  generation: number
  /** Whether there is a current value. */
  phase: SummaryPhase
  /** When it is not ready, the last summary that was. */
  lastKnown?: KnownSummary
  /** When it is ready, a name for what the value was computed from. */
  revision?: string
  /** When it is ready, the counts. */
  value?: EvalCounts
}

/** All that has been recorded about one node's scenarios. */
export interface EvalTimeline {
  /** The id that was asked for. */
  node: string
  /** Whether there is an `eval.md` for that id. If not, the lists are empty. */
  hasEvalFile: boolean
  /** The scenarios that it declares, in that order. */
  scenarios: Scenario[]
  /** Every reading that is not retracted, newest first. */
  readings: Reading[]
  /** The lines that withdraw a reading, newest first. */
  retractions: Retraction[]
  /** The remarks on scenarios that are not declared and have no reading. The oldest thread comes first. */
  dangling: DanglingThread[]
}

/** A file that shows what happened when a scenario was measured. */
export interface EvidenceFile {
  /** The hash of its content, which is its name in the evidence folder. */
  hash: string
  /** Whether it is on this machine. It is never `none`. */
  state: EvidenceState
  /** Such as `image` or `video`. */
  kind?: string
}

/**
 * Whether an evidence file is on this machine. Git does not carry these files.
 *
 * - `present`: It is here.
 * - `miss`: It is not here.
 * - `none`: The reading names no file.
 */
export type EvidenceState = 'present' | 'miss' | 'none'

/** The state of one kind of stored facts. */
export interface FeatureStatus {
  /** `commits`, `facts`, `syntax` or `disk`. */
  name: string
  /** Whether the index holds these facts completely. */
  ready: boolean
  /** The version of their encoding and meaning that the index holds. */
  contractVersion: number | null
  /** The version that this library reads and writes. */
  readerContractVersion: number
}

/** The commits that have changed one file since a node's latest version. */
export interface FileDrift {
  /** The file, as the spec lists it. */
  file: string
  /** Each commit comes before its ancestors. */
  commits: CommitInfo[]
}

/** One thing that a change makes worse. */
export interface Finding {
  /** The node's id. It is null for a finding that belongs to no node. */
  node: string | null
  /**
   * The rule's name, with `stale` for `eval-drift`, or a diagnostic's code where one is more exact. It may also be
   * `failing`, `reading-unreachable` or `acknowledgement`.
   */
  kind: string
  /** The rule of the lint, if it is a breach of one. */
  rule: LintRule | null
  /** How serious it is. */
  level: Level
  /** Whether it fails the check. */
  fails: boolean
  /** The file to look at, from the project's top folder. */
  path: string
  /** The line, counted from 1, where it is known. */
  line: number | null
  /** The scenario that it is about. */
  scenario: string | null
  /** What has become worse. */
  cause: string
  /** What to do about it. */
  remedy: string
  /** The commits that did it, where they are known. */
  commits: CommitInfo[]
}

/** The issues and pull requests of a service such as GitHub. boardcache never fetches them itself. */
export interface Forge {
  /** The service's name, which starts each issue's id. It is `github` by default. */
  host?: string | null | undefined
  /** The issues. */
  issues?: readonly (ForgeIssue | (ForgeIssue & Record<string, unknown>))[] | null | undefined
  /** The pull requests. */
  prs?: readonly (PullRequest | (PullRequest & Record<string, unknown>))[] | null | undefined
  /** A number that the host raises whenever this data changes. A read can wait for it. It is 0 by default. */
  revision?: number | null | undefined
}

/** A reply to an issue on the forge. A text that is left out is empty. */
export interface ForgeComment {
  /** Who wrote it. */
  author?: string | null | undefined
  /** Its text. */
  body?: string | null | undefined
  /** When it was written, in ISO 8601. */
  createdAt?: string | null | undefined
}

/** An issue on the forge. A text that is left out is empty. */
export interface ForgeIssue {
  /** Its number. */
  number: number
  /** Who made it. */
  author?: string | null | undefined
  /** Its text. A line `Spec: a, b` links it to the nodes with those ids. */
  body?: string | null | undefined
  /** When it was closed, in ISO 8601. Only SpexCode 0.7 shows it. */
  closedAt?: string | null | undefined
  /** The replies to it. */
  comments?: readonly ForgeComment[] | null | undefined
  /** When it was made, in ISO 8601. */
  createdAt?: string | null | undefined
  /** Its labels. */
  labels?: readonly Label[] | null | undefined
  /** `open`, in either case, or any other word for one that is closed. */
  state?: string | null | undefined
  /** Its title. */
  title?: string | null | undefined
  /** Its page. */
  url?: string | null | undefined
}

/** The data of a `graph-full` event: a whole board. */
export type FullData = Frozen<{
  /** The board's tag, which names its content. */
  to: string
  /** The board. */
  graph: BoardData
}>

/**
 * A node that so far exists only in a session's worktree. Its file is not read, so most members have fixed
 * values.
 */
export interface GhostNode {
  /** The folder's name. */
  id: string
  /** The id of the nearest node or ghost in a folder above. */
  parent: string | null
  /** The `spec.md`, relative to the worktree's root. */
  path: string
  /** The id. */
  title: string
  /** Always `active`. */
  status: NodeStatus
  /** Always 0. */
  version: number
  /** Always null. */
  session: string | null
  /** Always null. */
  fmStatus: string | null
  /** Always empty. */
  desc: string
  /** Always empty. */
  code: readonly string[]
  /** Always empty. */
  related: readonly string[]
  /** Always empty. */
  body: string
  /** Always 0. */
  drift: number
  /** Always empty. */
  driftFiles: readonly DriftFile[]
  /** Always true. No other node has this member. */
  ghost: true
  /** The changes that sessions have made to it, of which at least one adds it. */
  overlays: readonly Overlay[]
  /** Counts of its issues and scenarios. It is left out if the node has neither. */
  reviewSummary?: ReviewSummary
}

/** What only the host knows. A member that is left out keeps its value, and a null one goes back to its default. */
export interface HostInputs {
  /**
   * Changes to `rows`, by the session's id: its new row, or null if it has none now. A row that is new, or has
   * another `sortKey` or `created`, goes where SpexCode would list it.
   */
  changedRows?: Record<string, HostRow | (HostRow & Record<string, unknown>) | null> | null | undefined
  /** Finished eval summaries, by the session's id. They take precedence over the summariser's. */
  evalSummaries?: Record<string, EvalSummary | null> | null | undefined
  /** The issues and pull requests of a service such as GitHub. */
  forge?: Forge | null | undefined
  /** What each session's agent is doing, by the session's id. */
  probes?: Record<string, Probe | null> | null | undefined
  /** The host's own session rows, in place of those that the records would give. */
  rows?: readonly (HostRow | (HostRow & Record<string, unknown>))[] | null | undefined
}

/** What a session row of the host's must have. All its other members are passed on to the board. */
export interface HostRow {
  /** The session's id. */
  id: string
  /** The path of its worktree. */
  path: string
}

/** A row that the host handed in, with what boardcache adds to it. */
export interface HostSession {
  /** The session's id. */
  id: string
  /** The path of its worktree. */
  path: string
  /** The same as `path`. An overlay names its session by it. */
  source: string
  /** Its changes to specs that the main branch does not have. */
  ops: readonly Op[]
  /** How the scenarios that its work affects stand. SpexCode 0.7 leaves it out. */
  evalSummary?: EvalSummary
}

/** An angle on the colour wheel, or null if the node's header gives one that is not a number. */
export type Hue = number | null

/** How a project presents itself, from `dashboard` in its `spexcode.json`. */
export interface Identity {
  /** The project's name. By default it is the name of its folder. */
  title: string
  /** The name of its icon. By default it is `spexcode`. */
  icon: string
}

/**
 * How a scenario is affected.
 *
 * - `code`: Its code has changed.
 * - `contract`: Its description or expectation has changed, or it was added or removed.
 * - `measurement`: The session has a reading of it.
 */
export type ImpactKind = 'code' | 'contract' | 'measurement'

/**
 * What to do with the index.
 *
 * - `status`: Only look at it.
 * - `integrity-check`: Look at it, and have SQLite check every page.
 * - `update`: Add all that the board and the review rows need at this HEAD.
 * - `rebuild`: Derive everything from git again, and replace the file. This also replaces an index of a newer
 *   release.
 */
export type IndexAction = 'status' | 'integrity-check' | 'update' | 'rebuild'

/**
 * The state of an index. If several apply, it is the worst of them. The board is right in every state.
 *
 * - `ready`: It is complete, and was written at the commit that is checked out.
 * - `absent`: There is no file yet.
 * - `stale`: It was written at another commit, or before the shallow boundary, grafts or replace refs changed.
 * - `degraded`: Some kind of facts is missing or too old, and is derived from git instead.
 * - `damaged`: The file, or some of its rows, is damaged.
 * - `newer`: A newer release wrote it.
 * - `foreign`: The file is not a boardcache index.
 * - `busy`: Another process is writing it.
 * - `unreadable`: The file cannot be opened.
 */
export type IndexState =
  | 'ready'
  | 'absent'
  | 'stale'
  | 'degraded'
  | 'damaged'
  | 'newer'
  | 'foreign'
  | 'busy'
  | 'unreadable'

/** The state of a repository's index. */
export interface IndexStatus {
  /** The index file. */
  path: string
  /** The git folder that all the repository's worktrees share. */
  gitFolder: string
  /** Its state. */
  state: IndexState
  /** The index is complete, and was written at the workspace's HEAD. */
  indexMatchesWorkspace: boolean
  /** A newer release wrote it, so this one neither reads nor writes it. */
  indexNewerThanReader: boolean
  /** Whether this process may write it. */
  writable: boolean
  /** The size of the file. */
  sizeBytes: number
  /** One bit for each kind of facts that is ready. It is the file's `PRAGMA user_version`. */
  readinessBits: number
  /** Each kind of facts. */
  features: FeatureStatus[]
  /** The release that last wrote it. */
  writerVersion: string | null
  /** This release. */
  readerVersion: string
  /** HEAD when it was last written. */
  indexedHead: string | null
  /** HEAD now. */
  workspaceHead: string | null
  /** The damage that a writer last found and repaired. */
  lastRepair: string | null
  /** What is wrong. The board is right regardless. */
  problems: string[]
  /** What to do about it. */
  remedies: string[]
  /** What this cache cannot watch for changes now, each with its cause and remedy. It does not bear on `state`. */
  unwatched: Diagnostic[]
}

/** An issue with all its replies. It comes from a file in the project, or from a forge such as GitHub. */
export interface Issue {
  /** The file's name without `.md`, or `FORGE#NUMBER`. */
  id: string
  /** `local` for a file, or else the forge's name. */
  store: string
  /** Its title. */
  concern: string
  /** Its author. */
  by: string
  /**
   * `open` or `landed` for a file, or in SpexCode 0.7 `rejected`. From a forge, it is the forge's own state in
   * lower case.
   */
  status: string
  /** The ids of the nodes that it is about. */
  nodes: readonly string[]
  /** When it was made, as its source gives it, or empty. */
  created: string
  /** Its text. */
  body: string
  /** The replies, in the order of the source. */
  replies: readonly Reply[]
  /** The hashes of the attached files, such as screenshots. */
  evidence: readonly string[]
  /** The forge's labels. */
  labels: readonly Label[]
  /** In SpexCode 0.7, the issues that block it. */
  blockedBy?: readonly string[]
  /** In SpexCode 0.7, how many of its children are open and closed. */
  childCounts?: ChildCounts
  /** In SpexCode 0.7, the issues whose parent it is. */
  children?: readonly string[]
  /** In SpexCode 0.7, when it was closed, if its source says so. */
  closedAt?: string | null
  /** In SpexCode 0.7, each child, followed by that child's descendants. */
  descendants?: readonly string[]
  /** In SpexCode 0.7, the first issue that it is a duplicate of. */
  duplicateOf?: string | null
  /** In SpexCode 0.7, the issues that are duplicates of it. */
  duplicatedBy?: readonly string[]
  /**
   * In SpexCode 0.7, the id of the issue that it is a part of. It is null if that is unknown, or parents form a
   * cycle.
   */
  parent?: string | null
  /** In SpexCode 0.7, the issues that call it related. */
  relatedBy?: readonly string[]
  /** In SpexCode 0.7, what it says of other issues that exist. */
  relations?: readonly IssueRelation[]
  /** Its page on the forge. A local issue has none. */
  url?: string
}

/** The issues that name a node. */
export interface IssueCounts {
  /** How many are open. */
  open: number
  /** How many are not. */
  closed: number
  /** The ids of the open ones, newest first. */
  openIds: readonly string[]
}

/** What an issue says of another. */
export interface IssueRelation {
  /** How the two are related. */
  type: IssueRelationKind
  /** The other issue's id. */
  id: string
}

/**
 * How an issue is related to another.
 *
 * - `blocks`: The other has to wait for it. Once it is closed, this reads `related`.
 * - `related`: They have to do with each other.
 * - `duplicate`: It repeats the other.
 */
export type IssueRelationKind = 'blocks' | 'related' | 'duplicate'

/** A scenario's newest reading, and what has happened since. */
export interface JudgedScenario {
  /** The scenario's name. */
  scenario: string
  /** Its newest reading. */
  reading: ReadingInfo
  /** The reasons why that is stale. There are none if it is fresh. */
  reasons: StaleAxis[]
  /** The reasons in words. */
  cause: string
  /** The files that make it stale. */
  files: StaleFile[]
}

/** An eval summary that was computed for some generation. */
export interface KnownSummary {
  /** The generation that it was current for. */
  generation: number
  /** A name for what it was computed from. */
  revision: string
  /** The counts. */
  value: EvalCounts
}

/** A label that a forge has put on an issue. */
export interface Label {
  /** Its text. */
  name: string
  /** Its colour, as the forge gives it. */
  color?: string
}

/**
 * How serious a finding is.
 *
 * - `error`: SpexCode refuses a commit for it.
 * - `warn`: It is advice.
 */
export type Level = 'error' | 'warn'

/**
 * The state that a session's record declares.
 *
 * - `active`: The agent is at work.
 * - `idle`: It has stopped, and declared nothing.
 * - `awaiting`: It has finished, and waits for a person to act on its proposal.
 * - `parked`: It waits for something other than a person.
 * - `error`: It has failed.
 * - `asking`: It waits for the answer to a question.
 * - `queued`: It has not been started yet.
 * - `created`: In SpexCode 0.7, it has only just been made.
 * - `archived`: In SpexCode 0.7, it is being closed.
 */
export type Lifecycle =
  | 'active'
  | 'idle'
  | 'awaiting'
  | 'parked'
  | 'error'
  | 'asking'
  | 'queued'
  | 'created'
  | 'archived'

/** The changes of a branch. */
export interface LintChanges {
  /** The commit where it left the main branch. */
  base: string
  /** How many paths differ on disk from that commit, or are untracked. */
  paths: number
}

/** One breach of a rule. */
export interface LintFinding {
  /** How serious it is. */
  level: Level
  /** The rule. */
  rule: LintRule
  /** The file to open in order to mend it, from the project's top folder. */
  path: string
  /** The cause, the remedy and the place, in one line. */
  msg: string
  /** How many files or scenarios it stands for, if its rule gives one finding for all of them. */
  count?: number
  /** The file that it is about, as a spec lists it. */
  file?: string
  /** The line of `path`, counted from 1, where it is known. */
  line?: number
  /** The scenario that it is about. */
  scenario?: string
  /** The id of the node that it is about. */
  spec?: string
}

/** What a lint has found. It has the form of SpexCode's own report. */
export interface LintReport {
  /** Always `spex.spec-lint.report`. */
  projection: string
  /** Always 1. */
  schemaVersion: number
  /** The files that should each have a spec, in order. A lint of evals lists none. */
  sourceFiles: string[]
  /** The lint passes if none of them is an error. */
  findings: LintFinding[]
  /** A hash of the other members: equal reports have equal tags, in any process. */
  tag: string
  /** What `changed` went by. */
  changes?: LintChanges
  /** What could not be read, such as a spec's header that is never closed. Findings may be missing because of it. */
  diagnostics?: Diagnostic[]
  /** Why there is nothing to lint, if the project has no nodes. */
  note?: string
  /** It is there, and true, if `onlyIfClaimed` has passed over the commit. */
  skipped?: boolean
}

/** What to lint. By default, it is the specs on disk. */
export interface LintRequest {
  /** With `evals`, only the nodes that the current branch and its uncommitted edits reach. */
  changed?: boolean | undefined
  /** Lint the scenarios and their readings, and not the specs. */
  evals?: boolean | undefined
  /** With `staged`, the commit's message, so that its `Spec-OK` trailers count. */
  message?: string | null | undefined
  /** With `pending`, pass over a commit that changes no spec, no config and no file that a spec lists. */
  onlyIfClaimed?: boolean | undefined
  /** A commit that is about to be put on the current branch. It is judged as SpexCode's git hook judges it. */
  pending?: string | null | undefined
  /**
   * With `evals`, only what SpexCode refuses to commit: a staged `eval.md` with a mistake of form, and staged
   * evidence.
   */
  preCommit?: boolean | undefined
  /** A name that git knows a commit by, such as `main~3`. */
  rev?: string | null | undefined
  /** Git's index, as if it were committed now. */
  staged?: boolean | undefined
}

/**
 * A rule of the lint.
 *
 * - `integrity`: What a spec lists exists, is listed once, and has selectors that work. All specs are tracked by
 *   git.
 * - `one-govern`: A node has at most one path in its `code`.
 * - `id-format`: A node's folder has a valid name that no other node's has.
 * - `mention`: Each `[[id]]` in a spec names a node.
 * - `living`: A spec has no heading for a past version, such as `## v2`.
 * - `anchor-drift`: No commit has changed what a selector in `code` names since the spec last changed.
 * - `related-drift`: No commit has changed a `related` file since the spec last changed.
 * - `drift`: No commit has changed a file of `code` since the spec last changed.
 * - `anchor`: No selector names a TypeScript interface or type alias.
 * - `confusable-id`: No two nodes have names that differ in only one character.
 * - `coverage`: Some spec lists each source file.
 * - `owners`: No file is in the `code` of too many nodes.
 * - `diagram-id`: Each box of a node's architecture diagram is one of its children.
 * - `diagram-source`: Each source of such a box is a spec, or a file in some node's `code`.
 * - `eval-drift`: Each scenario's newest reading is fresh.
 * - `eval-missing`: Each scenario has a reading.
 * - `eval-coverage`: A node with a source file in its `code` has an `eval.md`.
 * - `eval-dangling`: Each remark is on a scenario that is declared or measured.
 * - `eval-owners`: No file is in the `code` of too many scenarios.
 * - `eval-schema`: Each `eval.md` is well formed, and what it lists exists.
 * - `stray-evidence`: No evidence of a reading is staged.
 */
export type LintRule =
  | 'integrity'
  | 'one-govern'
  | 'id-format'
  | 'mention'
  | 'living'
  | 'anchor-drift'
  | 'related-drift'
  | 'drift'
  | 'anchor'
  | 'confusable-id'
  | 'coverage'
  | 'owners'
  | 'diagram-id'
  | 'diagram-source'
  | 'eval-drift'
  | 'eval-missing'
  | 'eval-coverage'
  | 'eval-dangling'
  | 'eval-owners'
  | 'eval-schema'
  | 'stray-evidence'

/**
 * Whether an agent is running.
 *
 * - `online`: It is running.
 * - `starting`: It is being started.
 * - `offline`: It is not running.
 * - `unknown`: The host could not find out.
 */
export type Liveness = 'online' | 'starting' | 'offline' | 'unknown'

/**
 * What a log record is about.
 *
 * - `budget`: A refresh took longer than the `budget` option.
 * - `failure`: A refresh failed, and the last good board is kept. Or an eval summary failed, or log records were
 *   dropped.
 * - `watchdog`: A refresh was cancelled, since it took longer than the build timeout.
 * - `cache-commit`: There is a new board. It is logged only in debug mode, and its message is one JSON object.
 * - `patrol-repair`: The periodic comparison with the disk found a change that nothing had announced.
 * - `watch`: A folder cannot be watched, and is checked instead.
 * - `index`: The index could not be used or written.
 */
export type LogKind = 'budget' | 'failure' | 'watchdog' | 'cache-commit' | 'patrol-repair' | 'watch' | 'index'

/** One line for the host's log. boardcache itself never prints. */
export interface LogRecord {
  /** What it is about. */
  kind: LogKind
  /** The line. */
  message: string
}

/** What a session's work changes for one node. */
export interface NodeImpact {
  /** The node's id. */
  id: string
  /** Why it is affected, one for each kind. */
  causes: Cause[]
  /** All the scenarios that it has at the base or now, in order of name. */
  scenarios: ScenarioImpact[]
}

/** One node's scenarios and their results. */
export interface NodeReview {
  /** The node's id. */
  id: string
  /** The scenarios that its `eval.md` declares, in that order. */
  scenarios: readonly Scenario[]
  /** The newest reading of each scenario that has one, newest first. */
  evals: readonly Reading[]
  /** Every reading that has not been retracted, newest first. */
  readings: readonly Reading[]
  /** The node's colour. It is left out for a ghost. */
  hue?: Hue
}

/**
 * Where a node stands.
 *
 * - `pending`: It is planned: its header says so and lists no code, or it has not been committed yet.
 * - `active`: A session is changing it.
 * - `merged`: It is committed, and its code has not changed since.
 * - `drift`: Its code has changed since the spec last did.
 */
export type NodeStatus = 'pending' | 'active' | 'merged' | 'drift'

/** The present state of what no frame shows. A tag is there if it was asked for and could be computed. */
export interface Notice {
  /** Why the last refresh failed, or else why a tag is missing. It is null while all is well. */
  error: NoticeError | null
  /** The tag of the latest board's diagnostics. */
  diagnostics?: string
  /** The `tag` of the lint of the evals on disk. */
  evalLint?: string
  /** The `tag` of the lint of the specs on disk. */
  lint?: string
  /** The tag of the latest board's review rows. */
  review?: string
}

/** A failure, as a call would report it. */
export interface NoticeError {
  /** Its kind. */
  code: ErrorCode
  /** Its cause, and the remedy if there is one. */
  message: string
}

/** The tags that notices should have. With none, they tell only of failures and recoveries. */
export interface NoticeRequest {
  /** That of the board's diagnostics. */
  diagnostics?: boolean | undefined
  /** That of the lint of the evals on disk. */
  evalLint?: boolean | undefined
  /** That of the lint of the specs on disk. */
  lint?: boolean | undefined
  /** That of the board's review rows. */
  review?: boolean | undefined
}

/** A change to one `spec.md` that a session has and the main branch does not. */
export interface Op {
  /** The id of the node, or the name of its folder if the project has no such node. */
  nodeId: string
  /** What the session did. */
  op: OpKind
  /** The `spec.md`, relative to the worktree's root. For a move it is the new path. */
  path: string
  /** Whether the session's commits change the file. */
  committed: boolean
  /** Whether the file has changes that the session has not committed. */
  dirty: boolean
  /** For a move, the old path. */
  fromPath?: string
  /** For a move, the new path. */
  toPath?: string
}

/**
 * What a session did to a `spec.md`.
 *
 * - `added`: It made the file.
 * - `deleted`: It removed the file.
 * - `moved`: It gave the file another path, and may have edited it too.
 * - `edited`: It changed the file in place.
 */
export type OpKind = 'added' | 'deleted' | 'moved' | 'edited'

/** The options of a cache that are values. One that is left out or null has its default. */
export interface OptionValues {
  /** A refresh that takes longer is logged. By default `SPEXCODE_BOARD_BUDGET_MS`, or else 1.5 s. */
  budgetMs?: number | null | undefined
  /**
   * A refresh that takes longer is cancelled. By default `SPEXCODE_BOARD_BUILD_TIMEOUT_MS`, or else 120 s. A year
   * or more is no limit.
   */
  buildTimeoutMs?: number | null | undefined
  /**
   * Whether to compute the sessions' eval summaries while there is a subscriber. A summariser, or a summary that
   * the host hands in, comes first. On by default.
   */
  computeSummaries?: boolean | null | undefined
  /** Log a `cache-commit` record for each new board. By default, whether `SPEXCODE_BOARD_DEBUG` is `1`. */
  debug?: boolean | null | undefined
  /** SpexCode's home folder. By default `SPEXCODE_HOME`, or else `~/.spexcode`. */
  home?: string | URL | null | undefined
  /** Whether to save what was read from git's history in an index file, so that a restart is quick. On by default. */
  index?: boolean | null | undefined
  /** The index file. By default it is in the user's cache folder, one for each repository. */
  indexPath?: string | URL | null | undefined
  /** The folder of local issues. By default `SPEXCODE_ISSUES_DIR`, or else the project's own. */
  issuesDir?: string | URL | null | undefined
  /**
   * The most folders to watch. The project's come before the sessions', and the rest are checked on the disk
   * instead. On macOS one watch covers a folder with all that is below it. With 0, no watcher is started at all.
   * Unlimited by default.
   */
  maxWatches?: number | null | undefined
  /**
   * How often everything is compared with the disk while the cache is in use. 15 s by default, and never with
   * zero.
   */
  patrolMs?: number | null | undefined
  /** Use the index, and never write it or any file beside it. Off by default. */
  readOnly?: boolean | null | undefined
  /**
   * How many of the latest boards a subscriber can resume from. By default `SPEXCODE_BOARD_RESUME_DEPTH`, or else
   * 64.
   */
  resumeDepth?: number | null | undefined
  /** The pause after a failed refresh. By default `SPEXCODE_BOARD_RETRY_BACKOFF_MS`, or else 1 s. */
  retryBackoffMs?: number | null | undefined
  /**
   * Whether to share history and parsed files with the other caches of this process. The board is the same either
   * way. On by default.
   */
  share?: boolean | null | undefined
  /**
   * Says that the program reads one board and exits, as a hook does. Nothing is watched, and no time is spent on
   * finding edits that were made during the build. Off by default.
   */
  singleRead?: boolean | null | undefined
  /**
   * The version of SpexCode whose board is built. By default it is 0.7 while the project has a
   * `.spec/spexcode.json` or session records of 0.7, and otherwise 0.6.
   */
  spexcode?: SpexcodeVersion | null | undefined
  /** The most threads that one build keeps busy. By default the number of cores, but at most 8. */
  threads?: number | null | undefined
  /**
   * How long a read waits unless it says otherwise. By default `SPEXCODE_BOARD_TIMEOUT_MS`, or else 20 s. A year
   * or more is no limit.
   */
  timeoutMs?: number | null | undefined
  /**
   * Watch all that a session's eval summary depends on, and name the sessions that it has changed for in the
   * provider's next request. It is for a host that keeps summaries itself. Off by default.
   */
  trackSummaries?: boolean | null | undefined
  /** Whether to notice changes without being told. On by default. */
  watch?: boolean | null | undefined
}

/** A session's change to a node, as the node shows it. */
export interface Overlay {
  /** What the session did to the `spec.md`. */
  op: OpKind
  /** The path of the session's worktree. */
  source: string
  /** A short name for the session: its node (in SpexCode 0.6), or else its branch, or else its path. */
  label: string
  /** The session's id. Of several sessions with one worktree, it is the last on the board. */
  seed: string
  /** Whether the session's commits change the file. */
  committed: boolean
  /** Whether the file has changes that the session has not committed. */
  dirty: boolean
  /** For a move, the id of the node that it is moved under. Otherwise it is null. */
  toParent: string | null
  /** The session's git branch, as its record gives it. */
  branch?: string | null
}

/** The owners of some files. */
export interface OwnersReport {
  /** How many nodes may govern one whole file before the lint warns. */
  maxOwners: number
  /** One for each path that was asked about. */
  paths: PathOwners[]
}

/** The files to ask about. By default, the specs on disk answer. */
export interface OwnersRequest {
  /**
   * Each may end in `:LINE`. A relative one starts at the folder that the cache was opened on if the file is
   * there, and otherwise at the project's top folder.
   */
  paths?: readonly string[] | undefined
  /** A name that git knows a commit by, such as `main~3`. */
  rev?: string | null | undefined
  /** Whether to look for scenarios too, which reads every `eval.md`. By default it does. */
  scenarios?: boolean | null | undefined
  /** Git's index, as if it were committed now. */
  staged?: boolean | undefined
}

/** A node that lists a file. */
export interface OwningNode {
  /** Its id. */
  node: string
  /** Its `spec.md`, from the project's top folder. */
  spec: string
  /** Its description. */
  desc: string
  /**
   * The selectors that it lists the file with or, for a line, those that hold it. There are none for the whole
   * file.
   */
  selectors: string[]
}

/** The owners of a file, or of one of its lines. */
export interface PathOwners {
  /** From the project's top folder. */
  path: string
  /** The line that was asked about, counted from 1. */
  line: number | null
  /** The nodes that have it in their `code`. */
  governors: OwningNode[]
  /** The nodes that have it in their `related`. */
  references: OwningNode[]
  /** The scenarios that have it in their code. */
  scenarios: DependentScenario[]
}

/** What the host has observed of one session's agent. */
export interface Probe {
  /** What it is doing, in words for a person. It is shown while the agent is online. */
  activity?: string | null | undefined
  /** Whether it runs with no terminal. By default that follows from its harness. */
  headless?: boolean | null | undefined
  /**
   * Whether it is running. By default it is offline. A `codex-headless` agent is instead online by default in
   * SpexCode 0.6, and goes by `resident` in 0.7.
   */
  liveness?: Liveness | null | undefined
  /** For a Codex session: the server that may hold it. It is null if the host knows of none. */
  resident?: Resident | null | undefined
  /** For an archived session: whether its record changed while the host was looking. */
  stale?: boolean | null | undefined
  /** For an archived session: whether its terminal window still exists. */
  window?: boolean | null | undefined
}

/** Where a project's main checkout and its sessions' worktrees are. */
export interface ProjectLayout {
  /** The setting `main`, or else the path of the main checkout. */
  main: string
  /** The settings that name these things. */
  convention: Convention
  /** The main checkout, then the sessions in the order of their folders' names, then those with unusable records. */
  worktrees: Worktree[]
}

/**
 * What an agent that has finished asks a person to do.
 *
 * - `merge`: Merge its work.
 * - `nothing`: Nothing.
 * - `close`: Close the session.
 */
export type Proposal = 'merge' | 'nothing' | 'close'

/** What the host's provider is asked, whenever sessions are listed. It answers with host inputs. */
export interface ProviderRequest {
  /** The ids of the sessions whose eval summaries a change has made out of date, if the cache tracks that. */
  agedSessions: string[]
  /**
   * The ids of the sessions whose records or rows in the session database have changed since the last answer. The
   * provider may answer for those alone, with `changedRows`. It is null if anything may have changed: the first
   * time, after `invalidate` or a failure, and on each patrol.
   */
  changedSessions: string[] | null
}

/** A pull request on the forge. One from a branch `node/ID…` links the issues that it closes to the node `ID`. */
export interface PullRequest {
  /** The numbers of the issues that it closes. Anything else in the list is skipped. */
  closesIssues?: readonly number[] | null | undefined
  /** The name of its branch. */
  headRefName?: string | null | undefined
}

/** One result of a scenario, measured at one commit: a line of `evals.ndjson`, and whether it still holds. */
export interface Reading {
  /** The scenario's name. */
  scenario: string
  /** What the scenario now says should happen. It is empty if the scenario is no longer declared. */
  expected: string
  /** The commit that was measured. */
  codeSha: string
  /** The hash of the main evidence file: the first video, or else the first file. */
  blob: string | null
  /** Whether it still applies. It is true when `staleAxes` is empty. */
  fresh: boolean
  /** The reasons why it is stale. */
  staleAxes: readonly StaleAxis[]
  /** Whether the main evidence file is on this machine. */
  blobState: EvidenceState
  /** The kind of the main evidence file. */
  blobKind?: string
  /** Who filed the result. */
  by?: string
  /** If its code has changed, the files that have. It is left out if there are none. */
  codeDrift?: readonly DriftFile[]
  /** What did the measuring. */
  evaluator?: string
  /** The files that show what happened, such as screenshots. It is left out if there are none. */
  evidence?: readonly EvidenceFile[]
  /** A person's approval of it. */
  humanOk?: SignOff
  /** The remarks on this very reading. It is left out if there are none. */
  remarks?: readonly Remark[]
  /** The issue that holds the remarks on this scenario. */
  thread?: Issue
  /** The hash of a file that says which step happens when in the video. */
  timelineBlob?: string
  /** When it was measured. */
  ts?: string
  /** How it came out. */
  verdict?: Verdict
}

/** A reading, as an explanation names it. */
export interface ReadingInfo {
  /** The commit that was measured. */
  codeSha: string
  /** When it was measured. */
  ts: string | null
  /** Whether it passed. It is null if the reading says neither `pass` nor `fail`. */
  passed: boolean | null
}

/** A path that a node or scenario lists, with all the selectors that it gives for that path. */
export interface Relation {
  /** The path, relative to the project's root. */
  path: string
  /** The names after `#`. Each picks one function, class or the like. With none, the whole file is meant. */
  selectors: readonly string[]
}

/** An objection to a reading. */
export interface Remark {
  /** Its id within its issue. */
  rid: string
  /** Its id in the project: `ISSUE#RID`. */
  ref: string
  /** Its author. */
  by: string
  /** When it was written. */
  at: string
  /** Its text. */
  body: string
  /** The commit of the reading that it objects to, or empty. */
  targetCodeSha: string
  /** Whether somebody has resolved it. */
  resolved: boolean
  /** Whether no reading measured the commit that it names. It is then shown on the scenario's newest reading. */
  dangling: boolean
  /** When it was resolved. It is left out if that is not known. */
  resolvedAt?: string
  /** Who resolved it. It is left out if that is not known. */
  resolvedBy?: string
}

/** A reply to an issue. One that has a `rid` is a remark. */
export interface Reply {
  /** Its author. */
  by: string
  /** When it was written, as its source gives it. */
  at: string
  /** Its text. */
  body: string
  /** Whether somebody has resolved it. */
  resolved?: boolean
  /** When it was resolved. */
  resolvedAt?: string
  /** Who resolved it. */
  resolvedBy?: string
  /** The remark's id within its issue. */
  rid?: string
  /** The commit of the result that it objects to, or empty. */
  targetCodeSha?: string
}

/** A server that runs many Codex sessions in one process, as it concerns one of them. */
export interface Resident {
  /** Why it did not answer. */
  error?: string | null | undefined
  /** Whether the server answered. It is true by default. */
  healthy?: boolean | undefined
  /** Whether it still has the session loaded. */
  loaded?: boolean | undefined
}

/** Withdraws a reading. It has whatever other members its author gave it. */
export interface Retraction {
  /** The reading's scenario. */
  scenario: string
  /** The reading's `ts`. */
  retracts: string
}

/** The detail behind the counts on a board: every issue, and every result of every scenario. */
export type Review = Frozen<{
  /** Every issue, newest first, apart from those that hold the remarks on a scenario. */
  issues: Issue[]
  /** The nodes that have an `eval.md`, in the board's order. */
  evalNodes: NodeReview[]
  /** The revision of the host's forge data that the issues were made with. */
  forgeRevision: number
}>

/** Counts of what the review rows hold for one node. */
export interface ReviewSummary {
  /** It is left out if the node has no `eval.md`. */
  evals?: ScenarioCounts
  /** It is left out if no issue names the node. */
  issues?: IssueCounts
}

/** A check of a node's behaviour, as its `eval.md` declares it. */
export interface Scenario {
  /** Its name, by which readings refer to it. */
  name: string
  /** What should happen. */
  expected: string
  /** The files, or `file#selector`s, whose change makes its results stale. By default it is the node's `code`. */
  code?: readonly string[]
  /** Words that group it with others. It is left out if there are none. */
  tags?: readonly string[]
  /** The automated test that performs it. */
  test?: ScenarioTest
}

/** A node's scenarios, counted by the newest result of each. A result is stale once what it measured has changed. */
export interface ScenarioCounts {
  /** All the scenarios, which is the sum of the other five. */
  total: number
  /** Those that passed, and are not stale. */
  pass: number
  /** Those that failed, and are not stale. */
  fail: number
  /** Those that passed, and are stale. */
  stalePass: number
  /** Those that failed, and are stale. */
  staleFail: number
  /** Those with no result, or with one that is neither a pass nor a failure. */
  empty: number
}

/** How a scenario's declaration has changed. */
export interface ScenarioDelta {
  /** In one word. */
  kind: ScenarioDeltaKind
  /** Whether its description or expectation differs, which makes its readings stale. */
  semantic: boolean
  /** Whether its tags, test, related files or code differ. */
  metadata: boolean
  /** Whether only those differ. */
  metadataOnly: boolean
}

/**
 * What has happened to a scenario's declaration.
 *
 * - `added`: It is new.
 * - `removed`: It is gone.
 * - `modified`: It differs.
 * - `unchanged`: It is the same.
 */
export type ScenarioDeltaKind = 'added' | 'removed' | 'modified' | 'unchanged'

/** What a session's work changes for one scenario. */
export interface ScenarioImpact {
  /** The scenario's name. */
  name: string
  /** Whether it is declared at the base, now, or both. */
  state: ScenarioState
  /** How it is affected. It is empty if it is not. */
  impact: ImpactKind[]
  /** The changes to the declarations that its selectors name. */
  selectorHits: SelectorHit[]
  /** Its code at the base: its own list, or else its node's. */
  baseEffectiveCode: Relation[]
  /** Its code now. */
  headEffectiveCode: Relation[]
  /** The hash of its description and expectation at the base. */
  baseScenarioHash: string | null
  /** That hash now. */
  headScenarioHash: string | null
  /** How its declaration has changed. */
  delta: ScenarioDelta
}

/**
 * Where a scenario is declared.
 *
 * - `added`: Only now.
 * - `removed`: Only at the base.
 * - `present`: At both.
 */
export type ScenarioState = 'added' | 'removed' | 'present'

/** The automated test that performs a scenario. */
export interface ScenarioTest {
  /** The test's file. */
  path: string
  /** The test's name within the file. It is left out if none is given. */
  name?: string
}

/**
 * What a host says has changed.
 *
 * - `full`: Anything. All that the board was read from is compared with the disk, and what differs is computed
 *   again.
 * - `sessions`: The sessions: their records, or what the provider would say.
 */
export type Scope = 'full' | 'sessions'

/** One change to declarations that selectors name. */
export interface SelectorHit {
  /** The path that the selectors are on. */
  path: string
  /** The commit, or `worktree` for a change that is not committed. */
  commit: string
  /** The selectors whose declarations it changed. */
  selectors: string[]
}

/**
 * One coding agent's job, with a git worktree of its own. Most of it comes from its record: `session.json` in
 * SpexCode 0.6, and `runtime.json` with a row of the session database in 0.7.
 *
 * If the host hands in its own rows, each has the host's members instead, with `source`, `ops` and
 * `evalSummary`.
 */
export interface Session {
  /** The session's id. */
  id: string
  /** Its git branch. */
  branch: string | null
  /** A name that seldom changes: its name, or else its node, recorded title, branch or id. */
  label: string
  /** A headline: its name, or else its activity, note, prompt or label. */
  title: string
  /** The name and the title as the record has them. */
  raw: SessionNames
  /** The path of its worktree. It is empty if the record cannot be read. */
  path: string
  /** The id of the session that started it. */
  parent: string | null
  /** The program that runs the agent, such as `claude` or `codex`. */
  harness: string
  /** What that program is like. */
  capabilities: Capabilities
  /** The name of the launch configuration that started it. */
  launcher: string | null
  /** The state that its record declares. */
  lifecycle: Lifecycle
  /** What the agent asks a person to do with its work. */
  proposal: Proposal | null
  /** How often its work has been merged. */
  merges: number
  /** The agent's last note. */
  note: string | null
  /** One word for a person, made of the lifecycle, the proposal and the liveness. */
  status: SessionStatus
  /** Whether the agent is running, as the host reports it. */
  liveness: Liveness
  /** Always false. An archived session is listed only while it may still be running: see `archiveHazard`. */
  archived: boolean
  /** For a session that was archived, why it may still be running. Otherwise it is null. */
  archiveHazard: string | null
  /** Always null, since the whole prompt is not on the board. */
  prompt: null
  /** The first line of the task that the agent was given, cut to 60 characters. */
  promptPreview: string | null
  /** When it was made, in milliseconds since 1970. */
  created: number
  /** What the agent is doing, as the host reports it, while it is online. */
  activity: string | null
  /** Takes the place of `created` in ordering the sessions. */
  sortKey: number | null
  /** The absolute paths of the files that the agent has offered for viewing. */
  files: readonly string[]
  /** The local web pages that it has offered. */
  web: readonly WebPage[]
  /** The same as `path`. An overlay names its session by it. */
  source: string
  /** Its changes to specs that the main branch does not have. */
  ops: readonly Op[]
  /** In SpexCode 0.7, when it was closed. It is always null, since a closed session is not listed. */
  closedAt?: string | null
  /** How the scenarios that its work affects stand. SpexCode 0.7 leaves it out. */
  evalSummary?: EvalSummary
  /** In SpexCode 0.7, the first of `issues`. */
  issue?: string | null
  /** In SpexCode 0.7, the ids of the issues that it works on. */
  issues?: readonly string[]
  /** The id of the node that it was started for. SpexCode 0.7 leaves it out. */
  node?: string | null
  /**
   * It is true while the session database cannot be read, so that `lifecycle`, `proposal`, `note` and `parent` are
   * as they were last read. Otherwise it is left out.
   */
  stale?: boolean
  /** In SpexCode 0.7, those of `files` that a person has uploaded. */
  uploadedFiles?: readonly UploadedFile[]
  /** In SpexCode 0.7, the small pages that the agent has put into its conversation, by name. */
  widgets?: readonly Widget[]
  /** The ids of the sessions that the `zcode` harness has started under this one. It is left out if there are none. */
  zcodeChildSessionIds?: readonly string[]
}

/** The scenarios that one session's work affects, and their results. */
export interface SessionEvals {
  /** The counts, as the session's row shows them. */
  summary: EvalCounts
  /** The detail behind the counts. */
  model: SessionModel
  /** Which summary on the session's row this belongs to. */
  evalRevision: EvalRevision
  /** A digest of the model's `impact`. */
  impactRevision: string
  /** What is wrong with the worktree's files, such as a selector that names nothing. */
  diagnostics: Diagnostic[]
}

/** What a session's work changes, node by node. */
export interface SessionImpact {
  /** The commit at which the session left the main branch. */
  base: string
  /** The worktree's HEAD. */
  head: string
  /** The nodes that are affected or whose scenarios have changed, in order of id. */
  nodes: NodeImpact[]
}

/** The nodes and scenarios that a session's work affects. */
export interface SessionModel {
  /** The session's id. */
  id: string
  /** The node that the session was started for. */
  node: string | null
  /** The session's branch. */
  branch: string | null
  /** That node's title, or else the node, the branch or the start of the id. */
  title: string
  /** The affected nodes that have scenarios, or need some. Those with most results from this session come first. */
  nodes: SessionNode[]
  /** Why each node and scenario is affected. */
  impact: SessionImpact
}

/** The names in a session's record. */
export interface SessionNames {
  /** The name that a person gave it. */
  name: string | null
  /** The title that it was made with. */
  title: string | null
}

/** One affected node, as the session's worktree has it. */
export interface SessionNode {
  /** The node's id. */
  id: string
  /** Its title. */
  title: string
  /** Its colour. */
  hue: Hue
  /** Its description. */
  desc: string
  /** Whether it has an `eval.md`. */
  hasEvalFile: boolean
  /** Whether it has no `eval.md`, although the session changed user interface files that it lists. */
  uncoveredFrontend: boolean
  /** The user interface files that make `uncoveredFrontend` true. */
  unknownCoverage: string[]
  /** Why it is affected. */
  causes: Cause[]
  /** Its affected scenarios, in the order of its `eval.md`. */
  scenarios: AffectedScenario[]
  /** Every reading of those scenarios, newest first, judged at the worktree's HEAD. */
  evals: SessionReading[]
}

/** A reading, as a session sees it. */
export interface SessionReading {
  /** The scenario's name. */
  scenario: string
  /** What the scenario now says should happen. It is empty if the scenario is no longer declared. */
  expected: string
  /** The commit that was measured. */
  codeSha: string
  /** The hash of the main evidence file: the first video, or else the first file. */
  blob: string | null
  /** Whether it still applies. It is true when `staleAxes` is empty. */
  fresh: boolean
  /** The reasons why it is stale. */
  staleAxes: StaleAxis[]
  /** Whether the main evidence file is on this machine. */
  blobState: EvidenceState
  /** Whether the session filed it, or it measured one of the session's own commits. */
  inSession: boolean
  /** The kind of the main evidence file. */
  blobKind?: string
  /** Who filed the result. */
  by?: string
  /** If its code has changed, the files that have. It is left out if there are none. */
  codeDrift?: DriftFile[]
  /** What did the measuring. */
  evaluator?: string
  /** The files that show what happened, such as screenshots. It is left out if there are none. */
  evidence?: EvidenceFile[]
  /** A person's approval of it. */
  humanOk?: SignOff
  /** The remarks on this very reading. It is left out if there are none. */
  remarks?: Remark[]
  /** The issue that holds the remarks on this scenario. */
  thread?: Issue
  /** The hash of a file that says which step happens when in the video. */
  timelineBlob?: string
  /** When it was measured. */
  ts?: string
  /** How it came out. */
  verdict?: Verdict
}

/**
 * How a session stands, in one word for a person.
 *
 * - `working`: The agent is running and at work.
 * - `idle`: It is running, and has stopped working.
 * - `starting`: It is being started.
 * - `offline`: It should be running, and is not.
 * - `unknown`: It should be running, and the host could not find out whether it is.
 * - `queued`: It has not been started yet.
 * - `created`: In SpexCode 0.7, it has only just been made.
 * - `parked`: It waits for something other than a person.
 * - `asking`: It waits for the answer to a question.
 * - `error`: It has failed.
 * - `review`: It has finished, and asks for a merge.
 * - `close-pending`: It has finished, and asks to be closed.
 * - `done`: It has finished, and asks for nothing.
 * - `retired`: Its worktree is gone.
 * - `corrupt`: Its record cannot be read.
 */
export type SessionStatus =
  | 'working'
  | 'idle'
  | 'starting'
  | 'offline'
  | 'unknown'
  | 'queued'
  | 'created'
  | 'parked'
  | 'asking'
  | 'error'
  | 'review'
  | 'close-pending'
  | 'done'
  | 'retired'
  | 'corrupt'

/** A person's approval of a reading. */
export interface SignOff {
  /** Who gave it. */
  by?: string
  /** When it was given. */
  ts?: string
}

/** A node with its text. Sessions and issues play no part: `overlays` is empty, and `reviewSummary` is left out. */
export interface Spec {
  /** The folder's name. Where several folders share one, names of folders above are put before it, joined by `_`. */
  id: string
  /** The id of the nearest node in a folder above. It is null for a node at the top. */
  parent: string | null
  /** The `spec.md`, relative to the project's root. */
  path: string
  /** The `title` in the file's header, or else the id. */
  title: string
  /** Where the node stands, as worked out from git and from the sessions. */
  status: NodeStatus
  /** The `status` that the file's header states, which can be any text. */
  fmStatus: string | null
  /** The session that the last commit to the `spec.md` names, or else the `session` in its header. */
  session: string | null
  /** The node's colour, as an angle on the colour wheel. It is 210 by default, and null if it is not a number. */
  hue: number | null
  /** The `desc` in the header: a short description, or empty. */
  desc: string
  /** The paths that the header lists under `code`: the files that the spec describes. */
  code: string[]
  /** The same paths, each with its selectors. */
  codeEntries: Relation[]
  /** Those of the `code` entries that have selectors. */
  codeScoped: Relation[]
  /** The paths that the header lists under `related`: files that matter to the node, but do not change its status. */
  related: string[]
  /** The same paths, each with its selectors. */
  relatedEntries: Relation[]
  /** Those of the `related` entries that have selectors. */
  relatedScoped: Relation[]
  /** Mistakes in the two lists, such as a path that is listed twice, as sentences for a person. */
  relationProblems: string[]
  /** How many commits have changed the content of the `spec.md`. It is 0 until the file is committed. */
  version: number
  /** The subject of the last of those commits, or empty. */
  reason: string
  /** The date of that commit, in ISO 8601. */
  lastEdited: string | null
  /** How far the spec is behind its code: the sum of `behind` over `driftFiles`. */
  drift: number
  /** The `code` files that commits have changed since the spec last changed. Acknowledged commits do not count. */
  driftFiles: DriftFile[]
  /** The changes to the `spec.md` that sessions have and the main branch does not. */
  overlays: Overlay[]
  /** All that follows the header, trimmed. */
  body: string
  /** It is null if the body has neither of the two headings. */
  parts: SpecParts | null
  /** Like `driftFiles`, for the `related` files that have no selectors. SpexCode 0.7 leaves it out. */
  relatedDriftFiles?: DriftFile[]
  /** Counts of its issues and scenarios. It is left out if the node has neither. */
  reviewSummary?: ReviewSummary
}

/** The text of a `spec.md`. Its lines end in LF, however the file was saved. */
export interface SpecContent {
  /** All that follows the header, trimmed. */
  body: string
  /** It is null if the body has neither of the two headings. */
  parts: SpecParts | null
}

/** A folder under `.spec` with a `spec.md`, which describes one part of the project. */
export interface SpecNode {
  /** The folder's name. Where several folders share one, names of folders above are put before it, joined by `_`. */
  id: string
  /** The id of the nearest node in a folder above. It is null for a node at the top. */
  parent: string | null
  /** The `spec.md`, relative to the project's root. */
  path: string
  /** The `title` in the file's header, or else the id. */
  title: string
  /** Where the node stands, as worked out from git and from the sessions. */
  status: NodeStatus
  /** The `status` that the file's header states, which can be any text. */
  fmStatus: string | null
  /** The session that the last commit to the `spec.md` names, or else the `session` in its header. */
  session: string | null
  /** The node's colour, as an angle on the colour wheel. It is 210 by default, and null if it is not a number. */
  hue: number | null
  /** The `desc` in the header: a short description, or empty. */
  desc: string
  /** The paths that the header lists under `code`: the files that the spec describes. */
  code: readonly string[]
  /** The same paths, each with its selectors. */
  codeEntries: readonly Relation[]
  /** Those of the `code` entries that have selectors. */
  codeScoped: readonly Relation[]
  /** The paths that the header lists under `related`: files that matter to the node, but do not change its status. */
  related: readonly string[]
  /** The same paths, each with its selectors. */
  relatedEntries: readonly Relation[]
  /** Those of the `related` entries that have selectors. */
  relatedScoped: readonly Relation[]
  /** Mistakes in the two lists, such as a path that is listed twice, as sentences for a person. */
  relationProblems: readonly string[]
  /** How many commits have changed the content of the `spec.md`. It is 0 until the file is committed. */
  version: number
  /** The subject of the last of those commits, or empty. */
  reason: string
  /** The date of that commit, in ISO 8601. */
  lastEdited: string | null
  /** How far the spec is behind its code: the sum of `behind` over `driftFiles`. */
  drift: number
  /** The `code` files that commits have changed since the spec last changed. Acknowledged commits do not count. */
  driftFiles: readonly DriftFile[]
  /** The changes to the `spec.md` that sessions have and the main branch does not. */
  overlays: readonly Overlay[]
  /** Like `driftFiles`, for the `related` files that have no selectors. SpexCode 0.7 leaves it out. */
  relatedDriftFiles?: readonly DriftFile[]
  /** Counts of its issues and scenarios. It is left out if the node has neither. */
  reviewSummary?: ReviewSummary
  ghost?: undefined
}

/** The two parts that a spec's body can be divided into. */
export interface SpecParts {
  /** The text under `## raw source`: what a person asked for. */
  rawSource: string
  /** The text under `## expanded spec`: what was worked out from that. */
  expandedSpec: string
}

/** What a search needs of a node. */
export interface SpecText {
  /** The node's id. */
  id: string
  /** The `title` in the file's header, or else the id. */
  title: string
  /** The `spec.md`, relative to the project's root. */
  path: string
  /** The `desc` in the header, or empty. */
  desc: string
  /** All that follows the header, trimmed. */
  body: string
}

/**
 * A commit that changed a node's `spec.md`. The counts cover that file and the node's `code`, and are 0 for a
 * merge.
 */
export interface SpecVersion {
  /** The commit's id. */
  hash: string
  /** When it was written, in ISO 8601. */
  date: string
  /** Its subject. */
  reason: string
  /** The session that its message names. */
  session: string | null
  /** How many lines it added. */
  additions: number
  /** How many lines it removed. */
  deletions: number
  /** How many files it changed. */
  files: number
}

/**
 * A version of SpexCode. It decides which files are read, and which members a board has.
 *
 * - `0.6`: 0.6, which has evals and keeps its config at the project's root.
 * - `0.7`: 0.7, which has no evals, keeps its config in `.spec`, and has a database of sessions.
 */
export type SpexcodeVersion = '0.6' | '0.7'

/**
 * A reason why a reading is stale.
 *
 * - `anchor`: The commit that it measured is not in the repository.
 * - `code`: The scenario's code has changed since.
 * - `scenario`: The scenario's own text has changed since, or it is no longer declared.
 * - `remark`: A remark on the scenario is unresolved, or was resolved only after the reading.
 */
export type StaleAxis = 'anchor' | 'code' | 'scenario' | 'remark'

/** A file whose change has made a reading stale. */
export interface StaleFile {
  /** The file, as the scenario or its node lists it. */
  file: string
  /** The commits since the reading that changed it. With selectors, only those that changed what one names. */
  commits: CommitHit[]
  /** What is wrong with its selectors. With a broken selector, any change to the file makes the reading stale. */
  problems: string[]
}

/** What a cache has done since it was opened. All are totals, except where a field says "now". */
export interface Stats {
  /** Refreshes that computed some of the nodes or issues again. */
  builds: number
  /** Refreshes that only listed the sessions again. */
  splices: number
  /** Refreshes that found the project's files unchanged. */
  discharges: number
  /** Times that a new board became the one that reads return. */
  publications: number
  /** Refreshes that failed, or took longer than the build timeout. */
  failures: number
  /** Changes that only the periodic comparison with the disk found. */
  repairs: number
  /** Files and folders whose metadata was sampled. */
  filesChecked: number
  /** Files whose bytes were read. */
  filesRead: number
  /** Names that were read from the listings of folders. */
  namesListed: number
  /** Files that git tracks and that were compared with a worktree. */
  trackedCompared: number
  /** Git objects that were read. */
  objectsRead: number
  /** Texts that were parsed: specs, scenarios, readings, issues, session records, config and source files. */
  parses: number
  /** Source files that were parsed. */
  sourceParses: number
  /** Lines of `evals.ndjson` files that were parsed for the board. */
  readingLines: number
  /** Intermediate results that were computed. */
  derivations: number
  /** Session rows that were derived from records. */
  sessionRows: number
  /** Times that the table of the session database was read. */
  databaseReads: number
  /** Parts of the board, such as a node or a session, that were written as JSON. */
  unitsSerialised: number
  /** Times the whole JSON text was joined. */
  boardsJoined: number
  /** Nodes whose review rows were derived. */
  reviewNodes: number
  /** Times that a session's evals were brought up to date. */
  sessionEvals: number
  /** Findings that a check has looked for in its bases. */
  findingsCompared: number
  /** Commits whose changes are needed and were not known. */
  commitsWanted: number
  /** Wanted commits that have been compared with their parents. */
  commitsCompared: number
  /** Folders that are watched now. */
  watches: number
  /** Subscriptions that are open now. */
  subscribers: number
  /** Microseconds spent looking for changes on the disk. */
  checkUs: number
  /** Microseconds spent reading history. */
  historyUs: number
  /** Microseconds spent on specs, drift and the inputs of evals. */
  nodesUs: number
  /** Microseconds spent on freshness, selectors included. */
  evalsUs: number
  /** Microseconds spent on worktrees. */
  worktreesUs: number
  /** Microseconds spent listing sessions, the host's provider included. */
  sessionsUs: number
  /** Microseconds spent adding the sessions to the nodes and writing JSON. */
  publishUs: number
  /** Microseconds spent on review rows. */
  reviewUs: number
  /** Microseconds spent loading and writing the index. */
  indexUs: number
}

/** What the host's summariser answers. */
export interface SummaryAnswer {
  /** The host's name for what the value was computed from. */
  revision: string
  /** The counts. */
  value: EvalCounts
}

/**
 * Whether an eval summary has a current value.
 *
 * - `loading`: None has been computed yet.
 * - `updating`: There is only one from before the last change.
 * - `ready`: It is current.
 * - `error`: It could not be computed, as when the worktree is gone.
 */
export type SummaryPhase = 'loading' | 'updating' | 'ready' | 'error'

/** What the host's summariser is asked: to compute one session's eval summary. */
export interface SummaryRequest {
  /** The session's id. */
  id: string
  /** The path of its worktree. */
  path: string
  /** The generation that the answer will be shown with. */
  generation: number
}

/** A scenario that `evals.ndjson` has readings of, and that `eval.md` does not declare. */
export interface UndeclaredScenario {
  /** The name that its readings give. */
  scenario: string
  /** The newest of them. */
  reading: ReadingInfo
  /** How many there are. */
  readings: number
}

/** A file that a person has sent to an agent. */
export interface UploadedFile {
  /** Its absolute path. */
  path: string
  /** The name that it was sent under. */
  name: string
  /** When it was sent, in milliseconds since 1970. */
  uploadedAt: number
}

/** How a scenario came out. It has whatever other members its author gave it. */
export interface Verdict {
  /** `pass` or `fail`. Any other word counts as no result. */
  status: string
  /** The author's comment. */
  note?: string
}

/** A page that an agent serves on this machine. */
export interface WebPage {
  /** Its address, on a loopback host. */
  url: string
  /** A name for it that is safe in a URL: the SHA-256 of the address, in base64url. */
  key: string
}

/** The commits and readings behind one node's drift and eval counts. */
export interface Why {
  /** The node's id. */
  node: string
  /** Its `spec.md`, from the project's top folder. */
  path: string
  /** Its status on the board. */
  status: NodeStatus
  /** How many commits have changed its `spec.md`. */
  version: number
  /** The last commit that changed its `spec.md`, from which drift is counted. It is null if there is none. */
  versionCommit: CommitInfo | null
  /** The files of its `code` that have changed since. */
  drift: FileDrift[]
  /** The `related` files that have changed since. They do not count as drift. */
  relatedDrift: FileDrift[]
  /** The commits whose `Spec-OK` trailer keeps changes to those files from counting, newest first. */
  acknowledgements: Acknowledgement[]
  /** The declared scenarios whose newest reading is stale. */
  evals: JudgedScenario[]
  /** The declared scenarios whose newest reading is fresh, and is a failure. */
  failing: JudgedScenario[]
  /** The scenarios that have readings and are no longer declared. The board's counts leave them out. */
  undeclared: UndeclaredScenario[]
}

/** A small page that an agent has put into its conversation, such as a form. */
export interface Widget {
  /** Its name within the session. */
  name: string
  /** The hash of its document. */
  body: string
  /** What a person last sent from it, which can be any JSON. It is null until then. */
  state: unknown
  /** When it last changed, in ISO 8601, or empty. */
  updatedAt: string
}

/** The main checkout, or one session's worktree. */
export interface Worktree {
  /** Its folder. It is empty if the session's record is unusable. */
  path: string
  /** The session's id. It is null for the main checkout. */
  session: string | null
  /** Whether it is the main checkout. */
  isMain: boolean
  /** Its changes to specs. An archived session has none. */
  ops: Op[]
  /** Its branch, as the record gives it. */
  branch?: string | null
  /** It is `offline` while the session is being resumed, `unknown` if its record is unusable, and else left out. */
  liveness?: Liveness
  /** The node that the session works on. SpexCode 0.7 leaves it out. */
  node?: string | null
  /** The `status` as the record gives it, or `corrupt`. It is null for the main checkout. */
  status?: string | null
}
