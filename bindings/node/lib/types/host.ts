/** What only Node adds to the generated types: signals and callbacks. */
import type * as generated from './generated.js'
import type { Consistency, HostInputs, LogRecord, NoticeRequest, OptionValues, SummaryAnswer } from './generated.js'

/** A `Buffer` that `Response` accepts, whichever release of Node's types is in use. */
export type Bytes = ReturnType<typeof Buffer.alloc>

export interface Abortable {
  /** Ends this caller's wait with the signal's reason. A refresh that others share goes on, and work on review rows stops. */
  signal?: AbortSignal | undefined
}

export interface ReadOptions extends Abortable {
  /** `fresh` by default. */
  consistency?: Consistency | undefined
  /** Waits for a board that was made with at least this revision of the host's forge data. */
  forgeRevision?: number | undefined
  /** Replaces the cache's own `timeoutMs`. `Infinity` is no limit. */
  timeoutMs?: number | undefined
}

export interface SubscribeOptions extends Abortable {
  /**
   * The tag of a board that the subscriber still holds. If that is one of the cache's latest boards, the first frame is
   * a patch from it. Otherwise it is the whole board.
   */
  from?: string | null | undefined
}

export interface NoticeOptions extends NoticeRequest, Abortable {}

/** Durations are in milliseconds, and `Infinity` is no limit. */
export interface CacheOptions extends OptionValues {
  /** Receives log records. There is no log by default. */
  log?: ((record: LogRecord) => unknown) | undefined
  /** Is asked for host inputs whenever sessions are listed. If it throws, the refresh fails. */
  provider?: ((request: ProviderRequest) => HostInputs | string | void | Promise<HostInputs | string | void>) | undefined
  /** Is asked for a session's eval summary, while there is a subscriber and whenever it can have changed. */
  summariser?: ((request: SummaryRequest) => SummaryAnswer | Promise<SummaryAnswer>) | undefined
}

interface HostRequest {
  /** Whether nobody waits for the answer any longer. */
  readonly cancelled: boolean
}

export type ProviderRequest = generated.ProviderRequest & HostRequest

export type SummaryRequest = generated.SummaryRequest & HostRequest
