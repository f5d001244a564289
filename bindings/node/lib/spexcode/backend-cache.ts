import type { Board } from '../board.js'
import { Cache } from '../cache.js'
import { describe } from '../errors.js'
import type { BoardData, HostInputs, LogKind, LogRecord, Review, SpexcodeVersion } from '../types/generated.js'
import type { ReadOptions } from '../types/host.js'
import type { CacheHost } from './host.js'
import { forward, warn } from './log.js'
import type { Source } from './project-calls.js'
import { Reviews } from './reviews.js'
import { SessionRows } from './session-rows.js'

const WATCHERS = ['store', 'refs', 'worktrees', 'project-root']
/** Leaves the cores to the first board's rows and summaries. */
const FIRST_LINT_DELAY_MS = 1500
const ERROR_KINDS: LogKind[] = ['failure', 'watchdog', 'watch', 'index']

export interface BoardRead {
  readonly board: BoardData
  readonly json: string
  freshness: 'fresh' | 'stale'
  refreshing: boolean
  error?: string
}

export function boardRead(board: Board): BoardRead {
  return {
    get board() {
      return board.data
    },
    get json() {
      return board.json
    },
    freshness: board.fresh ? 'fresh' : 'stale',
    refreshing: board.refreshing,
    ...(board.error && { error: board.error.message }),
  }
}

/** How a guarded adapter uses the cache. */
export interface Guarding {
  spexcode: SpexcodeVersion
  /** Whether the backend's review snapshot is ours to set. */
  mayPublish(): boolean
}

/** The backend's one cache, fed with what only the backend knows. */
export class BackendCache implements Source {
  readonly reviews: Reviews
  /** A server watches. A command that builds one board does not. */
  isServer: boolean
  /** When the board last changed, in milliseconds since 1970. */
  publishedAt?: number
  lastError: { at: string; message: string } | null = null
  readonly #host: CacheHost
  readonly #guarding: Guarding | undefined
  readonly #rows: SessionRows
  /** For each board, how many of the backend's writes of issues it is known to have. */
  readonly #issueWrites = new WeakMap<Board, number>()
  #cache?: Cache
  #forgeRevision?: number
  #watches?: number

