/** Whether SpexCode's lint of specs has a rule that ours lacks. This does not load the addon. */
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

import type { LintRule } from '../../types/generated.js'
import { type Installation, rulesOf } from '../installation.js'

const COMMON: LintRule[] = ['integrity', 'one-govern', 'id-format', 'mention', 'living', 'anchor-drift', 'drift', 'anchor', 'confusable-id', 'coverage', 'owners']
const KNOWN: Record<string, LintRule[]> = { '0.6': [...COMMON, 'related-drift'], '0.7': [...COMMON, 'diagram-id', 'diagram-source'] }

const NAMED = /[{,]\s*rule:\s*(['"`])(?<name>[^'"`]*)\1\s*[,}]/g
const ANY = /[{,]\s*rule\s*[:,}]/g

const withoutComments = (text: string): string => text.replace(/^\s*\/\/.*$/gm, '')

export function lintSource({ folder, extension }: Installation): string {
  const file = join(folder, `lint${extension}`)
  return existsSync(file) ? readFileSync(file, 'latin1') : ''
}

/** The rules that the text gives to findings. */
export function rulesIn(text: string): string[] {
  return text.includes('rule:') ? [...withoutComments(text).matchAll(NAMED)].map(({ groups }) => groups!.name) : []
}

/** Why SpexCode has to decide, if it has. `lint` is the source of its lint, and `others` are searched too. */
export function unknownRule(installation: Installation, lint: string, others: string[] = []): string | null {
  const [known, named] = [KNOWN[rulesOf(installation)] as string[], rulesIn(lint)]
  const unknown = [...named, ...others.flatMap(rulesIn)].find((name) => !known.includes(name))
  if (unknown !== undefined) return `its lint has the rule ${unknown}, which boardcache does not know`
  return (withoutComments(lint).match(ANY)?.length ?? 0) > named.length ? 'its lint has a rule whose name is computed' : null
}
