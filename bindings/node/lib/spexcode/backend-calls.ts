import type { Board } from '../board.js'
import type { Cache } from '../cache.js'
import { describe } from '../errors.js'
import type { SpecText } from '../types/generated.js'
import type { BackendCache } from './backend-cache.js'
import type { SessionHost, Host } from './host.js'
import { type Original, ProjectCalls } from './project-calls.js'
import { type NodeOutline, sessionExport } from './session/export.js'
import { type SessionReview, sessionReview } from './session/review.js'
import type { StreamClients } from './stream-clients.js'

/** The functions that only a backend's cache answers. Their names and results are the backend's own. */
export class BackendCalls extends ProjectCalls {
  readonly #host: Host
  readonly #sessionHost: SessionHost | undefined
  readonly #backend: BackendCache
  readonly #streamClients: StreamClients
  readonly #specTexts = new WeakMap<Board, SpecText[]>()

  constructor(host: Host, sessionHost: SessionHost | undefined, backend: BackendCache, streamClients: StreamClients) {
    super(backend)
    this.#host = host
    this.#sessionHost = sessionHost
    this.#backend = backend
    this.#streamClients = streamClients
  }

  /** It cannot wait, so the cache answers only after `readySpecTexts`, and while nothing has changed since. */
  loadSpecsLite(original: Original): unknown {
    const board = this.#backend.current
    return (board && this.#specTexts.get(board)?.map((text) => ({ ...text }))) ?? original()
  }

  async readySpecTexts(board: Board): Promise<void> {
    if (!this.#specTexts.has(board)) this.#specTexts.set(board, await board.specTexts())
  }

  async resolveLayout(original: Original, ...args: unknown[]): Promise<unknown> {
    return args.length > 0 ? original() : this.fromBoard(original, (board) => board.layout())
  }

  async buildSessionEvals(_original: Original, id: string): Promise<unknown> {
    const evals = await this.#evaluated((cache) => cache.sessionEvals(id))
    if (!evals) return null
    const { model, summary, evalRevision, impactRevision } = evals
    const { base, head, nodes } = model.impact
    return { ...model, impact: { base, head, revision: impactRevision, nodes }, summary, evalRevision }
  }

  /** SpexCode's own function has the right error for a session that cannot be reviewed. It gets its lint from us too. */
  async reviewPayload(original: Original, id: string): Promise<unknown> {
    if (!this.#sessionHost) return original()
    try {
      return await sessionReview(this.#sessionHost, this.#backend.cache, id)
    } catch (error) {
      const review = await original()
      // Otherwise the fault is the session's.
      if (review) this.#backend.report(error)
      return review
    }
  }

  async buildExportModel(original: Original, id: string): Promise<unknown> {
    const host = this.#sessionHost
    if (!host) return original()
    const evaluating = this.#evaluated((cache) => cache.sessionEvalsWithOutline<NodeOutline>(id))
    // If both fail, the review's error says more about the session.
    evaluating.catch(() => {})
    const review = (await this.reviewPayload(() => host.reviewPayload(id), id)) as SessionReview | null
    const evaluated = review && (await evaluating)
    return evaluated && sessionExport(host, review, ...evaluated)
  }

  /** It cannot wait either. While a change is being read, no summary is known to be current. */
  sessionEvalProjection(_original: Original, id: string): unknown {
    const board = this.#backend.current
    if (!board) return { phase: 'updating' }
    return board.sessions.find((row) => row.id === id)?.evalSummary ?? null
  }

  /** For the review routes, which would each start `tmux`. The board's rows are current only while they are polled. */
  listSessions(original: Original, ...args: unknown[]): unknown {
    const board = args.length === 0 && this.#streamClients.isPolling ? this.#backend.current : undefined
    return board ? Promise.resolve(board.sessions) : original()
  }

  /** The backend answers this error with 503. SpexCode's own functions would read the history, and fail more often. */
  async #evaluated<T>(evaluate: (cache: Cache) => Promise<T>): Promise<T> {
    try {
      await this.#backend.read()
      return await evaluate(this.#backend.cache)
    } catch (error) {
      throw new this.#host.SessionEvalUnavailableError(describe(error))
    }
  }
}
