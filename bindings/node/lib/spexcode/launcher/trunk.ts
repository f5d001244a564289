/**
 * `spex internal trunk`, which names the branch that the pre-commit hook guards. It follows SpexCode's rule and not the
 * board's, which would choose `master` where there is no `main`, and so start to refuse commits there.
 */
import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

import { withoutHookVariables } from '../git-environment.js'
import type { Answer } from './answer.js'

/** SpexCode takes it to be the folder that holds the git folder, wherever that is. */
function mainCheckout(): string | null {
  const words = ['rev-parse', '--path-format=absolute', '--git-common-dir']
  try {
    return dirname(withoutHookVariables(() => execFileSync('git', words, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] })).trim())
  } catch {
    return null
  }
}

export async function trunk(words: string[]): Promise<Answer | null> {
  const checkout = words.length === 0 ? mainCheckout() : null
  if (!checkout) return null
  const files = ['spexcode.json', 'spexcode.local.json'].map((name) => join(checkout, name)).filter((file) => existsSync(file))
  const configs = files.map((file) => JSON.parse(readFileSync(file, 'utf8')))
  const { mainBranch } = configs.findLast((config) => Object.hasOwn(config, 'mainBranch')) ?? {}
  return { status: 0, stdout: [mainBranch?.trim() || 'main'] }
}
