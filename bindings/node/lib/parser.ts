import { translated } from './errors.js'
import { applyFrame, wrapFrame } from './frame.js'
import { type JsonList, joinList } from './json-list.js'
import { parseFrozen } from './json.js'
import type * as native from './native.js'
import { cancellableCall, port } from './port.js'
import { mapInSlices } from './slices.js'
import type { BoardData, Review } from './types/generated.js'
import type { Bytes } from './types/host.js'
import { Queue } from './waiting.js'

type NodeRows = Review['evalNodes'][number]
type Issue = Review['issues'][number]

function isUnchanged(pieces: readonly (native.Piece | null)[], earlier: readonly unknown[]): boolean {
  return pieces.length === earlier.length && pieces.every((piece, place) => piece === place)
}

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
  /** For the deferred work on all nodes of this cache's boards. */
  readonly queue = new Queue()
  /** For the deferred work on one node, which is far shorter. */
  readonly nodes = new Queue()
  /** For the calls that only write out what a board holds. */
  readonly copies = new Queue()
  /** A node's `readings` are parsed each time that they are used, and not kept. They are most of the review. */
  defersReadings = false
  #board?: { snapshot: native.Board; data: BoardData }
  #review?: { pieces: native.Review; evalNodes: Review['evalNodes'] }
  #issues?: { snapshot: native.Board; list: Review['issues'] }
  #specTexts?: { snapshot: native.Board; list: JsonList }
  #isClosed = false

  /** From now on it remembers nothing, so that neither a closed cache nor an old board keeps a newer board alive. */
  close(): void {
    this.#isClosed = true
    this.#board = this.#review = this.#issues = this.#specTexts = undefined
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
    const places = pieces.earlierPlaces()
    const rowsOf = (earlier: number | null, place: number): NodeRows => (earlier === null ? this.#node(pieces.node(place)) : last!.evalNodes[earlier])
    const evalNodes = last && isUnchanged(places, last.evalNodes) ? last.evalNodes : Object.freeze(await mapInSlices(places, rowsOf, signal))
    if (!this.#isClosed) this.#review = { pieces, evalNodes }
    const issues = await this.copies.run(() => this.issues(snapshot, signal), signal)
    return Object.freeze({ issues, evalNodes, forgeRevision })
  }

  /** Only for a job of `copies`. */
  async issues(snapshot: native.Board, signal: AbortSignal | undefined): Promise<Review['issues']> {
    const last = this.#issues
    if (last?.snapshot === snapshot) return last.list
    const pieces = await cancellableCall<native.Piece[]>((id) => snapshot.issuePieces(port, id, last?.snapshot), signal)
    const issueOf = (piece: native.Piece): Issue => (typeof piece === 'number' ? last!.list[piece] : parseFrozen(piece.toString()))
    const list = last && isUnchanged(pieces, last.list) ? last.list : Object.freeze(await mapInSlices(pieces, issueOf, signal))
    if (!this.#isClosed) this.#issues = { snapshot, list }
    return list
  }

  /** Only for a job of `copies`. */
  async specTexts(snapshot: native.Board): Promise<Bytes> {
    const last = this.#specTexts
    if (last?.snapshot === snapshot) return last.list.bytes
    const pieces = await cancellableCall<native.Piece[]>((id) => snapshot.specTextPieces(port, id, last?.snapshot), undefined)
    const textOf = (piece: native.Piece): Bytes => (typeof piece === 'number' ? last!.list.items[piece] : piece)
    const list = last && isUnchanged(pieces, last.list.items) ? last.list : joinList(pieces.map(textOf))
    if (!this.#isClosed) this.#specTexts = { snapshot, list }
    return list.bytes
  }

  #node(rows: native.NodeRows): NodeRows {
    return this.defersReadings ? withDeferredReadings(rows) : parseFrozen(rows.json())
  }
}
