// Checks the package as it is installed in USER_FOLDER. `install` runs this.
import assert from 'node:assert/strict'
import { copyFileSync, existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'

import { finished, inRepository, start } from './support/processes.mjs'
import { Project, until, write } from './support/project.mjs'

const cwd = process.env.USER_FOLDER

test('the example serves a board and a delta', async (t) => {
  const project = new Project()
  copyFileSync(inRepository('examples/node/board.mjs'), join(cwd, 'board.mjs'))
  const run = start(t, ['board.mjs', project.root, '1'], { cwd })
  await until(() => run.stdout.includes('graph-full') || run.stderr)
  project.title('cart', 'Basket')
  assert.equal(await run.ended, 0, run.stderr)
  assert.match(run.stdout, /"App"[^]*graph-delta \["node:cart"\]/)
})

test("the program in the package's README runs", async (t) => {
  const [, snippet] = readFileSync(inRepository('bindings/node/README.md'), 'utf8').match(/^```js\n([^]*?)^```/m)
  const run = start(t, ['--input-type=module', '--eval', snippet.replace('path/to/project', new Project().root)], { cwd })
  await until(() => run.stdout.includes('graph-full') || run.stderr)
  assert.equal(run.stderr, '')
})

test('every entry loads, and the notices came along', async (t) => {
  const script = "[require('boardcache').Cache, require('boardcache/http').createHandler, require('boardcache/spexcode').createAdapter].map((f) => f.name).join()"
  const run = await finished(t, ['--import', 'boardcache/spexcode/register', '-p', script], { cwd })
  assert.deepEqual(run, { status: 0, stdout: 'Cache,createHandler,createAdapter\n', stderr: '' })
  for (const name of ['LICENSE', 'NOTICES.md']) assert.ok(existsSync(join(cwd, 'node_modules/boardcache', name)), name)
})

test('the adapter can name its own version', async (t) => {
  const { stderr } = await finished(t, ['-e', "require('boardcache/spexcode').hostOf('9.9.9', [{}])"], { cwd })
  assert.match(stderr, /boardcache \d\S* cannot take the place of the graph cache in SpexCode 9\.9\.9/)
})

test('the declarations type a board, for both module systems', async (t) => {
  const source = `import { Cache } from 'boardcache'
    export async function title(): Promise<string> {
      await using cache = new Cache('.')
      const { data } = await cache.getBoard()
      // @ts-expect-error
      data.nodes[0].titel
      for await (const frame of cache.subscribeDeltas()) if (frame.kind === 'delta') return frame.del[0]
      return data.nodes[0].title
    }`
  const files = ['use.mts', 'use.cts']
  for (const file of files) write(join(cwd, file), source)
  const tools = inRepository('bindings/node/node_modules')
  const options = ['--noEmit', '--strict', '--module', 'node16', '--typeRoots', join(tools, '@types'), '--types', 'node']
  assert.deepEqual(await finished(t, [join(tools, 'typescript/bin/tsc'), ...options, ...files], { cwd }), { status: 0, stdout: '', stderr: '' })
})
