import { invalid } from './errors.js'
import { parseFrozen } from './json.js'
import type * as native from './native.js'
import type { BoardData, DeltaData, FullData } from './types/board.js'

/** One step of the change stream. */
export type Frame = FullFrame | DeltaFrame

abstract class FrameOf<Data> {
  /** The tag of the board that this frame leads to. */
  readonly to: string
  /** The event's data as text: JSON on one line. */
  readonly json: string
  #data?: Data

  /** @internal */
  constructor({ to, json }: native.Frame) {
    this.to = to
    this.json = json
  }

  /** The event's data, parsed on first use. */
  get data(): Data {
    return (this.#data ??= parseFrozen<Data>(this.json))
  }

  toJSON(): Data {
    return this.data
  }
}

export class FullFrame extends FrameOf<FullData> {
  readonly kind = 'full'
  readonly event = 'graph-full'
  declare readonly from?: undefined

  get graph(): BoardData {
    return this.data.graph
  }
}

export class DeltaFrame extends FrameOf<DeltaData> {
  readonly kind = 'delta'
  readonly event = 'graph-delta'
  /** The tag of the board that it applies to. */
  readonly from: string

  /** @internal */
  constructor(frame: native.Frame, from: string) {
    super(frame)
    this.from = from
  }

  get set(): DeltaData['set'] {
    return this.data.set
  }

  get del(): DeltaData['del'] {
    return this.data.del
  }
}

/** @internal */
export function wrapFrame(frame: native.Frame): Frame {
  return frame.from ? new DeltaFrame(frame, frame.from) : new FullFrame(frame)
}

/** The same list if the patch does not touch it. */
function patched<T extends { id: string }>(list: readonly T[], prefix: string, order: readonly string[] | undefined, patch: DeltaData): readonly T[] {
  const set = patch.set as Record<string, T | undefined>
  if (!order && !Object.keys(set).some((key) => key.startsWith(prefix))) return list
  const changed = (id: string): T | undefined => set[prefix + id]
  if (!order) return Object.freeze(list.map((item) => changed(item.id) ?? item))
  const held = new Map(list.map((item) => [item.id, item]))
  return Object.freeze(order.map((id) => changed(id) ?? held.get(id)!))
}

/** The board that `frame` leads to from `board`. What the frame does not touch is shared, not copied. */
export function applyFrame(board: BoardData | undefined, frame: Frame): BoardData {
  if (!(frame instanceof FrameOf)) throw invalid('the frame must be one that boardcache made')
  if (frame.kind === 'full') return frame.graph
  if (!board) throw invalid('a patch needs the board that it applies to')
  return Object.freeze({
    ...board,
    nodes: patched(board.nodes, 'node:', frame.set['nodes#order'], frame.data),
    sessions: patched(board.sessions, 'sess:', frame.set['sess#order'], frame.data),
    ...frame.set.meta,
  })
}
