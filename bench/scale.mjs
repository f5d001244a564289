// Makes one thing in a project ten times as large, and times the same small changes before and after.
import { closeSync, openSync, readSync, statSync } from 'node:fs'
import { basename } from 'node:path'

import { megabytes, withDriver } from './library.mjs'
import { Results, rounded, table } from './report.mjs'
import { Subject } from './subject.mjs'

/** @typedef {{size: number, shape: (size: number) => string, added?: (size: number) => {sessions?: number, untracked?: number}, changes: string[]}} Dimension */

const SMALL = 'nodes=100 commits=1000'

/** `size` is the smaller of the two. @type {Record<string, Dimension>} */
export const DIMENSIONS = {
  issues: { size: 2000, shape: (size) => `nodes=1000 commits=1000 readings=1000 issues=${size}`, changes: ['issue write', 'spec edit'] },
  readings: { size: 20_000, shape: (size) => `nodes=1000 commits=2000 readings=${size}`, changes: ['new reading', 'commit'] },
  'readings-in-one-file': { size: 20_000, shape: (size) => `${SMALL} readings=${size} measured=1`, changes: ['new reading'] },
  nodes: { size: 2000, shape: (size) => `nodes=${size} commits=${size} readings=${size}`, changes: ['new node', 'spec edit', 'new reading', 'issue write', 'spec commit', 'commit', 'merge'] },
  'nodes-in-one-folder': { size: 2000, shape: (size) => `nodes=${size} children=${size} commits=100 readings=100 sources=100`, changes: ['new node', 'spec edit'] },
  'nodes-of-0.7': { size: 2000, shape: (size) => `nodes=${size} commits=100 readings=0 measured=0 sources=100 upgraded`, changes: ['new node', 'spec edit', 'issue write'] },
  'nodes-with-a-session': { size: 2000, shape: (size) => `nodes=${size} commits=100 readings=${size} sources=${size}`, added: () => ({ sessions: 1 }), changes: ['worktree edit', 'git add'] },
  sessions: { size: 50, shape: () => `${SMALL} readings=300 sources=20`, added: (sessions) => ({ sessions }), changes: ['spec commit', 'commit', 'spec edit', 'new node', 'record change', 'worktree edit'] },
  untracked: { size: 20_000, shape: () => `${SMALL} readings=300`, added: (untracked) => ({ sessions: 1, untracked }), changes: ['git add', 'worktree edit'] },
}

/** The least that it takes to see what has changed in a file. @param {string} path */
function timeReading(path) {
  const [buffer, started, file] = [Buffer.allocUnsafe(65_536), performance.now(), openSync(path, 'r')]
  while (readSync(file, buffer) > 0);
  closeSync(file)
  return { value: performance.now() - started }
}

/** @param {import('./library.mjs').Job} job @param {string[]} changes */
async function measure(job, changes) {
  const { name, subject, rounds, record } = job
  for (const round of name === 'crate' ? [0, 1, 2] : []) {
    await withDriver(job, async (ask, pid) => {
      const idle = megabytes(pid, 'VmRSS')
      record('first board', await ask('open 1 0'))
      if (round > 0) return
      record('peak memory', { value: megabytes(pid, 'VmHWM') - idle })
      record('all rows', await ask('reviews'))
      record('peak memory with all rows', { value: megabytes(pid, 'VmHWM') - idle })
    })
  }
  await withDriver(job, async (ask) => {
    await ask('open 1 1')
    for (const isFollowed of name === 'crate' ? [false, true] : [true]) {
      if (isFollowed) await ask('follow')
      const settled = await ask('settle')
      if (isFollowed && subject.sessions.length > 0) record('all summaries', settled)
      for (const [work, prepare] of subject.changes().filter(([kind]) => changes.includes(kind))) {
        for (let round = 0; round < rounds; round++) {
          const { from, to } = prepare()
          await ask('settle')
          const applied = await ask(`apply ${from} ${to}`)
          record(isFollowed ? work : `${work}, no subscriber`, applied)
          if (isFollowed && work === 'worktree edit') record(`${work} and its evals`, { value: applied.value + (await ask(`evals ${basename(to.split('/.spec/')[0])}`)).value })
          if (name === 'crate' && statSync(to).size > 2e5) record(`${work}: reading its file`, timeReading(to))
        }
      }
    }
  })
}

/**
 * Gives a table in Markdown.
 * @param {{dimension: string, interfaces: string[], rounds: number}} plan
 * @param {(work: (scratch: string, programs: import('./programs.mjs').Programs) => Promise<Results>) => Promise<Results>} inScratch
 */
export async function measureScale({ dimension, interfaces, rounds }, inScratch) {
  const { size, shape, added, changes } = DIMENSIONS[dimension]
  const at = (/** @type {number} */ count) => inScratch(async (scratch, programs) => {
    const results = new Results()
    const subject = new Subject(scratch, programs, shape(count).split(' ').map((word) => `--${word}`), added?.(count) ?? {})
    await subject.reset()
    for (const name of interfaces) {
      console.error(`timing ${name} with ${count} ${dimension}`)
      await measure({ name, subject, rounds, record: (work, sample) => results.add(name, work, sample) }, changes)
    }
    return results
  })
  const [small, large] = [await at(size), await at(10 * size)]
  const cell = (/** @type {string} */ name, /** @type {string} */ work) => {
    const [before, after] = [small.figure(name, work), large.figure(name, work)]
    return before && after ? `${rounded(before)} → ${rounded(after)} **${rounded(after / before)}×**` : ''
  }
  const rows = Object.keys(large.samples).map((work) => [work, ...interfaces.map((name) => cell(name, work))])
  return table([`${rounded(size)} → ${rounded(10 * size)} ${dimension}`, ...interfaces], rows)
}
