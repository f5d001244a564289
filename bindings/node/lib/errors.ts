import type { ErrorCode } from './types/generated.js'

/** Every failure of boardcache. `code` is stable, and the same in all bindings. */
export class BoardCacheError extends Error {
  readonly code: ErrorCode

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options)
    this.code = code
    // SpexCode's callers know this one failure by its name.
    this.name = code === 'NOT_A_REPOSITORY' ? 'GitWorkspaceError' : 'BoardCacheError'
  }
}

/** @internal */
export function invalid(message: string, options?: ErrorOptions): BoardCacheError {
  return new BoardCacheError('INVALID_ARGUMENT', message, options)
}

/** @internal */
export function hasCode(error: unknown, code: ErrorCode): boolean {
  return error instanceof BoardCacheError && error.code === code
}

/** @internal Anything can be thrown, even a value that refuses to become text. */
export function describe(thrown: unknown): string {
  try {
    return String(thrown instanceof Error ? thrown.message : thrown)
  } catch {
    return 'a value that has no text'
  }
}

/** @internal Takes what the addon threw or sent. Its other codes are those of napi, for a panic. */
export function fromNative(failure: unknown): BoardCacheError {
  const { code = '', message } = failure as { code?: string; message: string }
  return new BoardCacheError(/^[A-Z_]+$/.test(code) ? (code as ErrorCode) : 'INTERNAL', message)
}

/** @internal */
export function translated<T>(nativeCall: () => T): T {
  try {
    return nativeCall()
  } catch (failure) {
    throw fromNative(failure)
  }
}
