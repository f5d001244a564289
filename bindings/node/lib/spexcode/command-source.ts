import type { Board } from '../board.js'
import type { Cache } from '../cache.js'
import { openCommandCache } from './command-cache.js'
import { reportFallback } from './fallback.js'
import type { Source } from './project-calls.js'
import { projectRoot } from './project.js'

/** The project as one command sees it. Nothing watches it, and no session is listed. */
export class CommandSource implements Source {
  readonly root = projectRoot()
  readonly report = reportFallback
  #cache?: Cache
  #readAhead?: Promise<Board>

  get cache(): Cache {
    if (!this.#cache) {
      this.#cache = openCommandCache()
      this.#cache.setHostInputs({ rows: [] })
    }
    return this.#cache
  }

  /** Starts the read that the next `read` gives. */
  readAhead(): void {
    this.#readAhead = this.read()
    // A command that ends before it asks has not failed.
    this.#readAhead.catch(() => {})
  }

  read(): Promise<Board> {
    const started = this.#readAhead
    this.#readAhead = undefined
    return started ?? this.cache.getBoard({ consistency: 'verified', timeoutMs: Infinity })
  }
}
