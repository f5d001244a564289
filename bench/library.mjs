// Times the interfaces that answer the driver protocol, and the command.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createInterface } from 'node:readline'

import { MAKES_NO_FRAME, apply } from './subject.mjs'

/**
 * @typedef {import('./report.mjs').Sample} Sample
 * @typedef {{name: string, subject: import('./subject.mjs').Subject, rounds: number, record: (work: string, sample: Sample) => void}} Job
 */

/** A field of the process's status, in MB. @param {number | undefined} pid @param {'VmRSS' | 'VmHWM'} field */
export function megabytes(pid, field) {
  return Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) * 1024 / 1e6
}

/** Runs `work` with a new driver process. @param {Job} job @param {(ask: (line: string) => Promise<Sample>, pid?: number) => Promise<void>} work */
export async function withDriver({ name, subject }, work) {
  const [program, ...words] = subject.programs.commands[name]
  const child = spawn(program, [...words, subject.root], { cwd: subject.root, env: subject.programs.environment, stdio: ['pipe', 'pipe', 'inherit'] })
  const [answers, ended] = [createInterface({ input: child.stdout })[Symbol.asyncIterator](), once(child, 'exit')]
  /** @type {Record<string, number>} */
  let totals = {}
  const ask = async (/** @type {string} */ line) => {
    child.stdin.write(`${line}\n`)
    const { value: answer } = await answers.next()
    if (!answer) throw new Error(`${name} did not answer ${line}`)
    const before = totals
    totals = JSON.parse(answer.slice(answer.indexOf(' ')))
    return { value: parseFloat(answer) / 1000, counts: Object.fromEntries(Object.entries(totals).map(([key, total]) => [key, total - (before[key] ?? 0)])) }
  }
  try {
    await ask('idle')
    await work(ask, child.pid)
    await ask('close')
  } finally {
    child.stdin.end()
    await ended
  }
}

/** @param {Job} job */
export async function measureLibrary(job) {
  const { name, subject, rounds, record } = job
  // The reference keeps a cache on disk that cannot be turned off, so only its first start is a cold one.
  const starts = name === 'reference' ? 1 : Math.min(rounds, 5)
  for (let round = 0; round < starts && ['node', 'reference'].includes(name); round++) {
    await withDriver(job, async (ask) => record('longest stall of the event loop', await ask('stall')))
    await subject.reset()
  }
  for (let round = 0; round < starts; round++) {
    await withDriver(job, async (ask, pid) => {
      const idle = megabytes(pid, 'VmRSS')
      const first = await ask('open 1 0')
      record('first board', first)
      record('peak memory', { value: megabytes(pid, 'VmHWM') - idle })
      const reviews = await ask('reviews')
      record('first board and all rows', { value: first.value + reviews.value })
    })
  }
  if (name !== 'reference') await withDriver(job, async (ask) => void await ask('open 1 1'))
  for (let round = 0; round < starts; round++) await withDriver(job, async (ask) => record('restart', await ask('open 1 1')))

  await withDriver(job, async (ask) => {
    await ask('open 0 1')
    await ask('check')
    for (let round = 0; round < rounds; round++) record('check, nothing changed', await ask('check'))
    for (let round = 0; round < rounds; round++) {
      apply(subject.specEdit())
      record('spec edit, invalidate', await ask('check'))
    }
  })
  await withDriver(job, (ask) => measureWatched(job, ask))
  if (name === 'reference') return
  await withDriver(job, (ask) => measureCalls(job, ask))
  await withDriver(job, (ask) => measureLint(job, ask))
  await withDriver(job, (ask) => measureNotices(job, ask))
}

/** @param {Job} job @param {(line: string) => Promise<Sample>} ask */
async function measureWatched({ name, subject, rounds, record }, ask) {
  await ask('open 1 1')
  for (let round = 0; round < rounds; round++) record('quiet read', await ask('quiet 2000'))
  for (let round = 0; round < rounds && subject.measured.length; round++) record("one node's rows", await ask(`review ${subject.pick(subject.measured).id}`))
  await ask('reviews')
  for (const [work, prepare] of subject.changes()) {
    for (let round = 0; round < rounds; round++) {
      const change = prepare()
      await ask('read')
      apply(change)
      record(work, await ask(name === 'reference' && work === 'record change' ? 'read sessions' : 'read'))
      if (work === 'new reading') record('all rows after a reading', await ask('reviews'))
    }
    if (name !== 'crate' || MAKES_NO_FRAME.includes(work)) continue
    await ask('follow')
    for (let round = 0; round < rounds; round++) {
      const { from, to } = prepare()
      await ask('settle')
      record(`${work}, to the frame`, await ask(`frame ${from} ${to}`))
    }
    await ask('leave')
  }
  for (let round = 0; round < 2 * Math.ceil(rounds / 2); round++) {
    subject.switchBranch(round)
    record('branch switch', await ask('read'))
  }
}

