// The `spex` commands under the adapter. The stand-in's own command ends with status 42.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'

import { commandEnvironment, installStandIn } from './stand-in/install.mjs'
import { inRepository } from './support/processes.mjs'
import { Project, newFolder, write } from './support/project.mjs'

const standIn = installStandIn()
const environment = commandEnvironment(standIn)

function spex(cwd, words, env) {
  const { status, stdout, stderr } = spawnSync('spex', words.split(' '), { cwd, env: { ...environment, ...env }, encoding: 'utf8', timeout: 60_000 })
  return { status, stdout, stderr }
}

/** Its scenarios are well formed, and all of `src` should have a spec. */
function lintedProject() {
  const project = new Project()
  project.write('spexcode.json', '{"lint": {"governedRoots": ["src"], "maxOwners": 1}}')
  for (const id of ['cart', 'login']) {
    project.write(`.spec/app/${id}/eval.md`, `---\nscenarios:\n  - name: runs\n    description: Run it\n    expected: it runs\n    tags: [cli]\n---\n`)
  }
  project.commit()
  for (const id of ['cart', 'login']) project.reading(id, 'pass')
  project.commit()
  return project
}

/** Node options that run `source` first, with the adapter's `Cache` in scope. */
function afterRunning(source) {
  const file = join(newFolder(), 'fault.cjs')
  write(file, `const { Cache } = require(${JSON.stringify(inRepository('bindings/node'))})\n${source}`)
  return { NODE_OPTIONS: `--require ${file} ${environment.NODE_OPTIONS}` }
}

test('spec lint prints a line for each finding, or the report, and fails only for an error', () => {
  const project = lintedProject()
  assert.deepEqual(spex(project.root, 'spec lint'), { status: 0, stdout: '', stderr: 'spex spec lint: 0 error(s), 0 warning(s)\n' })
  project.write('src/cart.js', 'export function run() { return 2 }\n')
  project.commit()
  const drifted = spex(join(project.root, 'src'), 'spec lint')
  assert.equal(drifted.status, 0)
  assert.match(drifted.stderr, /^ {2}• drift: .*\nspex spec lint: 0 error\(s\), 1 warning\(s\)\n\nDRIFT[^]*spex spec ack/)

  rmSync(join(project.root, 'src/login.js'))
  const { status, stderr } = spex(project.root, 'spec lint')
  assert.deepEqual([status, stderr.match(/^ {2}✗ [a-z]+:|^spex.*/gm)], [1, ['  ✗ integrity:', 'spex spec lint: 1 error(s), 1 warning(s)']])
  const json = spex(project.root, 'spec lint --json')
  const report = JSON.parse(json.stdout)
  assert.deepEqual([json.status, json.stderr, Object.keys(report)], [1, '', ['projection', 'schemaVersion', 'sourceFiles', 'findings']])
  assert.equal(report.findings.find(({ level }) => level === 'error').file, 'src/login.js')
  assert.equal(spex(project.root, 'spec lint --pending HEAD').status, 1)
  assert.equal(spex(project.root, `spec lint --json --pending ${project.git('rev-parse', 'HEAD')}`).status, 0)
})

test('a pending commit that touches nothing claimed has status 76, if the hook asks for that', () => {
  const project = lintedProject()
  project.write('NOTES', 'notes')
  project.commit()
  const words = `spec lint --pending ${project.git('rev-parse', 'HEAD')}`
  assert.deepEqual(spex(project.root, words, { SPEXCODE_GATE_SCOPE_ONLY: '1' }), { status: 76, stdout: '', stderr: '' })
  assert.equal(spex(project.root, words).status, 0)
})

test('a long report reaches a pipe whole, and a reader that leaves does not change the status', () => {
  const project = lintedProject()
  project.write('.spec/app/spec.md', Array.from({ length: 3000 }, (_, n) => `[[missing-${n}]]\n`).join(''))
  assert.equal(JSON.parse(spex(project.root, 'spec lint --json').stdout).findings.length, 3000)
  // Once Node has a stream for a pipe, a write to the full pipe fails instead of waiting.
  const slowly = spawnSync('sh', ['-c', 'spex spec lint --json | { sleep 1; cat; }'], { cwd: project.root, env: { ...environment, ...afterRunning('process.stdout') }, maxBuffer: 2 ** 24 })
  assert.equal(JSON.parse(slowly.stdout).findings.length, 3000)
  const { stderr } = spawnSync('sh', ['-c', '{ spex spec lint --json; echo $? >&2; } | head -1'], { cwd: project.root, env: environment, encoding: 'utf8' })
  assert.equal(stderr, '1\n')
})

