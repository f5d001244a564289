import { setImmediate } from 'node:timers/promises'

import { translated } from './errors.js'
import { applyFrame, wrapFrame } from './frame.js'
import { parseFrozen } from './json.js'
import type * as native from './native.js'
import { cancellableCall, port } from './port.js'
import type { BoardData, Review } from './types/generated.js'
import { Queue } from './waiting.js'

/** How long the review rows are parsed for before the event loop gets a turn. */
const SLICE_MS = 2

type NodeRows = Review['evalNodes'][number]

function withDeferredReadings(rows: native.NodeRows): NodeRows {
  return Object.freeze({
    ...parseFrozen<NodeRows>(rows.jsonWithoutReadings()),
    get readings() {
      return parseFrozen<NodeRows>(rows.json()).readings
    },
  })
}

/** Remembers what one cache's boards were last parsed to, so that only the difference is parsed next. */
export class Parser {
  /** For all deferred work on this cache's boards. */
  readonly queue = new Queue()
  /** For the calls that only write out what a board holds. */
  readonly copies = new Queue()
  /** A node's `readings` are parsed each time that they are used, and not kept. They are most of the review. */
  defersReadings = false
  #board?: { snapshot: native.Board; data: BoardData }
  #review?: { pieces: native.Review; rows: Review }
  #isClosed = false

  /** From now on it remembers nothing, so that neither a closed cache nor an old board keeps a newer board alive. */
  close(): void {
    this.#isClosed = true
    this.#board = this.#review = undefined
  }

  board(snapshot: native.Board): BoardData {
    const last = this.#board
    const frame = last && translated(() => snapshot.frameSince(last.snapshot))
    const data = frame ? applyFrame(last.data, wrapFrame(frame)) : (last?.data ?? parseFrozen<BoardData>(snapshot.json()))
    if (!this.#isClosed) this.#board = { snapshot, data }
    return data
  }

  /** Only for a job of `queue`. */
  async review(snapshot: native.Board, forgeRevision: number, signal: AbortSignal | undefined): Promise<Review> {
    const last = this.#review
    const pieces = await cancellableCall<native.Review>((id) => snapshot.review(port, id, last?.pieces), signal)
    const newIssues = pieces.newIssuesJson()
    let sliceStart = performance.now()
    const issues = newIssues === null ? last!.rows.issues : parseFrozen<Review['issues']>(newIssues)
    const evalNodes: NodeRows[] = []
    for (const [place, earlierPlace] of pieces.earlierPlaces().entries()) {
      if (performance.now() - sliceStart > SLICE_MS) {
        await setImmediate()
        signal?.throwIfAborted()
        sliceStart = performance.now()
      }
      evalNodes.push(earlierPlace === null ? this.#node(pieces.node(place)) : last!.rows.evalNodes[earlierPlace])
    }
    const rows = Object.freeze({ issues, evalNodes: Object.freeze(evalNodes), forgeRevision })
    if (!this.#isClosed) this.#review = { pieces, rows }
    return rows
  }

  #node(rows: native.NodeRows): NodeRows {
    return this.defersReadings ? withDeferredReadings(rows) : parseFrozen(rows.json())
  }
}
