/** Gets the session rows from a backend, and only those that have changed if it can tell. */
import type { HostInputs } from '../types/generated.js'
import type { CacheHost } from './host.js'

export class SessionRows {
  readonly #host: CacheHost
  /** The sessions that the backend has named since the last listing. `null` if any may have changed. */
  #named: Set<string> | null = null
  #listsById = false

  constructor(host: CacheHost) {
    this.#host = host
  }

  /** Without `ids`, it may be any of them. */
  noteChange(ids?: readonly string[]): void {
    this.#listsById ||= !!ids?.length
    this.#named = ids?.length && this.#named ? new Set([...this.#named, ...ids]) : null
  }

  /** `seen` are the sessions whose files the cache has seen change, or `null` if it cannot tell. */
  async inputs(seen: readonly string[] | null): Promise<HostInputs> {
    const [host, named] = [this.#host, this.#named]
    this.#named = new Set()
    try {
      // The cache cannot tell after an `invalidate`, which is what brings named sessions here. With none, it is a patrol.
      const ids = this.#listsById && named && (seen || named.size > 0) ? [...new Set([...named, ...(seen ?? [])])] : []
      const some = ids.length > 0 && !host.sessionEvalProjections ? await host.listSessions(false, ids) : []
      // As in SpexCode, a row that is missing is not taken to be gone.
      if (some.length > 0 && ids.every((id) => some.some((row) => row.id === id))) return { changedRows: Object.fromEntries(some.map((row) => [row.id, row])) }
      const rows = await host.listSessions()
      return { rows, evalSummaries: host.sessionEvalProjections && Object.fromEntries(host.sessionEvalProjections(rows)) }
    } catch (error) {
      this.#named = null
      throw error
    }
  }
}
