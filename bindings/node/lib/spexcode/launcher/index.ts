/**
 * Answers the commands that hooks run, in SpexCode's launcher, before that starts a second Node.
 *
 * A gate must never pass because we failed. So nothing is printed until the answer is whole, and without an answer the
 * launcher goes on as it would alone. Gates are never answered in the second process: if a signal ends that one, the
 * launcher exits with 0.
 */
import { commandModuleOf, installationOf, isSupported } from '../installation.js'
import { type Answer, print } from './answer.js'

/** Gives `null` for arguments that it does not know. */
type Command = (words: string[]) => Promise<Answer | null>

// Each is loaded only when it is needed. `internal trunk` does not even need the addon.
const lint = (): typeof import('./lint.js') => require('./lint.js')
const owners = (): typeof import('./owners.js') => require('./owners.js')
const rules = (): typeof import('./rules.js') => require('./rules.js')
const guarded = (): typeof import('../guarded/lint.js') => require('../guarded/lint.js')
const trunk = (): typeof import('./trunk.js') => require('./trunk.js')

const COMMANDS = new Map<string, Command>([
  ['spec lint', (words) => lint().specLint(words)],
  ['eval lint', (words) => lint().evalLint(words)],
  ['internal check-staged', (words) => lint().checkStaged(words)],
  ['spec owner', (words) => owners().specOwner(words)],
  ['internal spec-governors', (words) => owners().specGovernors(words)],
  ['internal trunk', (words) => trunk().trunk(words)],
])

async function answerOf(launcher: string, [group, verb, ...words]: string[]): Promise<Answer | null> {
  const command = COMMANDS.get(`${group} ${verb}`)
  try {
    const installation = command && installationOf(commandModuleOf(launcher))
    if (!installation) return null
    if (`${group} ${verb}` !== 'spec lint') return isSupported(installation) ? await command(words) : null
    // A fork may keep a version's number, and add a rule.
    const isKnown = isSupported(installation) && !rules().unknownRule(installation, rules().lintSource(installation))
    return await (isKnown ? command(words) : guarded().guardedSpecLint(launcher, installation, words))
  } catch (error) {
    const { reportFallback }: typeof import('../fallback.js') = require('../fallback.js')
    reportFallback(error)
    return null
  }
}

/** Ends the process if it has the answer. */
export async function answerInLauncher(launcher: string, words: string[]): Promise<void> {
  const answer = await answerOf(launcher, words)
  if (!answer) return
  await print(answer)
  process.exit(answer.status)
}
