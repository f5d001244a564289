import assert from 'node:assert/strict'
import { test } from 'node:test'

import { Project } from './support/project.mjs'

test('a revision has its own board, which explains its nodes', async (t) => {
  const project = new Project()
  project.write('src/cart.js', 'export function run() { return 1 }\n')
  project.commit()
  const cache = project.open(t)
  const [before, live] = [await cache.boardAt('HEAD~'), await cache.getBoard()]
  assert.deepEqual([before, live].map(({ data }) => data.nodes[1].drift), [0, 1])
  assert.equal((await cache.boardAt({ rev: 'main' })).tag, live.tag)
  assert.equal(await cache.getBoard(), live)
  const { drift, evals } = await live.why('cart')
  assert.deepEqual([drift[0].commits[0].id, evals[0].files[0].commits[0].selectors], [project.git('rev-parse', 'HEAD'), ['run']])
  assert.equal(await before.why('crat'), null)
  await assert.rejects(cache.boardAt('nowhere'), { code: 'INVALID_ARGUMENT', message: /"nowhere"/ })
})

test('a check finds what the staged changes make worse', async (t) => {
  const project = new Project()
  project.write('src/cart.js', 'export function run() { return 1 }\n')
  project.git('add', '-A')
  const cache = project.open(t)
  const kinds = async (options) => (await cache.check(options)).findings.map(({ kind }) => kind)
  assert.deepEqual(await kinds({ staged: true }), ['drift', 'stale'])
  assert.deepEqual(await kinds({ staged: true, base: 'main', message: 'Give one\n\nSpec-OK: cart\n' }), ['stale'])
  assert.deepEqual(await kinds(), [])
  for (const options of [{ staged: 'yes' }, { staged: true, rev: 'HEAD' }, { bsae: 'main' }]) {
    await assert.rejects(cache.check(options), { code: 'INVALID_ARGUMENT' })
  }
  await assert.rejects(cache.check({ signal: AbortSignal.abort() }), { name: 'AbortError' })
})

test('the lint and the owners follow the disk', async (t) => {
  const project = new Project()
  const cache = project.open(t)
  const { paths } = await cache.owners(['src/cart.js:1'])
  assert.deepEqual(paths[0].governors.map(({ node }) => node), ['cart'])
  const errors = async (options) => (await cache.lint(options)).findings.filter(({ level }) => level === 'error').map(({ rule }) => rule)
  assert.deepEqual(await errors(), [])
  project.git('rm', '-q', 'src/cart.js')
  assert.deepEqual(await errors(), ['integrity'])
  assert.deepEqual(await errors({ rev: 'HEAD' }), [])
  assert.equal((await cache.check({ staged: true })).passed, false)
  await assert.rejects(cache.lint({ evlas: true }), { code: 'INVALID_ARGUMENT', message: /evlas/ })
  await assert.rejects(cache.owners('src/cart.js'), { code: 'INVALID_ARGUMENT' })
  await assert.rejects(cache.lint({ signal: AbortSignal.abort() }), { name: 'AbortError' })
})
