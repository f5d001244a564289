import type { Board } from '../board.js'
import { describe } from '../errors.js'
import type { SpecText } from '../types/generated.js'
import type { BackendCache } from './backend-cache.js'
import type { Host } from './host.js'
import type { StreamClients } from './stream-clients.js'

/** Makes the same call of the backend's own function. */
type Original = () => unknown

/** The backend's functions that the cache answers. Their names and results are the backend's own. */
export class Calls {
  readonly #host: Host
  readonly #backend: BackendCache
  readonly #streamClients: StreamClients
  readonly #specTexts = new WeakMap<Board, SpecText[]>()

  constructor(host: Host, backend: BackendCache, streamClients: StreamClients) {
    this.#host = host
    this.#backend = backend
    this.#streamClients = streamClients
  }

  /** With arguments, it is asked about another root or commit. */
  async loadSpecs(original: Original, ...args: unknown[]): Promise<unknown> {
    if (args.length > 0) return original()
    return this.#fromBoard(original, async (board) => (await board.specs()).map(({ overlays: _overlays, ...spec }) => spec))
  }

  /** It cannot wait, so the cache answers only after `readySpecTexts`, and while nothing has changed since. */
  loadSpecsLite(original: Original): unknown {
    const board = this.#backend.current
    return (board && this.#specTexts.get(board)?.map((text) => ({ ...text }))) ?? original()
  }

  async readySpecTexts(board: Board): Promise<void> {
    if (!this.#specTexts.has(board)) this.#specTexts.set(board, await board.specTexts())
  }

  specHistory(original: Original, id: string): Promise<unknown> {
    return this.#fromBoard(original, (board) => board.specVersions(id))
  }

  async resolveLayout(original: Original, ...args: unknown[]): Promise<unknown> {
    return args.length > 0 ? original() : this.#fromBoard(original, (board) => board.layout())
  }

  async evalTimeline(original: Original, id: string, context?: unknown): Promise<unknown> {
    return context ? original() : this.#fromBoard(original, (board) => board.evalTimeline(id))
  }

  async buildSessionEvals(_original: Original, id: string): Promise<unknown> {
    try {
      await this.#backend.read()
      const evals = await this.#backend.cache.sessionEvals(id)
      if (!evals) return null
      const { model, summary, evalRevision, impactRevision } = evals
      const { base, head, nodes } = model.impact
      return { ...model, impact: { base, head, revision: impactRevision, nodes }, summary, evalRevision }
    } catch (error) {
      throw new this.#host.SessionEvalUnavailableError(describe(error))
    }
  }

  /** It cannot wait either. While a change is being read, no summary is known to be current. */
  sessionEvalProjection(_original: Original, id: string): unknown {
    const board = this.#backend.current
    if (!board) return { phase: 'updating' }
    return board.data.sessions.find((row) => row.id === id)?.evalSummary ?? null
  }

  /** For the review routes, which would each start `tmux`. The board's rows are current only while they are polled. */
  listSessions(original: Original, ...args: unknown[]): unknown {
    const board = args.length === 0 && this.#streamClients.isPolling ? this.#backend.current : undefined
    return board ? Promise.resolve(board.data.sessions) : original()
  }

  /** These do not need all that a board does, such as the list of sessions, so they must not fail with it. */
  async #fromBoard(original: Original, answer: (board: Board) => Promise<unknown>): Promise<unknown> {
    // The cache logs a failed refresh itself.
    const board = await this.#backend.read().catch(() => null)
    return board ? answer(board) : original()
  }
}
