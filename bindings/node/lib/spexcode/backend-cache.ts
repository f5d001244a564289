import type { Board } from '../board.js'
import { Cache } from '../cache.js'
import type { HostInputs, LogRecord } from '../types/generated.js'
import type { ReadOptions } from '../types/host.js'
import type { Host } from './host.js'
import { forward, warn } from './log.js'
import { Reviews } from './reviews.js'

const WATCHERS = ['store', 'refs', 'worktrees', 'project-root']

/** The backend's one cache, fed with what only the backend knows. */
export class BackendCache {
  readonly reviews: Reviews
  /** A server watches. A command that builds one board does not. */
  isServer = false
  readonly #host: Host
  #cache?: Cache
  #forgeRevision?: number
  #watches?: number

  constructor(host: Host) {
    this.#host = host
    this.reviews = new Reviews((review) => host.publishReviewSnapshot(review))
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

  async close(): Promise<void> {
    await this.#cache?.close()
  }

  #open(): Cache {
    const root = this.#host.repoRoot()
    this.#host.requireGitWorkspace(root)
    if (this.isServer) this.#announceDisabledWatchers()
    return new Cache(root, {
      // The backend is SpexCode 0.6, and serves that board whatever files the project has.
      spexcode: '0.6',
      watch: this.isServer,
      log: (record) => this.#log(record),
      provider: () => this.#inputs(),
    }).deferReadings()
  }

  /** Commit rows come only in debug mode, where the backend also reports how many folders it watches. */
  #log(record: LogRecord): void {
    forward(record)
    if (record.kind !== 'cache-commit' || !this.isServer) return
    const { watches } = this.cache.stats()
    if (watches !== this.#watches) warn(`graph watchers — sources=1 registrations=${watches}`)
    this.#watches = watches
  }

  /** The cache reads the variable itself. */
  #announceDisabledWatchers(): void {
    const disabled = (process.env.SPEXCODE_DISABLE_WATCHERS ?? '').split(',').map((name) => name.trim())
    for (const name of WATCHERS.filter((watcher) => disabled.includes(watcher))) {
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
