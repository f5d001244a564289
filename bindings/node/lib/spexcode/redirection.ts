/**
 * Joins the wrapped functions to the adapter. They cannot import it: it imports modules that import them, and that
 * cycle would change the order in which the backend's modules start.
 */
import type { BackendCalls } from './backend-calls.js'

type Original = (...args: unknown[]) => unknown

let calls: Partial<BackendCalls> = {}

/** A function that `target` lacks stays SpexCode's own. */
export function redirectTo(target: Partial<BackendCalls>): void {
  calls = target
}

export function redirected(name: keyof BackendCalls, original: Original): Original {
  return (...args) => {
    const call = calls[name] as ((original: () => unknown, ...args: unknown[]) => unknown) | undefined
    return call ? call.call(calls, () => original(...args), ...args) : original(...args)
  }
}
