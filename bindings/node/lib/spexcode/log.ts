/** Writes to the backend's log, in the words that its operators and tests search for. */
import type { LogRecord } from '../types/generated.js'

export function warn(line: string): void {
  console.warn(`spec-cli: ${line}`)
}

export function forward({ kind, message }: LogRecord): void {
  switch (kind) {
    case 'cache-commit':
      return warn(`graph cache ${message}`)
    case 'budget':
      return warn(`/api/graph ${message}`)
    case 'watchdog':
      return warn(`/api/graph ${message.replace(/^the refresh/, 'build')}`)
    case 'failure':
      return warn(`/api/graph build failed — ${message}`)
    case 'patrol-repair':
      return warn(message)
    default:
      return warn(`graph ${kind}: ${message}`)
  }
}
