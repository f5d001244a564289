/** The options that choose a revision, and those of the calls that take one. */
import { optional, text } from './arguments.js'
import { invalid } from './errors.js'
import type { RevisionArguments } from './native.js'
import type { CheckRequest, LintRequest, OwnersRequest } from './types/generated.js'
import type { Abortable } from './types/host.js'

/** A commit, or the staged changes. With neither `rev` nor `staged`, it is HEAD. */
export interface RevisionOptions extends Abortable {
  /** A name that git knows the commit by, such as `main~3`. */
  rev?: string | undefined
  /** Git's index, as if it were committed now. */
  staged?: boolean | undefined
  /** With `staged`, the commit's message, so that its `Spec-OK` trailers count. */
  message?: string | undefined
}

export interface CheckOptions extends CheckRequest, Abortable {}

export interface LintOptions extends LintRequest, Abortable {}

export interface OwnersOptions extends Omit<OwnersRequest, 'paths'>, Abortable {}

export const REVISION_OPTIONS = ['rev', 'staged', 'message', 'signal']

export function revisionArguments({ rev, staged = false, message }: RevisionOptions): RevisionArguments {
  if (typeof staged !== 'boolean') throw invalid('staged must be true or false')
  return { rev: optional(text, 'rev', rev), staged, message: optional(text, 'message', message) }
}
