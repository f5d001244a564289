/** `spex spec lint`, `spex eval lint` and `spex internal check-staged`. Hooks read their statuses and the start of each line. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'

import type { LintFinding, LintReport, SpexcodeVersion } from '../../types/generated.js'
import { printable } from '../printable.js'
import { projectRoot } from '../project.js'
import type { Answer } from './answer.js'
import { ask } from './ask.js'

/** Tells the hook that the commit touches nothing that a spec claims. */
export const NOTHING_CLAIMED = 76

const DRIFT_ADVICE = [
  '',
  'DRIFT: code has changed since the spec that governs it did. To see how:',
  '  git diff $(git log -1 --format=%H -- <spec.md>)..HEAD -- <file>',
  'Read the spec against that change, and then do the one thing that is true:',
  '  • The intended behaviour has changed: rewrite the spec, and commit it.',
  '  • The spec still holds: spex spec ack <node> --reason "<why>"',
  '  • The code is wrong: correct it, and then acknowledge.',
  '  • The node should not govern this file: correct its `code` list.',
  '  • The spec has strayed from its raw source, or the file serves too many specs: mend that, or file an issue.',
  'Acknowledgements are read at review, so never give one without checking.',
]

function lineOf({ level, rule, msg }: LintFinding): string {
  return `  ${level === 'error' ? '✗' : '•'} ${rule}: ${printable(msg)}`
}

function specLintFlags(words: string[]): { isJson: boolean; pending?: string } | null {
  const [flag, pending, ...more] = words.filter((word) => word !== '--json')
  const isJson = words.includes('--json')
  if (flag === undefined) return { isJson }
  const isWhole = flag === '--pending' && pending === words[words.indexOf(flag) + 1] && more.length === 0
  return isWhole && /^[^-]/.test(pending ?? '') ? { isJson, pending } : null
}

/** What one `spex spec lint` asks for. */
export interface SpecLint {
  isJson: boolean
  pending?: string | undefined
  report(spexcode?: SpexcodeVersion): Promise<LintReport>
}

export function parseSpecLint(words: string[]): SpecLint | null {
  const flags = specLintFlags(words)
  if (!flags) return null
  const { pending } = flags
  const onlyIfClaimed = process.env.SPEXCODE_GATE_SCOPE_ONLY === '1'
  // To SpexCode, `--pending HEAD` means the disk, except in deciding whether anything is claimed.
  if (pending === 'HEAD' && onlyIfClaimed) return null
  const subject = pending && pending !== 'HEAD' ? { pending, onlyIfClaimed } : {}
  return { ...flags, report: (spexcode) => ask((cache, signal) => cache.lint({ ...subject, signal }), spexcode) }
}

export async function specLint(words: string[]): Promise<Answer | null> {
  const lint = parseSpecLint(words)
  return lint && specLintAnswer(await lint.report(), lint.isJson)
}

export function specLintAnswer({ projection, schemaVersion, sourceFiles, findings, skipped }: LintReport, isJson: boolean): Answer {
  if (skipped) return { status: NOTHING_CLAIMED, stderr: findings.map(lineOf) }
  const errors = findings.filter(({ level }) => level === 'error').length
  const status = errors > 0 ? 1 : 0
  if (isJson) return { status, stdout: [JSON.stringify({ projection, schemaVersion, sourceFiles, findings }, null, 2)] }
  const totals = `spex spec lint: ${errors} error(s), ${findings.length - errors} warning(s)`
  const hasDrift = findings.some(({ rule }) => rule === 'drift' || rule === 'anchor-drift')
  return { status, stderr: [...findings.map(lineOf), totals, ...(hasDrift ? DRIFT_ADVICE : [])] }
}

function evalTotals(findings: LintFinding[]): string {
  const count = (rule: string): number => findings.reduce((sum, finding) => sum + (finding.rule === rule ? (finding.count ?? 1) : 0), 0)
  const always = [`${count('eval-schema')} malformed`, `${count('eval-drift')} stale`, `${count('eval-missing')} missing`, `${count('eval-coverage')} coverage gap(s)`]
  const ifAny = [`${count('eval-dangling')} dangling`, `${count('eval-owners')} over-owned`].filter((part) => !part.startsWith('0 '))
  const nodes = new Set(findings.flatMap(({ spec }) => spec ?? []))
  return `${nodes.size} node(s) flagged (${[...always, ...ifAny].join(', ')})`
}

function scopeLine({ base, paths }: { base: string; paths: number }): string {
  const config = join(projectRoot(), 'spexcode.json')
  return `spex eval lint --changed scope: base=${base} paths=${paths} config=${existsSync(config) ? printable(config) : 'defaults'}`
}

export async function evalLint(words: string[]): Promise<Answer | null> {
  if (words.some((word) => word !== '--changed')) return null
  const changed = words.length > 0
  const { findings, changes } = await ask((cache, signal) => cache.lint({ evals: true, changed, signal }))
  const totals = `spex eval lint${changed ? ' --changed' : ''}: ${evalTotals(findings)}`
  return { status: 0, stderr: [...(changes ? [scopeLine(changes)] : []), ...findings.map(lineOf), totals] }
}

export async function checkStaged(words: string[]): Promise<Answer | null> {
  if (words.length > 0) return null
  const { findings } = await ask((cache, signal) => cache.lint({ evals: true, preCommit: true, signal }))
  return { status: findings.length > 0 ? 1 : 0, stderr: findings.map(({ msg }) => `✗ SpexCode eval: ${printable(msg)}`) }
}
