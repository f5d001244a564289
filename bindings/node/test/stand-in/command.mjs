// It is installed as spec-cli/dist/cli.js. A few commands make the calls that SpexCode's make. All others only say that they ran.
import { loadSpecs } from '@spexcode/spec-core'

const [group, verb, node] = process.argv.slice(2)
const print = (value) => console.log(JSON.stringify(value))

if (group === 'graph' && verb === '--public') {
  print(await loadSpecs(process.cwd()))
} else if (group === 'graph' || group === '--version') {
  print((await (await import('./graphSnapshot.js')).buildBoard()).nodes.length)
} else if (group === 'eval' && ['ls', 'add'].includes(verb)) {
  print(await (await import('@spexcode/spec-eval/cli'))[verb](node))
} else if (group === 'session' && verb === 'review') {
  print(await (await import('./sessions.js')).lintGate())
} else {
  console.log(`own command, with the index ${process.env.GIT_INDEX_FILE ?? 'of the work tree'}`)
  process.exitCode = 42
}
