import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'

import { until } from './project.mjs'

export const inRepository = (path) => fileURLToPath(new URL(`../../../../${path}`, import.meta.url))

/** Starts Node. `ended` gives the exit code, or the signal; one that hangs is killed after a minute. */
export function start(t, args, options) {
  const child = spawn(process.execPath, args, { timeout: 60_000, killSignal: 'SIGKILL', ...options })
  const run = { child, stdout: '', stderr: '', ended: once(child, 'close').then(([code, signal]) => code ?? signal) }
  for (const stream of ['stdout', 'stderr']) child[stream].setEncoding('utf8').on('data', (text) => (run[stream] += text))
  t.after(() => {
    child.kill()
    return run.ended
  })
  return run
}

export async function finished(t, args, options) {
  const run = start(t, args, options)
  const status = await run.ended
  return { status, stdout: run.stdout, stderr: run.stderr }
}

/** Starts a server that prints its URL. */
export async function startServer(t, args, options) {
  const run = start(t, args, options)
  await until(() => run.stdout.includes('\n') || run.child.exitCode !== null)
  if (!run.stdout) throw new Error(run.stderr)
  return Object.assign(run, { url: run.stdout.trim().replace(/\/$/, '') })
}
