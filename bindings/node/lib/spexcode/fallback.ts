import { describe, hasCode } from '../errors.js'
import { printable } from './printable.js'

/** SpexCode is about to meet the same fault of the project, and says so itself. */
const PROJECT_FAULTS = ['NOT_A_REPOSITORY', 'CONFIG'] as const

/** Says why a command is about to be slow. */
export function reportFallback(error: unknown): void {
  if (PROJECT_FAULTS.some((code) => hasCode(error, code))) return
  console.error(`boardcache: SpexCode answers this itself, because ${printable(describe(error).split('\n')[0])}`)
}
