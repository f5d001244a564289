/// <reference lib="esnext.disposable" preserve="true" />
import { addon } from './native.js'

export { Board } from './board.js'
export { Cache } from './cache.js'
export { BoardCacheError, type ErrorCode } from './errors.js'
export { type DeltaFrame, type Frame, type FullFrame, applyFrame } from './frame.js'
export { type Handler, type HandlerOptions, createHandler } from './http/index.js'
export { Subscription } from './subscription.js'
export type * from './types/board.js'
export type * from './types/host.js'
export type * from './types/review.js'
export type * from './types/status.js'

/** This library's version. */
export const version: string = addon.VERSION
