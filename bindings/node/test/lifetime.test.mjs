import assert from 'node:assert/strict'
import { test } from 'node:test'

import { finished, inRepository } from './support/processes.mjs'
import { Project } from './support/project.mjs'

const script = inRepository('bindings/node/test/children/lifetime.mjs')
const countsThreads = { skip: process.platform !== 'linux' }

async function plays(t, scene, stdout, project = new Project()) {
  const env = { ...process.env, UV_THREADPOOL_SIZE: '1' }
  assert.deepEqual(await finished(t, ['--expose-gc', script, scene, project.root], { env }), { status: 0, stdout, stderr: '' })
  return project
}

test('an idle cache lets the process end, and its index is flushed', async (t) => {
  const project = await plays(t, 'idle', '3\n')
  assert.equal((await project.open(t).index()).state, 'ready')
})

test('process.exit flushes the index too', async (t) => {
  const project = await plays(t, 'exit', '')
  assert.equal((await project.open(t).index()).state, 'ready')
})

test('a pending read holds the process', (t) => plays(t, 'pendingRead', '3\n'))

test('an awaited frame holds the process', (t) => plays(t, 'pendingFrame', 'delta\n'))

test('an unreferenced subscription does not', (t) => plays(t, 'unreferenced', 'waiting\n'))

test("nothing needs a thread of libuv's pool", (t) => plays(t, 'poolTaken', '2\n'))

test('a closed cache that is kept holds no board and no descriptor, and still has its stats', countsThreads, (t) =>
  plays(t, 'closedAndKept', '0 0 1\n'))

test('a cache that is collected ends its threads', countsThreads, (t) => plays(t, 'collected', 'true\n'))

test('workers terminated mid-build leave the process working, and no threads', countsThreads, (t) =>
  plays(t, 'terminated', '303 303\n', new Project(300)))
