// A session's review and the export of its evals, in a backend.
import assert from 'node:assert/strict'
import { rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'

import { startBackend } from './stand-in/start.mjs'
import { write } from './support/project.mjs'

function commitIn(project, worktree) {
  project.git('-C', worktree, 'add', '-A')
  project.git('-C', worktree, 'commit', '-qm', 'work')
}

test("a review compares the session's branch with main, and follows the lint of the backend's checkout", async (t) => {
  const { project, paths, call, state } = await startBackend(t)
  const odd = 'a "b" => $(c)\t\n.txt'
  write(join(paths.s1, 'src/cart.js'), 'export function run() { return 2 }\n// more\n')
  write(join(paths.s1, odd), 'one\n')
  write(join(paths.s1, 'image'), '\0')
  project.git('-C', paths.s1, 'mv', '.spec/app/login/eval.md', '.spec/app/eval.md')
  project.git('-C', paths.s1, 'rm', '-q', '.spec/.issues/slow.md')
  rmSync(join(paths.s1, 'src/login.js'))
  symlinkSync('cart.js', join(paths.s1, 'src/login.js'))
  commitIn(project, paths.s1)
  write(join(paths.s1, 'new/one'), '')
  write(join(paths.s1, 'new/two'), '')
  const review = await call('reviewPayload', 's1')
  assert.deepEqual(review, {
    id: 's1',
    node: null,
    branch: 'node/s1',
    label: 'S1',
    ahead: 1,
    dirtyNonRuntime: 2,
    diff: [
      { path: '.spec/.issues/slow.md', status: 'deleted', additions: 0, deletions: 4 },
      { path: '.spec/app/eval.md', oldPath: '.spec/app/login/eval.md', status: 'renamed', additions: 0, deletions: 0 },
      { path: odd, status: 'added', additions: 1, deletions: 0 },
      { path: 'image', status: 'added', additions: 0, deletions: 0 },
      { path: 'src/cart.js', status: 'modified', additions: 2, deletions: 1 },
      { path: 'src/login.js', status: 'type-changed', additions: 1, deletions: 1 },
    ],
    // The one warning is that the project names no source folder.
    gates: { conflictsWithMain: false, lint: { errorCount: 0, warningCount: 1 } },
    proposal: { kind: 'merge', note: 'Ready' },
  })

  project.write('src/cart.js', 'export function run() { return 3 }\n')
  project.commit()
  project.write('.spec/app/spec.md', '[[nobody]]')
  assert.deepEqual(await call('reviewPayload', 's1'), { ...review, gates: { conflictsWithMain: true, lint: { errorCount: 1, warningCount: 2 } } })
  assert.deepEqual((await call('reviewPayload', 's2')).diff, [])
  assert.deepEqual((await state()).originals, [])
})

test('a review that the adapter cannot make is left to the backend, and a failure of the lint shows in the status', async (t) => {
  const { project, paths, get, call, state } = await startBackend(t)
  rmSync(paths.s1, { recursive: true })
  for (const id of ['nobody', 's1']) await call('reviewPayload', id)
  assert.deepEqual(await call('lintGate'), (await project.open(t).lint()).findings)
  project.write('spexcode.json', '{"lint": {"scopedCodeMiss": "never"}}')
  project.commit()
  await call('reviewPayload', 's2')
  await call('lintGate')
  assert.deepEqual((await state()).originals, ['reviewPayload', 'reviewPayload', 'reviewPayload', 'specLint'])
  assert.match((await get('/api/boardcache')).lastError.message, /scopedCodeMiss/)
})

test("an export groups the session's files and readings by the nodes of its worktree, even with a dead selector", async (t) => {
  const { project, paths, call, state } = await startBackend(t)
  const [hash, codeSha] = ['a'.repeat(64), project.git('rev-parse', 'HEAD')]
  const inWorktree = (path, text) => write(join(paths.s1, path), text)
  project.write(`.git/spexcode/evidence/${hash}`, '{"a":1}')
  await call('set', { evidence: { [hash]: { mime: 'application/json', text: '{"a":1}' } } })
  inWorktree('src/cart.js', 'export function walk() {}\n')
  inWorktree('.spec/app/cart/evals.ndjson', `${JSON.stringify({ scenario: 'runs', codeSha, verdict: { status: 'fail' }, evidence: [{ hash, kind: 'data' }] })}\n`)
  inWorktree('.spec/app/pay/spec.md', '---\r\ntitle: Paying\r\ncode:\r\n  - src/pay.js\r\n---\r\n')
  inWorktree('src/pay.js', 'pay()\n')
  inWorktree('*', 'é'.repeat(300_000))
  commitIn(project, paths.s1)
  inWorktree('.spec/app/login/eval.md', '---\nscenarios:\n  - name: leaves\n    expected: it leaves\n---\n')

  const { nodes, otherFiles, score, gates } = await call('buildExportModel', 's1')
  const outline = nodes.map(({ id, title, hasEvalFile, files }) => [id, title, hasEvalFile, ...files.map(({ path }) => path)])
  assert.deepEqual(outline, [
    ['cart', 'cart', true, '.spec/app/cart/evals.ndjson', 'src/cart.js'],
    ['login', 'login', true],
    ['pay', 'Paying', false, '.spec/app/pay/spec.md', 'src/pay.js'],
  ])
  const [{ files: [, source], readings: [reading] }, { unmeasured }] = nodes
  assert.deepEqual([source.oldText, source.newText], ['export function run() {}\n', 'export function walk() {}\n'])
  assert.match(source.patch, /^-export function run.*\n\+export function walk/m)
  assert.deepEqual([reading.score, reading.ts, reading.evidence], ['stale fail', '', { kind: 'data', text: '{\n  "a": 1\n}' }])
  assert.deepEqual(unmeasured, [{ scenario: 'leaves', expected: 'it leaves', impact: ['contract'] }])
  assert.deepEqual(otherFiles.map(({ oldText, newText, truncated }) => [oldText, newText, truncated]), [[null, 'é'.repeat(200_000), true]])
  assert.deepEqual([score, gates.map(({ ok }) => ok)], [{ passed: 0, total: 2, fresh: 0 }, [true, true, true, false]])
  assert.deepEqual((await state()).originals, [])
  assert.equal(await call('buildExportModel', 'nobody'), null)
})

test('an export has the texts of only the first 60 files', async (t) => {
  const { project, paths, call } = await startBackend(t)
  const names = Array.from({ length: 62 }, (_, n) => String(100 + n))
  for (const name of names) write(join(paths.s1, name), name)
  commitIn(project, paths.s1)
  const { otherFiles } = await call('buildExportModel', 's1')
  assert.deepEqual(otherFiles.map(({ newText, omitted }) => (omitted ? 'omitted' : newText)), [...names.slice(0, 60), 'omitted', 'omitted'])
})
