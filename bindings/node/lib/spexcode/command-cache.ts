/** Opens a cache for one `spex` command, on the repository that SpexCode's own calls of git would see. */
import { Cache } from '../cache.js'
import type { SpexcodeVersion } from '../types/generated.js'
import { withoutHookVariables } from './git-environment.js'

/** Git heeds these, and a cache does not. */
const UNHEEDED = ['GIT_COMMON_DIR', 'GIT_ALTERNATE_OBJECT_DIRECTORIES', 'GIT_REPLACE_REF_BASE', 'GIT_GRAFT_FILE', 'GIT_SHALLOW_FILE']

export function openCommandCache(spexcode: SpexcodeVersion = '0.6'): Cache {
  const unheeded = UNHEEDED.find((name) => process.env[name])
  if (unheeded) throw new Error(`${unheeded} is set, and only git follows it`)
  // The cache reads the environment as it is opened.
  return withoutHookVariables(() => new Cache(process.cwd(), { spexcode, singleRead: true }))
}
