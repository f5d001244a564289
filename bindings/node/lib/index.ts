/// <reference lib="esnext.disposable" preserve="true" />
import { addon } from './native.js'

export { Board } from './board.js'
export { Cache } from './cache.js'
export { BoardCacheError } from './errors.js'
export { type DeltaFrame, type Frame, type FullFrame, applyFrame } from './frame.js'
export { type FetchHandler, type Handler, type HandlerOptions, createFetchHandler, createHandler } from './http/index.js'
export type { CheckOptions, LintOptions, OwnersOptions, RevisionOptions } from './revisions.js'
export { Subscription } from './subscription.js'
export type * from './types/generated.js'
export type { Abortable, Bytes, CacheOptions, NoticeOptions, ProviderRequest, ReadOptions, SubscribeOptions, SummaryRequest } from './types/host.js'

/** This library's version. */
export const version: string = addon.VERSION
