/** The commands that SpexCode runs itself, and that get the history from us through the wrapped functions. */
import { type Installation, installationOf, isSupported } from './installation.js'
import { redirectTo } from './redirection.js'

/** Each of these reads the history before it writes anything, so the read can start while SpexCode's modules load. */
const READ_AT_ONCE = ['eval ls', 'eval add', 'eval clean']
const READ_IF_ASKED = ['graph', 'issue links', 'issue reply', 'remark add', 'session new', 'session review']

/** Gives the installation, if it is one of them and that is supported. */
export function prepareCommand(words: string[]): Installation | null {
  const isThis = (command: string): boolean => command.split(' ').every((word, place) => word === words[place])
  // With `--session`, `eval ls` only asks a backend.
  const readsAtOnce = READ_AT_ONCE.some(isThis) && !words.includes('--session')
  if (!readsAtOnce && !READ_IF_ASKED.some(isThis)) return null
  try {
    const installation = installationOf(process.argv[1])
    const { misfitOf }: typeof import('./replaced-modules.js') = require('./replaced-modules.js')
    if (!installation || !isSupported(installation) || misfitOf(installation)) return null
    const { CommandSource }: typeof import('./command-source.js') = require('./command-source.js')
    const { ProjectCalls }: typeof import('./project-calls.js') = require('./project-calls.js')
    const source = new CommandSource()
    if (readsAtOnce) source.readAhead()
    redirectTo(new ProjectCalls(source))
    return installation
  } catch (error) {
    const { reportFallback }: typeof import('./fallback.js') = require('./fallback.js')
    reportFallback(error)
    return null
  }
}
