/** Git sets some of these for its hooks. SpexCode removes all four whenever it runs git, so it never sees a temporary index. */
const HOOK_VARIABLES = ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE', 'GIT_OBJECT_DIRECTORY']

/** They are back afterwards, for SpexCode's own code. */
export function withoutHookVariables<T>(work: () => T): T {
  const saved = HOOK_VARIABLES.filter((name) => name in process.env).map((name) => [name, process.env[name]])
  for (const name of HOOK_VARIABLES) delete process.env[name]
  try {
    return work()
  } finally {
    Object.assign(process.env, Object.fromEntries(saved))
  }
}
