import * as client from './client.js'
import { translated } from './errors.js'
import { parseFrozen } from './json.js'
import type * as native from './native.js'
import type { BoardData, DeltaData, FullData } from './types/generated.js'
import type { Bytes } from './types/host.js'

/** One step of the change stream. It is immutable, and all subscriptions give the same object for it. */
export type Frame = FullFrame | DeltaFrame

abstract class FrameOf<Data> {
  /** The tag of the board that this frame leads to. */
  readonly to: string
  /** Whether no other board has that tag. It is false only where the board has no `etag`. */
  readonly hasUniqueTag: boolean
  readonly #handle: native.Frame
  #json?: string
  #eventBytes?: Bytes
  #data?: Data

  /** @internal */
  constructor(handle: native.Frame) {
    this.to = handle.tag()
    this.hasUniqueTag = handle.hasUniqueTag()
    this.#handle = handle
    handle.weigh()
  }

  /** The event's data as text: JSON on one line. */
  get json(): string {
    return (this.#json ??= translated(() => this.#handle.json()))
  }

  /** The whole server-sent event in UTF-8, ready to send. It is copied once and shared by its readers: do not write to it. */
  get eventBytes(): Bytes {
    return (this.#eventBytes ??= translated(() => this.#handle.eventBytes()))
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
  constructor(handle: native.Frame, from: string) {
    super(handle)
    this.from = from
  }

  get set(): DeltaData['set'] {
    return this.data.set
  }

  get del(): DeltaData['del'] {
    return this.data.del
  }
}

/** The frames that somebody still holds. Tags name content, so a frame's two tags decide its bytes, in any cache. */
const liveFrames = new Map<string, WeakRef<Frame>>()
const collectedFrames = new FinalizationRegistry<string>((key) => {
  // The key may have been given to a new frame since.
  if (!liveFrames.get(key)?.deref()) liveFrames.delete(key)
})

/** @internal Takes the handle over. */
export function wrapFrame(handle: native.Frame): Frame {
  const from = handle.earlierTag()
  const key = `${from}>${handle.tag()}`
  const isShared = handle.hasUniqueTag()
  const known = isShared && liveFrames.get(key)?.deref()
  if (known) {
    handle.release()
    return known
  }
  const frame = from === null ? new FullFrame(handle) : new DeltaFrame(handle, from)
  Object.freeze(frame)
  if (isShared) {
    liveFrames.set(key, new WeakRef(frame))
    collectedFrames.register(frame, key)
  }
  return frame
}

/** The same as in `boardcache/client`, except that it throws a `BoardCacheError`. */
export function applyFrame(board: BoardData | null | undefined, frame: client.AnyFrame): BoardData {
  return translated(() => client.applyFrame(board, frame))
}
