import type { Board } from '../board.js'
import { describe, hasCode } from '../errors.js'
import type { Review } from '../types/generated.js'
import { warn } from './log.js'

/** Lets a burst of changes pass, so that rows nobody reads are derived once and take nothing from its frames. */
const BACKGROUND_DELAY_MS = 250

/** Keeps the backend's review snapshot, which its routes read synchronously, in step with the board. */
export class Reviews {
  /** More background work, for which the rows are ready. */
  prepare?: (review: Review, board: Board) => Promise<void>
  readonly #publish: (review: Review, board: Board) => void
  readonly #noteError: (message: string) => void
  #requests = 0
  #published = 0
  #isScheduled = false

  constructor(publish: (review: Review, board: Board) => void, noteError: (message: string) => void) {
    this.#publish = publish
    this.#noteError = noteError
  }

  get hasPublished(): boolean {
    return this.#published > 0
  }

  /** Rows that were quick to get never give way to older ones that took longer. */
  async publishFor(board: Board): Promise<void> {
    const request = ++this.#requests
    const review = await board.review()
    if (request < this.#published) return
    this.#published = request
    this.#publish(review, board)
  }

  /** For builds that no review route waits on. The first rows take longest and replace none, so they are not put off. */
  publishSoon(read: () => Promise<Board>): void {
    if (this.#isScheduled) return
    this.#isScheduled = true
    setTimeout(async () => {
      this.#isScheduled = false
      // The cache logs a failed refresh itself.
      const board = await read().catch(() => null)
      if (board) await this.#publishAndPrepare(board).catch((error) => this.report(error))
    }, this.#requests > 0 ? BACKGROUND_DELAY_MS : 0).unref()
  }

  report(error: unknown): void {
    if (hasCode(error, 'CLOSED')) return
    const message = `review rows are not current — ${describe(error)}`
    warn(message)
    this.#noteError(message)
  }

  async #publishAndPrepare(board: Board): Promise<void> {
    await this.publishFor(board)
    await this.prepare?.(await board.review(), board)
  }
}
