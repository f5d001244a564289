/**
 * Joins the wrapped functions to the adapter. They cannot import it: it imports modules that import them, and that
 * cycle would change the order in which the backend's modules start.
 */
import type { Calls } from './calls.js'

type Original = (...args: unknown[]) => unknown

let calls: Calls | undefined

export function redirectTo(target: Calls): void {
  calls = target
}

export function redirected(name: keyof Calls, original: Original): Original {
  return (...args) => {
    if (!calls) return original(...args)
    const call = calls[name] as (original: () => unknown, ...args: unknown[]) => unknown
    return call.call(calls, () => original(...args), ...args)
  }
}
