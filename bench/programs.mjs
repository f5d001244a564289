// The programs that the benchmark starts, and the environment that they all get.
import { execFileSync } from 'node:child_process'
import { mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

const repository = fileURLToPath(new URL('..', import.meta.url))
const target = process.env.CARGO_TARGET_DIR ?? join(repository, 'target')

/** @typedef {{commands: Record<string, string[]>, environment: Record<string, string>}} Programs */

/** @param {string} scratch @param {string | undefined} reference @returns {Programs} */
export function programs(scratch, reference) {
  // With no agent and no forge client on its path, the reference can start neither.
  const tools = join(scratch, 'bin')
  mkdirSync(tools)
  const found = execFileSync('sh', ['-c', 'for tool in git tmux ps sh bash env; do command -v $tool; done; true'], { encoding: 'utf8' })
  for (const tool of [process.execPath, ...found.trim().split('\n')]) symlinkSync(tool, join(tools, tool.replace(/.*\//, '')))

  const backend = join(reference ?? '', 'spec-cli/dist/index.js')
  const adapter = [process.execPath, '--import', join(repository, 'bindings/node/dist/spexcode/register.mjs'), backend]
  return {
    commands: {
      generator: [join(target, 'dist/boardcache-bench')],
      crate: [join(target, 'dist/boardcache-bench'), 'driver'],
      c: [join(target, 'bench/c/driver')],
      node: [process.execPath, join(repository, 'bench/drivers/node.mjs')],
      python: [join(target, 'python-tools/bin/python'), join(repository, 'bench/drivers/python.py')],
      command: [join(target, 'dist/boardcache')],
      http: [process.execPath, join(repository, 'examples/node-server/server.mjs')],
      adapter,
      guarded: ['env', 'BOARDCACHE_ADAPTER=guarded', ...adapter],
      reference: [process.execPath, join(repository, 'bench/drivers/reference.mjs'), reference ?? ''],
      'reference http': [process.execPath, backend],
    },
    environment: {
      PATH: tools,
      HOME: join(scratch, 'user'),
      TMUX_TMPDIR: scratch,
      XDG_CACHE_HOME: join(scratch, 'cache'),
      SPEXCODE_HOME: join(scratch, 'home'),
      SPEXCODE_BOARD_BACKGROUND_START_DELAY_MS: '0',
      SPEXCODE_BOARD_TIMEOUT_MS: '3600000',
      SPEXCODE_BOARD_BUILD_TIMEOUT_MS: '3600000',
      PYTHONPATH: join(target, 'bench/python'),
      ...Object.fromEntries(['AUTHOR', 'COMMITTER'].flatMap((role) => [[`GIT_${role}_NAME`, 'bench'], [`GIT_${role}_EMAIL`, 'bench@example.test']])),
    },
  }
}