test('eval lint has the lines that the stop hook reads', () => {
  const project = lintedProject()
  rmSync(join(project.root, '.spec/app/login/evals.ndjson'))
  project.commit()
  const base = project.git('rev-parse', 'HEAD')
  project.git('checkout', '-qb', 'work')
  project.write('src/cart.js', 'export function run() { return 2 }\n')
  project.commit()
  const { status, stdout, stderr } = spex(project.root, 'eval lint --changed')
  const [scope, stale, ...rest] = stderr.split('\n')
  assert.deepEqual([status, stdout, scope], [0, '', `spex eval lint --changed scope: base=${base} paths=1 config=${project.root}/spexcode.json`])
  assert.match(stale, /^ {2}• eval-drift: 'cart' scenario 'runs' \[cli\] is stale/)
  assert.deepEqual(rest, ['spex eval lint --changed: 1 node(s) flagged (0 malformed, 1 stale, 0 missing, 0 coverage gap(s))', ''])
  assert.match(spex(project.root, 'eval lint').stderr, /^ {2}• eval-missing: 'login'.*\nspex eval lint: 2 node\(s\) flagged \(0 malformed, 1 stale, 1 missing/m)
})

test('spec owner says who claims a file, and with --actionable speaks only of a fault', () => {
  const project = lintedProject()
  project.write('.spec/app/pay/spec.md', '---\ndesc: Takes money\ncode:\n  - src/login.js\nrelated:\n  - src/cart.js\n  - src/shared.js\n  - src/tax.js\n---\n')
  project.write('.spec/app/pay/eval.md', '---\nscenarios:\n  - name: pays\n    code: src/tax.js\n---\n')
  project.write('.spec/app/sum/spec.md', '---\ncode:\n  - src/cart.js#run\n---\n')
  const says = [
    ['src/new.js', /^src\/new\.js — no spec claims this yet \(uncovered\)/, true],
    [`${project.root}/src/login.js`, /^src\/login\.js is governed whole-file by 2 specs \(all claims: 'login', 'pay'\)/, true],
    ['@src/cart.js', /^src\/cart\.js is governed by 'cart', 'sum' \(scoped\) \(shared, fine\).*\n {2}also referenced by 'pay'/, false],
    ['[[src/shared.js]]', /^src\/shared\.js — not governed \(no code: claim\), but referenced by 'pay'.* Nothing tracks its drift/, false],
    ['src/tax.js', /^src\/tax\.js — not governed .* the readings of 'pay' scenario 'pays' stale/, false],
  ]
  for (const [path, line, isFault] of says) {
    const answer = spex(project.root, `spec owner ${path}`)
    assert.match(answer.stdout, line)
    assert.deepEqual(spex(project.root, `spec owner ${path} --actionable`), { status: 0, stdout: isFault ? answer.stdout : '', stderr: '' })
  }
  assert.equal(spex(project.root, 'internal spec-governors src/login.js').stdout, 'login\t.spec/app/login/spec.md\npay\t.spec/app/pay/spec.md\n')
  assert.deepEqual(spex(project.root, 'internal spec-governors src/shared.js'), { status: 0, stdout: '', stderr: '' })
})

test("a project's text cannot drive the terminal, or add a line for a hook", () => {
  const project = lintedProject()
  project.write('.spec/app/a\nb\t\x1b[2J/spec.md', '---\ndesc: \x1b[2J\ncode:\n  - src/new.js\n---\n')
  project.commit()
  assert.equal(spex(project.root, 'internal spec-governors src/new.js').stdout.match(/\p{Cc}/gu).join(''), '\t\n')
  assert.equal(spex(project.root, 'spec owner src/new.js').stdout.match(/\p{Cc}/gu).join(''), '\n')
  assert.match(spex(project.root, 'spec lint').stderr, /^( {2}[✗•] \P{Cc}+\n)+spex spec lint: .*\n$/u)
})

test("the trunk is SpexCode's: that of the main checkout's config, and never master by guess", () => {
  const project = new Project()
  const worktree = project.addSession('s1')
  const trunk = (env) => spex(worktree, 'internal trunk', env)
  project.git('branch', '-m', 'master')
  write(join(worktree, 'spexcode.json'), '{"mainBranch": "own"}')
  assert.deepEqual(trunk(), { status: 0, stdout: 'main\n', stderr: '' })
  project.write('spexcode.json', '{"mainBranch": " trunk "}')
  assert.equal(trunk({ GIT_DIR: join(new Project().root, '.git') }).stdout, 'trunk\n')
  for (const [local, name] of [['{}', 'trunk'], ['{"mainBranch": "local"}', 'local'], ['{"mainBranch": null}', 'main']]) {
    project.write('spexcode.local.json', local)
    assert.equal(trunk().stdout, `${name}\n`)
  }
  for (const broken of ['{', 'null', '{"mainBranch": 7}']) {
    project.write('spexcode.local.json', broken)
    assert.equal(trunk().status, 42)
  }
})

test('the launcher of the package spexcode is answered too, and that of another version is not', () => {
  const options = { cwd: lintedProject().root, env: environment }
  const statusUnder = (folder) => spawnSync(process.execPath, [join(folder, '../../../spexcode/bin/spex.mjs'), 'spec', 'lint'], options).status
  assert.deepEqual([statusUnder(standIn), statusUnder(installStandIn(null, { version: '0.7.0' }))], [0, 42])
})

test("arguments that the adapter does not know go to SpexCode's own command", () => {
  const { root } = lintedProject()
  const unknown = [
    'spec lint --strict', 'spec lint --help', 'spec lint --pending', 'spec lint --pending --json HEAD', 'spec lint --pending HEAD more', 'eval lint --json',
    'spec owner', 'spec owner -h', 'spec owner a b', 'spec owner a:1', 'internal spec-governors', 'internal trunk -h', 'internal check-staged --all',
  ]
  for (const words of unknown) assert.deepEqual([words, spex(root, words)], [words, { status: 42, stdout: 'own command, with the index of the work tree\n', stderr: '' }])
})

test("if the adapter fails, SpexCode's own command decides, in the environment that it was given", () => {
  const project = lintedProject()
  const failing = afterRunning("Cache.prototype.lint = Cache.prototype.owners = async () => { throw new Error('it broke') }")
  for (const words of ['spec lint', 'eval lint --changed', 'internal check-staged', 'spec owner a', 'internal spec-governors a']) {
    assert.deepEqual(spex(project.root, words, { ...failing, GIT_INDEX_FILE: 'next' }), {
      status: 42,
      stdout: 'own command, with the index next\n',
      stderr: 'boardcache: SpexCode answers this itself, because it broke\n',
    })
  }
  const faults = [
    afterRunning('Cache.prototype.lint = async () => ({})'),
    afterRunning("for (const name in require.cache) delete require.cache[name]\nprocess.dlopen = () => { throw new Error('no addon') }"),
    { ...afterRunning('Cache.prototype.lint = ({ signal }) => require("node:timers/promises").setTimeout(1e6, null, { signal })'), SPEXCODE_BOARD_BUILD_TIMEOUT_MS: '1' },
    { GIT_ALTERNATE_OBJECT_DIRECTORIES: newFolder() },
  ]
  for (const env of faults) assert.equal(spex(project.root, 'spec lint', env).status, 42)
  assert.equal(spex(project.root, 'spec lint', afterRunning("Cache.prototype.lint = () => process.kill(process.pid, 'SIGKILL')")).status, null)
})

test("SpexCode's own command reports what is wrong with the project", () => {
  const project = lintedProject()
  assert.equal(spex(newFolder(), 'spec lint').status, 42)
  assert.equal(spex(project.root, `spec lint --pending ${'1'.repeat(40)}`, { SPEXCODE_GATE_SCOPE_ONLY: '1' }).status, 42)
  project.git('checkout', '-q', '--orphan', 'apart')
  project.commit()
  assert.equal(spex(project.root, 'eval lint --changed').status, 42)
  project.write('spexcode.json', '{')
  assert.deepEqual(spex(project.root, 'spec lint'), { status: 42, stdout: 'own command, with the index of the work tree\n', stderr: '' })
})

test('the commands that SpexCode runs itself get the history from the adapter, or from SpexCode if that fails', () => {
  const project = lintedProject()
  const worktree = project.addSession('s1')
  write(join(worktree, '.spec/app/cart/evals.ndjson'), readFileSync(join(worktree, '.spec/app/cart/evals.ndjson'), 'utf8').replace('pass', 'fail'))
  const result = (words, env) => JSON.parse(spex(worktree, words, env).stdout)
  assert.deepEqual(result('eval ls cart').readings.map(({ fresh, verdict }) => [fresh, verdict.status]), [[true, 'fail']])
  for (const words of ['eval add cart', 'graph --public']) assert.deepEqual(result(words).map(({ id, version }) => id + version), ['app1', 'cart1', 'login1'])
  assert.deepEqual(result('session review s1'), [])
  const failing = afterRunning("Cache.prototype.getBoard = Cache.prototype.lint = async () => { throw new Error('it broke') }")
  for (const words of ['eval ls cart', 'eval add cart', 'session review s1']) assert.equal(result(words, failing), 'original')
})
