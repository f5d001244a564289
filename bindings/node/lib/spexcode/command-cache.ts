/** Opens a cache for one `spex` command, on the repository that SpexCode's own calls of git would see. */
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'

import { Cache } from '../cache.js'
import { withoutHookVariables } from './git-environment.js'

/** Git heeds these, and a cache does not. */
const UNHEEDED = ['GIT_COMMON_DIR', 'GIT_ALTERNATE_OBJECT_DIRECTORIES', 'GIT_REPLACE_REF_BASE', 'GIT_GRAFT_FILE', 'GIT_SHALLOW_FILE']

export function openCommandCache(): Cache {
  const unheeded = UNHEEDED.find((name) => process.env[name])
  if (unheeded) throw new Error(`${unheeded} is set, and only git follows it`)
  // The cache reads the environment as it is opened.
  return withoutHookVariables(() => new Cache(process.cwd(), { spexcode: '0.6', singleRead: true }))
}

/** The top of the work tree that the command runs in. */
export function projectRoot(): string {
  for (let folder = process.cwd(); folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return folder
  }
  return process.cwd()
}
