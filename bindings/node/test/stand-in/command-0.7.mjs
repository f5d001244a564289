// It is installed as spec-cli/dist/cli.js. It has only `spec lint`, whose findings come from the library.
import { appendFileSync } from 'node:fs'

const { Cache } = await import(process.env.STAND_IN_LIBRARY)

appendFileSync(process.env.STAND_IN_RUNS, `${process.argv.slice(2).join(' ')}\n`)
const pending = process.argv.includes('--pending') ? process.argv.at(-1) : undefined
const report = await new Cache('.', { spexcode: '0.7', singleRead: true }).lint({ pending })
// A release in which this warning has become an error.
for (const finding of report.findings) if (finding.rule === process.env.STAND_IN_CHANGE) finding.level = 'error'
console.log(process.argv.includes('--json') ? JSON.stringify(report) : 'own lint')
process.exitCode = report.findings.some(({ level }) => level === 'error') ? 1 : 0
