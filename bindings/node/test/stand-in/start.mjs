// Starts the stand-in's backend with the adapter, on a project with two sessions.
import { join } from 'node:path'

import { openStream } from '../support/events.mjs'
import { startServer } from '../support/processes.mjs'
import { Project } from '../support/project.mjs'
import { installStandIn } from './install.mjs'

export const swapped = (project, env) => ({ cwd: project.root, env: { ...process.env, NODE_OPTIONS: '--import boardcache/spexcode/register', ...env } })

export async function startBackend(t, env) {
  const project = new Project()
  const paths = { s1: project.addSession('s1'), s2: project.addSession('s2') }
  const run = await startServer(t, [join(installStandIn(project), 'index.js')], swapped(project, env))
  const get = async (path, options) => (await fetch(run.url + path, options)).json()
  const call = (...words) => get('/call', { method: 'POST', body: JSON.stringify(words) })
  const rows = (members) => Object.entries(paths).map(([id, path]) => ({ id, path, ...members }))
  await call('set', { rows: rows({ liveness: 'online' }) })
  const subscribe = async () => {
    const stream = await openStream(t, `${run.url}/api/graph/stream?mode=delta`)
    await stream.seen('graph-full')
    return stream
  }
  return { project, paths, run, get, call, rows, subscribe, state: () => call('set', {}) }
}
