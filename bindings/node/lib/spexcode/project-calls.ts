import type { Board } from '../board.js'
import type { Cache } from '../cache.js'

/** Makes the same call of SpexCode's own function. */
export type Original = () => unknown

/** Where the answers come from: a backend's cache, or a command's. */
export interface Source {
  readonly root: string
  readonly cache: Cache
  read(): Promise<Board>
  /** Is told why SpexCode's own function is about to run. */
  report(error: unknown): void
}

/** SpexCode's functions that read the history, for a backend or a command. Their names and results are SpexCode's own. */
export class ProjectCalls {
  readonly #source: Source

  constructor(source: Source) {
    this.#source = source
  }

  /** With other arguments, it is asked about another root or commit. */
  async loadSpecs(original: Original, root?: string, options?: unknown): Promise<unknown> {
    if (options || (root !== undefined && root !== this.#source.root)) return original()
    return this.fromBoard(original, async (board) => (await board.specs()).map(({ overlays: _overlays, ...spec }) => spec))
  }

  specHistory(original: Original, id: string): Promise<unknown> {
    return this.fromBoard(original, async (board) => (await board.specVersions(id)) ?? [])
  }

  async evalTimeline(original: Original, id: string, context?: unknown): Promise<unknown> {
    const empty = { node: id, hasEvalFile: false, scenarios: [], readings: [], retractions: [], dangling: [] }
    return context ? original() : this.fromBoard(original, async (board) => (await board.evalTimeline(id)) ?? empty)
  }

  async specLint(original: Original, ...args: unknown[]): Promise<unknown> {
    return args.length > 0 ? original() : this.#orOriginal(original, async () => (await this.#source.cache.lint()).findings)
  }

  protected fromBoard(original: Original, answer: (board: Board) => Promise<unknown>): Promise<unknown> {
    return this.#orOriginal(original, async () => answer(await this.#source.read()))
  }

  /** SpexCode's own function does not need all that ours does, such as the list of sessions, so it must not fail with it. */
  async #orOriginal(original: Original, answer: () => Promise<unknown>): Promise<unknown> {
    try {
      return await answer()
    } catch (error) {
      this.#source.report(error)
      return original()
    }
  }
}