/** The calls that go beyond the served board. @param {Job} job @param {(line: string) => Promise<Sample>} ask */
async function measureCalls({ subject, rounds, record }, ask) {
  await ask('open 1 1')
  record('first revision', await ask('rev HEAD'))
  for (let round = 1; round <= rounds; round++) record('next revision', await ask(`rev HEAD~${round}`))
  for (let round = 0; round < rounds; round++) record('one node', await ask(`node ${subject.pick(subject.ids)}`))
  for (let round = 0; round < rounds; round++) record('why', await ask(`why ${subject.pick(subject.ids)}`))
  for (let round = 0; round < rounds; round++) {
    subject.stageEdit()
    record('check --staged', await ask('gate'))
  }
  record('each of 20 more caches', await ask('caches 20'))
  if (subject.sessions.length === 0) return
  await ask('follow')
  record('all summaries', await ask('settle'))
  for (let round = 0; round < rounds; round++) record("a session's evals", await ask(`evals ${subject.pick(subject.sessions)}`))
}

/** @param {Job} job @param {(line: string) => Promise<Sample>} ask */
async function measureLint({ subject, rounds, record }, ask) {
  await ask('open 1 1')
  for (const [work, line] of [['owners', `owners ${subject.plainPath()}`], ['lint', 'lint specs'], ['lint of evals', 'lint evals']]) {
    record(`first ${work}`, await ask(line))
    for (let round = 0; round < rounds; round++) {
      apply(subject.specEdit())
      record(`${work} after a spec edit`, await ask(line))
    }
  }
}

/** Of the review tag alone, so that each change makes one. @param {Job} job @param {(line: string) => Promise<Sample>} ask */
async function measureNotices({ subject, rounds, record }, ask) {
  await ask('open 1 1')
  record('first notice', await ask('listen'))
  for (let round = 0; round < rounds; round++) {
    const { from, to } = subject.issueWrite()
    record('issue write, to the notice', await ask(`notice ${from} ${to}`))
  }
}

/** Each sample is a whole process, from its start to its end. @param {Job} job */
export function measureCommand(job) {
  const [command] = job.subject.programs.commands.command
  return withDriver({ ...job, name: 'crate' }, (ask) => measureRuns(job, (...words) => ask(`run ${JSON.stringify([command, ...words])}`)))
}

/** @param {Job} job @param {(...words: string[]) => Promise<Sample>} run */
async function measureRuns({ subject, rounds, record }, run) {
  const starts = Math.min(rounds, 5)
  for (let round = 0; round < starts; round++) {
    record('first board', await run('board', '--no-index'))
    record('first board, writing the index', await run('board', '--index', `${subject.programs.environment.XDG_CACHE_HOME}/${round}`))
    record('first board and all rows', await run('dump', '--no-index'))
  }
  await run('board')
  for (let round = 0; round < rounds; round++) record('restart', await run('board'))
  for (const [work, prepare] of subject.changes()) {
    for (let round = 0; round < starts; round++) {
      apply(prepare())
      record(work, await run('board'))
    }
  }
  for (let round = 0; round < 4; round++) {
    subject.switchBranch(round)
    record('branch switch', await run('board'))
  }
  for (let round = 0; round < starts; round++) {
    record('first revision', await run('board', '--rev', `HEAD~${round}`))
    record('why', await run('why', subject.pick(subject.ids)))
    for (const [work, ...words] of [['owners', 'owner', subject.plainPath()], ['lint', 'lint'], ['lint of evals', 'lint', '--evals']]) {
      apply(subject.specEdit())
      record(`${work} after a spec edit`, await run(...words))
    }
    subject.stageEdit()
    record('check --staged', await run('check', '--staged'))
    if (subject.sessions.length > 0) record("a session's evals", await run('session-evals', subject.pick(subject.sessions)))
  }
}
