// The benchmark. `bench/run` builds what it needs and then starts this.
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'

import { chart } from './chart.mjs'
import { measureCommand, measureLibrary } from './library.mjs'
import { programs } from './programs.mjs'
import { Results, isServer, report } from './report.mjs'
import { DIMENSIONS, measureScale } from './scale.mjs'
import { measureServer } from './server.mjs'
import { Subject } from './subject.mjs'

const USAGE = `usage: bench/run [--project DIR | --generate 'SHAPE' | --scale LIST] [options]

  --project DIR         time a scratch clone of this project; the project itself is left alone
  --generate SHAPE      time a generated project, such as 'nodes=3000 commits=75000 readings=60000'
                        (see \`boardcache-bench generate --help\`); the default has 30 nodes
  --scale LIST          time small changes in generated projects, at one size and at ten times that; \`all\`, or any of
                        ${Object.keys(DIMENSIONS).join(',')}
  --sessions N          add N sessions, each with a worktree and pending spec work (default 0)
  --interfaces LIST     any of crate,c,node,python,command,http (default all), and with a reference also
                        adapter, which is its backend with boardcache swapped in, and guarded, which is that
                        in the mode for other versions of SpexCode
  --rounds N            samples of each change (default 15)
  --reference DIR       a built SpexCode 0.6.7 to time in the same run; it needs Node 22
  --reference-rounds N  its samples of each change (default 3)
  --json FILE           also write every sample
  --chart FILE          also draw the ratios to the reference as SVG`

const { values } = parseArgs({
  options: {
    help: { type: 'boolean' },
    project: { type: 'string' },
    generate: { type: 'string', default: 'nodes=30 commits=300 readings=300' },
    scale: { type: 'string' },
    sessions: { type: 'string', default: '0' },
    interfaces: { type: 'string', default: 'crate,c,node,python,command,http' },
    rounds: { type: 'string', default: '15' },
    reference: { type: 'string' },
    'reference-rounds': { type: 'string', default: '3' },
    json: { type: 'string' },
    chart: { type: 'string' },
  },
})
if (values.help) {
  console.log(USAGE)
  process.exit(0)
}

/** @template T @param {(scratch: string, all: import('./programs.mjs').Programs) => Promise<T>} work */
async function inScratch(work) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'boardcache-bench-')))
  try {
    return await work(scratch, programs(scratch, values.reference && realpathSync(values.reference)))
  } finally {
    rmSync(scratch, { recursive: true, force: true })
  }
}

const ours = values.interfaces.split(',')
if (values.scale) {
  const interfaces = ours.filter((name) => name !== 'command' && !isServer(name))
  for (const dimension of values.scale === 'all' ? Object.keys(DIMENSIONS) : values.scale.split(',')) {
    console.log(`${await measureScale({ dimension, interfaces, rounds: Number(values.rounds) }, inScratch)}\n`)
  }
} else {
  await inScratch(async (scratch, all) => {
    const source = values.project ?? values.generate.split(' ').map((word) => `--${word}`)
    const subject = new Subject(scratch, all, source, { sessions: Number(values.sessions) })
    const theirs = values.reference ? ['reference', ...(ours.some(isServer) ? ['reference http'] : [])] : []
    const results = new Results()
    for (const name of [...ours, ...theirs]) {
      console.error(`timing ${name}`)
      const measure = isServer(name) ? measureServer : name === 'command' ? measureCommand : measureLibrary
      const rounds = Number(theirs.includes(name) ? values['reference-rounds'] : values.rounds)
      await subject.reset()
      await measure({ name, subject, rounds, record: (work, sample) => results.add(name, work, sample) })
    }
    console.log(`${subject.description}\n\n${report(results)}`)
    if (values.json) writeFileSync(values.json, JSON.stringify({ description: subject.description, samples: results.samples }))
    if (values.chart) writeFileSync(values.chart, chart(results))
  })
}
