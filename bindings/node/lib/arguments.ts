/** Checks the types of what callers pass. The core checks the values. */
import { fileURLToPath } from 'node:url'
import { inspect } from 'node:util'

import { describe, invalid } from './errors.js'
import type { Abortable } from './types/host.js'

const LONE_SURROGATE = /\p{Surrogate}/u

function refusal(name: string, wanted: string, value: unknown): Error {
  return invalid(`${name} must be ${wanted}, not ${inspect(value, { depth: -1, maxStringLength: 80 })}`)
}

export function text(name: string, value: unknown): string {
  if (typeof value !== 'string') throw refusal(name, 'a string', value)
  // It has no UTF-8 form, and would silently become another string.
  if (LONE_SURROGATE.test(value)) throw refusal(name, 'well-formed Unicode', value)
  return value
}

export function path(name: string, value: unknown): string {
  if (!(value instanceof URL)) return text(name, value)
  try {
    return fileURLToPath(value)
  } catch (cause) {
    throw invalid(`${name} cannot be used: ${describe(cause)}`, { cause })
  }
}

export function amount(name: string, value: unknown): number {
  if (typeof value !== 'number' || !(value >= 0)) throw refusal(name, 'a number that is not negative', value)
  return value
}

export function callback<T>(name: string, value: T): T {
  if (typeof value !== 'function') throw refusal(name, 'a function', value)
  return value
}

export function object<T extends object>(name: string, value: T): T {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) throw refusal(name, 'an object', value)
  return value
}

export function optional<T>(check: (name: string, value: unknown) => T, name: string, value: unknown): T | undefined {
  return value === undefined ? undefined : check(name, value)
}

/** A misspelt option would otherwise give a read that promises less than its caller thinks. */
export function onlyKeys(options: object, known: readonly string[]): void {
  for (const key in object('the options', options)) {
    if (!known.includes(key)) throw invalid(`the option ${inspect(key)} is none of ${known.join(', ')}`)
  }
}

/** The signal of a call's options. It throws the reason of one that has already aborted. */
export function signalOf(options: Abortable | undefined, known: readonly string[] = ['signal']): AbortSignal | undefined {
  if (options === undefined) return undefined
  onlyKeys(options, known)
  const { signal } = options
  if (signal !== undefined && typeof signal?.throwIfAborted !== 'function') throw refusal('signal', 'an AbortSignal', signal)
  signal?.throwIfAborted()
  return signal
}

/** Text is taken to be JSON already. */
export function json(name: string, value: unknown): string {
  if (typeof value === 'string') return text(name, value)
  object(name, value as object)
  try {
    return JSON.stringify(value, (_key, member) => (member instanceof Map ? Object.fromEntries(member) : member)) ?? 'null'
  } catch (cause) {
    throw invalid(`${name} cannot be written as JSON: ${describe(cause)}`, { cause })
  }
}

/** The options that are values, as the core takes them. JSON would turn some wrong ones into `null`, or drop them. */
export function plainOptionsJson(options: object): string {
  const plain = ([key, value]: [string, unknown]): [string, unknown] => {
    if (typeof value === 'number') return [key, Math.min(amount(key, value), Number.MAX_SAFE_INTEGER)]
    if (typeof value === 'string' || value instanceof URL) return [key, path(key, value)]
    if (typeof value === 'boolean' || value === undefined || value === null) return [key, value]
    throw refusal(`the option ${key}`, 'a boolean, number or path', value)
  }
  return JSON.stringify(Object.fromEntries(Object.entries(options).map(plain)))
}
