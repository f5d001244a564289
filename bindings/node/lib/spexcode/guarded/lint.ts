/** `spex spec lint` under a SpexCode that is not supported. That decides, until ours has given the same findings. */
import { spawnSync } from 'node:child_process'
import { isDeepStrictEqual } from 'node:util'

import type { LintReport } from '../../types/generated.js'
import { reportFallback } from '../fallback.js'
import { type Installation, rulesOf } from '../installation.js'
import type { Answer } from '../launcher/answer.js'
import { NOTHING_CLAIMED, type SpecLint, parseSpecLint, specLintAnswer } from '../launcher/lint.js'
import { lintSource, rulesIn, unknownRule } from '../launcher/rules.js'
import { readRecord, writeRecord } from '../records.js'
import { hashOf, sourcesOf } from './sources.js'

/** Findings may differ only because of a file that SpexCode reads wrongly, so the two are compared again after this. */
const RETRY_MS = 24 * 3600 * 1000

/** A check proves something only for its form of the command, and for the rules that had findings. */
function kindsIn({ pending }: SpecLint, { skipped, findings }: LintReport): string[] {
  return [skipped ? 'skipped' : pending ? 'pending' : 'disk', ...new Set(findings.map(({ level, rule }) => `${level} ${rule}`))]
}

/** The messages are left out, since ours are in our own words. */
function comparable({ findings, sourceFiles, ...others }: LintReport): unknown {
  const rows = findings.map(({ level, rule, spec, file }) => JSON.stringify([level, rule, spec, file]))
  return [others.projection, others.schemaVersion, sourceFiles.toSorted(), rows.toSorted()]
}

/** `null` if SpexCode's lint did not end with a verdict. */
function agreesWithOwn(launcher: string, lint: SpecLint, ours: LintReport): boolean | null {
  const words = [launcher, 'spec', 'lint', '--json', ...(lint.pending ? ['--pending', lint.pending] : [])]
  const { status, stdout } = spawnSync(process.execPath, words, { env: { ...process.env, BOARDCACHE_ADAPTER: 'off' }, encoding: 'utf8', maxBuffer: Infinity })
  if (status === null) return null
  if (status !== specLintAnswer(ours, true).status) return false
  try {
    return status === NOTHING_CLAIMED || isDeepStrictEqual(comparable(JSON.parse(stdout)), comparable(ours))
  } catch {
    return false
  }
}

/** With `null`, the launcher goes on, and SpexCode's own lint decides. */
export async function guardedSpecLint(launcher: string, installation: Installation, words: string[]): Promise<Answer | null> {
  const lint = parseSpecLint(words)
  if (!lint) return null
  const sources = sourcesOf(installation)
  const [hash, spexcode] = [hashOf(installation, sources), installation.version]
  const record = readRecord('lint', hash)
  if (record?.mode === 'off' && record.ageMs < RETRY_MS) return null
  const stepAside = (reason: string): null => {
    writeRecord('lint', { mode: 'off', spexcode, reason, hash, proven: [] })
    reportFallback(reason)
    return null
  }
  const proven = record?.proven ?? []
  if (proven.length === 0) {
    const source = lintSource(installation)
    const reason = rulesIn(source).length > 0 ? unknownRule(installation, source, [...sources.values()]) : 'the rules of its lint cannot be found'
    if (reason) return stepAside(reason)
  }

  const ours = await lint.report(rulesOf(installation))
  const kinds = kindsIn(lint, ours)
  if (kinds.every((kind) => proven.includes(kind))) return specLintAnswer(ours, lint.isJson)
  const agrees = agreesWithOwn(launcher, lint, ours)
  if (agrees) writeRecord('lint', { mode: 'guarded', spexcode, hash, proven: [...new Set([...proven, ...kinds])] })
  // Files that changed in between explain a difference.
  else if (agrees === false && (await lint.report(rulesOf(installation))).tag === ours.tag) return stepAside("its lint and boardcache's give different findings")
  // If it agrees, SpexCode has just decided this too.
  return agrees ? specLintAnswer(ours, lint.isJson) : null
}