  constructor(host: CacheHost, guarding?: Guarding) {
    this.#host = host
    this.#guarding = guarding
    this.#rows = new SessionRows(host)
    this.isServer = !!guarding
    this.reviews = new Reviews((review, board) => this.#publish(review, board), (message) => this.#noteError(message))
  }

  get root(): string {
    return this.#host.repoRoot()
  }

  /** The cache reads the variable itself. */
  get disabledWatchers(): string[] {
    const disabled = (process.env.SPEXCODE_DISABLE_WATCHERS ?? '').split(',').map((name) => name.trim())
    return WATCHERS.filter((watcher) => disabled.includes(watcher))
  }

  /** It is opened on first use, when the backend's root and environment are settled. */
  get cache(): Cache {
    return (this.#cache ??= this.#open())
  }

  /** The board that a fresh read would give at once, if there is one. */
  get current(): Board | undefined {
    try {
      return this.#cache?.current
    } catch {
      // The cache logs a failed refresh itself.
      return undefined
    }
  }

  invalidate(scope: 'full' | 'sessions', sessionIds?: readonly string[]): void {
    this.#rows.noteChange(scope === 'sessions' ? sessionIds : undefined)
    this.#cache?.invalidate(scope)
  }

  /** Nothing signals the arrival of forge data, so this is called wherever the backend would have looked. */
  checkForge(): void {
    if (this.#forgeRevision !== undefined && this.#forgeRevision !== this.#host.residentForgeRevision()) this.invalidate('sessions')
  }

  /** Only the watchdog limits the wait, as in the backend's own cache. */
  async read(options?: ReadOptions): Promise<Board> {
    this.checkForge()
    if (options?.consistency === 'verified') this.#rows.noteChange()
    // A fresh board has every write that was made before the read began.
    const issueWrites = this.#host.localIssueRevision?.()
    const board = await this.cache.getBoard({ timeoutMs: Infinity, ...options })
    if (board.fresh && issueWrites) this.#issueWrites.set(board, Math.max(issueWrites, this.#issueWrites.get(board) ?? 0))
    return board
  }

  /** The backend has this board's review rows before the caller resumes. */
  async readWithReview(options?: ReadOptions): Promise<Board> {
    const board = await this.read(options)
    await this.reviews.publishFor(board)
    return board
  }

  /** The backend gets this board's review rows a little later. */
  async readAndFollowUp(options?: ReadOptions): Promise<Board> {
    const board = await this.read(options)
    this.followUp()
    return board
  }

  /** To be called when the board may have moved. */
  followUp(): void {
    this.reviews.publishSoon(() => this.read())
  }

  report(error: unknown): void {
    const message = describe(error)
    // A failed refresh has been logged, and fails each call until it is mended.
    if (!this.lastError?.message.includes(message)) warn(`SpexCode answers a call itself, because boardcache failed — ${message}`)
    this.#noteError(message)
  }

  async close(): Promise<void> {
    await this.#cache?.close()
  }

  #open(): Cache {
    const { root } = this
    this.#host.requireGitWorkspace(root)
    if (this.isServer && !this.#guarding) this.#announceDisabledWatchers()
    return new Cache(root, {
      // A backend serves the board of its own version, whatever files the project has.
      spexcode: this.#guarding?.spexcode ?? '0.6',
      watch: this.isServer,
      // Its records say when the board changed.
      debug: true,
      log: (record) => this.#log(record),
      provider: ({ changedSessions }) => this.#inputs(changedSessions),
    }).deferReadings()
  }

  #publish(review: Review, board: Board): void {
    if (!this.#guarding) return this.#host.publishReviewSnapshot(review)
    // Code that we have not seen may sort the lists in place.
    const lists = { issues: [...review.issues], evalNodes: [...review.evalNodes] }
    const issueSource = { forge: review.forgeRevision, local: this.#issueWrites.get(board) ?? 0 }
    if (this.#guarding.mayPublish()) this.#host.publishReviewSnapshot({ ...review, ...lists, ...(this.#host.localIssueRevision && { issueSource }) })
  }

  #noteError(message: string): void {
    this.lastError = { at: new Date().toISOString(), message }
  }

  #log(record: LogRecord): void {
    if (record.kind === 'cache-commit') return this.#notePublication(record)
    if (ERROR_KINDS.includes(record.kind)) this.#noteError(record.message)
    forward(record)
  }

  /** In debug mode, the backend logs each one, and reports how many folders it watches. */
  #notePublication(record: LogRecord): void {
    if (this.isServer && !this.#guarding && this.publishedAt === undefined) this.#lintSoon()
    this.publishedAt = JSON.parse(record.message).at
    if (process.env.SPEXCODE_BOARD_DEBUG !== '1') return
    forward(record)
    if (!this.isServer) return
    const { watches } = this.cache.stats()
    if (watches !== this.#watches) warn(`graph watchers — sources=1 registrations=${watches}`)
    this.#watches = watches
  }

  /** So that the first review pays only for what has changed since. A failure is met again by that review, which reports it. */
  #lintSoon(): void {
    setTimeout(() => void this.cache.lint().catch(() => {}), FIRST_LINT_DELAY_MS).unref()
  }

  #announceDisabledWatchers(): void {
    for (const name of this.disabledWatchers) {
      warn(`graph watcher '${name}' disabled via SPEXCODE_DISABLE_WATCHERS; only the patrol sees its changes`)
    }
  }

  async #inputs(changedSessions: readonly string[] | null): Promise<HostInputs> {
    const host = this.#host
    const rows = await this.#rows.inputs(changedSessions)
    // Reading the slice is also what makes the backend fetch it again.
    const forge = { ...host.residentForgeState(), host: host.resolveForgeHost(), revision: host.residentForgeRevision() }
    this.#forgeRevision = forge.revision
    return { ...rows, forge }
  }
}
