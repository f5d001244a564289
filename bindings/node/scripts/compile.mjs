// Compiles the TypeScript.
import { execFileSync } from 'node:child_process'
import { renameSync, rmSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

const folder = fileURLToPath(new URL('..', import.meta.url))
const tsc = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin', 'tsc')

/** @param {string} project @param {string} out */
function run(project, out) {
  execFileSync(process.execPath, [tsc, '--project', join(folder, project), '--outDir', out], { stdio: ['ignore', process.stderr, 'inherit'] })
}

/** The client is compiled a second time, as an ES module that a browser can load as it is. @param {string} out */
export function compile(out) {
  run('tsconfig.json', out)
  run('tsconfig.client.json', join(out, 'module'))
  renameSync(join(out, 'module/client.js'), join(out, 'client.mjs'))
  rmSync(join(out, 'module'), { recursive: true })
}

if (process.argv[1] === fileURLToPath(import.meta.url)) compile(join(folder, 'dist'))
