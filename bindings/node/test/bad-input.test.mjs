import assert from 'node:assert/strict'
import { test } from 'node:test'

import { BoardCacheError, Cache, applyFrame, createHandler } from 'boardcache'

import { Project } from './support/project.mjs'

test('each bad argument is refused in words that name it, and the cache goes on', async (t) => {
  const project = new Project()
  const { root } = project
  const cache = project.open(t)
  const board = await cache.getBoard()
  const circular = {}
  circular.rows = circular
  const calls = [
    [() => new Cache(), /root must be a string/],
    [() => new Cache(null), /root must be a string/],
    [() => new Cache(Buffer.from([0xff])), /root must be a string/],
    [() => new Cache('\ud800'), /well-formed/],
    [() => new Cache('a\0b'), /NUL/],
    [() => new Cache(''), /cannot be used/],
    [() => new Cache(new URL('data:,')), /root cannot be used/],
    [() => new Cache(root, null), /options must be an object/],
    [() => new Cache(root, { wach: true }), /wach/],
    [() => new Cache(root, { watch: 'yes' }), /expected a boolean/],
    [() => new Cache(root, { threads: 1.5 }), /1\.5/],
    [() => new Cache(root, { timeoutMs: NaN }), /timeoutMs/],
    [() => new Cache(root, { timeoutMs: -1 }), /timeoutMs/],
    [() => new Cache(root, { timeoutMs: 1n }), /timeoutMs/],
    [() => new Cache(root, { logger() {} }), /logger/],
    [() => new Cache(root, { log: 'stderr' }), /log must be a function/],
    [() => cache.getBoard(7), /options must be an object/],
    [() => cache.getBoard('newest'), /newest/],
    [() => cache.getBoard({ consistancy: 'verified' }), /consistancy/],
    [() => cache.getBoard({ forgeRevision: '1' }), /forgeRevision/],
    [() => cache.getBoard({ signal: {} }), /AbortSignal/],
    [() => cache.invalidate('everything'), /everything/],
    [() => cache.invalidate(1), /scope must be a string/],
    [() => cache.subscribeDeltas(() => {}), /options must be an object/],
    [() => cache.setHostInputs(), /must be an object/],
    [() => cache.setHostInputs('{'), /not valid/],
    [() => cache.setHostInputs(circular), /circular/],
    [() => cache.setHostInputs({ probes: { s1: { liveness: 'asleep' } } }), /asleep/],
    [() => cache.index('vacuum'), /vacuum/],
    [() => board.nodeReview(null), /id must be a string/],
    [() => board.frameSince({}), /earlier board/],
    [() => applyFrame(board.data, {}), /frame/],
    [() => createHandler(root), /needs a Cache/],
    [() => createHandler(cache, { heartbeatMs: 0 }), /heartbeatMs/],
  ]
  for (const [call, message] of calls) {
    const error = await Promise.resolve().then(call).catch((failure) => failure)
    assert.ok(error instanceof BoardCacheError, `${call} gave ${error}`)
    assert.equal(error.code, 'INVALID_ARGUMENT', String(call))
    assert.match(error.message, message)
  }
  assert.equal(await cache.getBoard(), board)
})
