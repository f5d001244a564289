// Times what coding agents and their lead wait for under SpexCode, alone and with the adapter. Linux only.
//
//     node bench/agents.mjs PROJECT SPEXCODE [ROUNDS]
//
// It works on a scratch clone of PROJECT. SPEXCODE is a built SpexCode 0.6.7. Build the command and the npm package first.
import { spawnSync } from 'node:child_process'
import * as fs from 'node:fs'
import { loadavg, tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'

import { worstHealthDuring } from './health.mjs'
import { programs } from './programs.mjs'
import { Results, rounded } from './report.mjs'
import { withServer } from './server.mjs'
import { Subject } from './subject.mjs'

const [project, given, rounds = '5'] = process.argv.slice(2)
if (!given) {
  console.error('usage: node bench/agents.mjs PROJECT SPEXCODE [ROUNDS]')
  process.exit(2)
}
const spexcode = fs.realpathSync(given)
const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'boardcache-bench-')))
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }))

const subject = new Subject(scratch, programs(scratch, spexcode), project, { sessions: 2 })
const results = new Results()
const NODE_OPTIONS = { alone: '', adapter: `--import ${new URL('../bindings/node/dist/spexcode/register.mjs', import.meta.url)}` }

/** As npm lays it out. In a checkout, the launcher would first look through SpexCode's sources. */
function installLauncher() {
  fs.cpSync(join(spexcode, 'spec-cli/bin'), join(scratch, 'spec-cli/bin'), { recursive: true })
  fs.symlinkSync(join(spexcode, 'spec-cli/dist'), join(scratch, 'spec-cli/dist'))
  fs.symlinkSync(join(scratch, 'spec-cli/bin/spex.mjs'), join(subject.programs.environment.PATH, 'spex'))
}

/** Each run follows a new commit, and the first of each command is not counted. The two take turns. */
function measureCommands() {
  installLauncher()
  const hooks = join(scratch, 'hooks')
  fs.cpSync(join(spexcode, 'spec-cli/templates/hooks'), hooks, { recursive: true })
  for (const hook of fs.readdirSync(hooks)) fs.chmodSync(join(hooks, hook), 0o755)
  subject.git('checkout', '-qb', 'node/work')
  /** @type {import('boardcache').BoardData} */
  const { nodes } = JSON.parse(subject.run(subject.programs.commands.command[0], 'board', '--no-index'))
  const node = subject.pick(nodes.filter(({ code, reviewSummary }) => subject.governed.includes(code[0]) && reviewSummary?.evals))
  const commands = {
    'git commit': ['git', '-c', `core.hooksPath=${hooks}`, 'commit', '-qm', 'Work'],
    'spex spec lint': ['spex', 'spec', 'lint'],
    'spex eval lint --changed': ['spex', 'eval', 'lint', '--changed'],
    'spex spec owner': ['spex', 'spec', 'owner', node.code[0]],
    'spex eval ls': ['spex', 'eval', 'ls', node.id],
    'spex internal commit-surgery': ['spex', 'internal', 'commit-surgery'],
  }
  const { environment } = subject.programs
  for (const [work, [program, ...words]] of Object.entries(commands)) {
    for (let round = 0; round <= Number(rounds); round++) {
      for (const [name, options] of Object.entries(NODE_OPTIONS)) {
        for (const path of [node.code[0], node.path]) subject.stageEdit(path)
        if (program !== 'git') subject.git('commit', '-qm', 'Work')
        const env = { ...environment, PATH: `${environment.PATH}:${dirname(process.execPath)}:${process.env.PATH}`, NODE_OPTIONS: options }
        const started = performance.now()
        const { status, stderr } = spawnSync(program, words, { cwd: subject.root, env, encoding: 'utf8', maxBuffer: 2 ** 28 })
        if (round > 0) results.add(name, work, { value: performance.now() - started })
        // A lint that finds an error has still done its work.
        if (status !== 0 && !stderr.includes('spex spec lint: ')) throw new Error(`${work} failed: ${stderr}`)
        if (/^boardcache: /m.test(stderr)) throw new Error(`the adapter did not answer ${work}: ${stderr}`)
      }
    }
  }
}

/** @param {string} name @param {import('./client.mjs').Client} client @param {number} pid */
async function measureReviews(name, client, pid) {
  const peak = () => Number(/VmHWM:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024
  /** @param {string} work @param {string} route */
  const time = async (work, route) => {
    await sleep(1000)
    // SpexCode alone fails to export some sessions. That leaves a gap in the table.
    await client.get(`/api/sessions/${subject.pick(subject.sessions)}/${route}`).then((sample) => results.add(name, work, sample), (error) => console.error(`${name}: ${error.message}`))
  }
  await client.fresh()
  await sleep(2000)
  const before = peak()
  const worstHealth = await worstHealthDuring(client.port, async () => {
    await time("a session's first review", 'review')
    for (let round = 0; round < Number(rounds); round++) {
      subject.stageEdit()
      subject.git('commit', '-qm', 'Work')
      await time('a review after a commit on the main branch', 'review')
    }
    for (let round = 0; round < Number(rounds); round++) await time("the export of a session's evals", 'evals?format=html')
  })
  results.add(name, 'worst /health meanwhile', worstHealth)
  results.add(name, 'peak memory before, MB', { value: before })
  results.add(name, 'peak memory after, MB', { value: peak() })
}

measureCommands()
for (const [name, server] of [['alone', 'reference http'], ['adapter', 'adapter']]) {
  await subject.reset()
  await withServer(subject, server, (client, pid) => measureReviews(name, client, pid))
}

console.log(`${subject.description}; Node ${process.versions.node}; load ${loadavg()[0].toFixed(1)}\n`)
console.log('| Work | SpexCode alone | With the adapter | Ratio |\n|---|---|---|---|')
for (const work of Object.keys(results.samples)) {
  const [alone, adapter] = [results.figure('alone', work), results.figure('adapter', work)]
  console.log(`| ${work} | ${alone ? rounded(alone) : ''} | ${adapter ? rounded(adapter) : ''} | ${alone && adapter ? `${rounded(alone / adapter)}×` : ''} |`)
}
