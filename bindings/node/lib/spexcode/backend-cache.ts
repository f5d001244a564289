import type { Board } from '../board.js'
import { Cache } from '../cache.js'
import { describe } from '../errors.js'
import type { HostInputs, LogKind, LogRecord } from '../types/generated.js'
import type { ReadOptions } from '../types/host.js'
import type { Host } from './host.js'
import { forward, warn } from './log.js'
import type { Source } from './project-calls.js'
import { Reviews } from './reviews.js'

const WATCHERS = ['store', 'refs', 'worktrees', 'project-root']
/** Leaves the cores to the first board's rows and summaries. */
const FIRST_LINT_DELAY_MS = 1500
const ERROR_KINDS: LogKind[] = ['failure', 'watchdog', 'watch', 'index']

/** The backend's one cache, fed with what only the backend knows. */
export class BackendCache implements Source {
  readonly reviews: Reviews
  /** A server watches. A command that builds one board does not. */
  isServer = false
  /** When the board last changed, in milliseconds since 1970. */
  publishedAt?: number
  lastError: { at: string; message: string } | null = null
  readonly #host: Host
  #cache?: Cache
  #forgeRevision?: number
  #watches?: number

  constructor(host: Host) {
    this.#host = host
    this.reviews = new Reviews((review) => host.publishReviewSnapshot(review), (message) => this.#noteError(message))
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

  invalidate(scope: 'full' | 'sessions'): void {
    this.#cache?.invalidate(scope)
  }

  /** Nothing signals the arrival of forge data, so this is called wherever the backend would have looked. */
  checkForge(): void {
    if (this.#forgeRevision !== undefined && this.#forgeRevision !== this.#host.residentForgeRevision()) this.invalidate('sessions')
  }

  /** Only the watchdog limits the wait, as in the backend's own cache. */
  async read(options?: ReadOptions): Promise<Board> {
    this.checkForge()
    return this.cache.getBoard({ timeoutMs: Infinity, ...options })
  }

  /** The backend has this board's review rows before the caller resumes. */
  async readWithReview(options?: ReadOptions): Promise<Board> {
    const board = await this.read(options)
    await this.reviews.publishFor(board)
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
    if (this.isServer) this.#announceDisabledWatchers()
    return new Cache(root, {
      // The backend is SpexCode 0.6, and serves that board whatever files the project has.
      spexcode: '0.6',
      watch: this.isServer,
      // Its records say when the board changed.
      debug: true,
      log: (record) => this.#log(record),
      provider: () => this.#inputs(),
    }).deferReadings()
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
    if (this.isServer && this.publishedAt === undefined) this.#lintSoon()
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

  async #inputs(): Promise<HostInputs> {
    const host = this.#host
    const rows = await host.listSessions()
    // Reading the slice is also what makes the backend fetch it again.
    const forge = { ...host.residentForgeState(), host: host.resolveForgeHost(), revision: host.residentForgeRevision() }
    this.#forgeRevision = forge.revision
    return { rows, forge }
  }
}
