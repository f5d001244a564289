// Which programs get the adapter through NODE_OPTIONS, and that the others are none the worse.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { chmodSync, cpSync, mkdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'

import { commandEnvironment, installStandIn } from './stand-in/install.mjs'
import { startBackend, swapped } from './stand-in/start.mjs'
import { finished, inRepository } from './support/processes.mjs'
import { Project, newFolder, write } from './support/project.mjs'

function shell(script, options) {
  const { status, stdout, stderr } = spawnSync('sh', ['-c', script], { encoding: 'utf8', ...options })
  return { status, stdout, stderr }
}

const printed = (stdout) => ({ status: 0, stdout, stderr: '' })

/** A folder whose path has a space and other awkward characters, with the package installed in it. */
function installElsewhere() {
  const folder = join(newFolder(), 'my "$tools" 100%')
  mkdirSync(join(folder, 'node_modules/boardcache/dist'), { recursive: true })
  const filter = (path) => !path.endsWith('.d.ts')
  for (const name of ['package.json', 'dist']) cpSync(inRepository(`bindings/node/${name}`), join(folder, 'node_modules/boardcache', name), { recursive: true, filter })
  return folder
}

/** What the manual's recipe gives as `$hook`. */
function hookByRecipe(folder) {
  const [line] = /^hook=.*$/m.exec(readFileSync(inRepository('docs/spexcode.md'), 'utf8'))
  return shell(`${line.replace('~/boardcache', '"$FOLDER"')}; printf %s "$hook"`, { env: { ...process.env, FOLDER: folder } }).stdout
}

test("the manual's recipe works from any folder, reaches the agents, and leaves them working once the package is gone", async (t) => {
  const folder = installElsewhere()
  const { project, paths, call } = await startBackend(t, { NODE_OPTIONS: `--import ${hookByRecipe(folder)}` })
  // A pane has the environment of the tmux server, which may have started long before the backend.
  const pane = { cwd: paths.s1, env: { ...commandEnvironment(installStandIn()), NODE_OPTIONS: '--title=pane' } }
  const asAgent = async (command) => shell(await call('launchLine', command), pane)
  assert.deepEqual(await asAgent('spex internal spec-governors src/cart.js'), printed('cart\t.spec/app/cart/spec.md\n'))
  assert.deepEqual(await asAgent("node -p 'process.title + process.env.SESSION'"), printed('panes1\n'))

  rmSync(folder, { recursive: true })
  assert.deepEqual(await asAgent('node -p 6*7'), printed('42\n'))
  assert.equal((await asAgent(`spex spec lint --pending ${project.git('rev-parse', 'HEAD')}`)).status, 42)
})

test("the backend's git hooks get the adapter, and the tmux server that all projects share does not", async (t) => {
  const [tools, { PATH }] = [newFolder(), commandEnvironment(installStandIn())]
  write(join(tools, 'tmux'), '#!/bin/sh\necho "$NODE_OPTIONS"\n')
  chmodSync(join(tools, 'tmux'), 0o755)
  const file = inRepository('bindings/node/dist/spexcode/register.mjs')
  for (const hook of ['--import boardcache/spexcode/register', `--import="${file}"`]) {
    const { call } = await startBackend(t, { PATH: `${tools}:${PATH}`, NODE_OPTIONS: `--no-deprecation ${hook} --no-warnings` })
    assert.equal(await call('outputOf', 'tmux'), '--no-deprecation --no-warnings\n')
    assert.equal(await call('outputOf', 'spex', 'internal', 'trunk'), 'main\n')
  }
})

test('a backend that an agent starts is left alone, and an agent that has the adapter twice uses it once', async (t) => {
  const { paths, call } = await startBackend(t)
  const folder = installStandIn(null, { version: '0.8.0', changed: { 'index.js': "console.log('alone')" } })
  assert.deepEqual(shell(await call('launchLine', `node ${folder}/index.js`), { cwd: paths.s1 }), printed('alone\n'))
  const twice = { cwd: paths.s1, env: { ...commandEnvironment(installStandIn()), GIT_GRAFT_FILE: 'grafts' } }
  assert.equal(shell(await call('launchLine', 'spex spec lint'), twice).stderr.match(/^boardcache:/gm).length, 1)
})

test('programs that inherit NODE_OPTIONS still start, in any folder', async (t) => {
  const project = new Project()
  installStandIn(project)
  const child = `child_process.execFileSync(process.execPath, ['-p', '6 * 7'], { cwd: ${JSON.stringify(newFolder())} }).toString().trim()`
  for (const hook of ['boardcache/spexcode/register', './node_modules/boardcache/dist/spexcode/register.mjs']) {
    assert.deepEqual(await finished(t, ['-p', child], swapped(project, { NODE_OPTIONS: `--import ${hook}` })), printed('42\n'))
  }
})

test("a program that only has the name of one of SpexCode's is not affected", async (t) => {
  const [project, folder] = [new Project(), newFolder()]
  const options = { cwd: project.root, env: commandEnvironment(folder) }
  for (const [file, ...words] of [['bin/spex.mjs', 'spec', 'lint'], ['spec-cli/dist/cli.js', 'eval', 'ls'], ['spec-cli/dist/index.js']]) {
    write(join(folder, file), "console.log('other')")
    assert.deepEqual(await finished(t, [join(folder, file), ...words], options), printed('other\n'))
  }
  assert.deepEqual(await finished(t, ['-p', '6 * 7', join(installStandIn(), '../bin/spex.mjs'), 'spec', 'lint'], options), printed('42\n'))
})
