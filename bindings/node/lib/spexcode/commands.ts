/** The commands that SpexCode runs itself, and that get the history from us through the wrapped functions. */
import { isSupportedModule } from './installation.js'
import { redirectTo } from './redirection.js'

/** Each of these reads the history before it writes anything, so the read can start while SpexCode's modules load. */
const READ_AT_ONCE = ['eval ls', 'eval add', 'eval clean']
const READ_IF_ASKED = ['graph', 'issue links', 'issue reply', 'remark add', 'session new', 'session review']

/** Gives whether it is one of them. */
export function prepareCommand(words: string[]): boolean {
  const isThis = (command: string): boolean => command.split(' ').every((word, place) => word === words[place])
  // With `--session`, `eval ls` only asks a backend.
  const readsAtOnce = READ_AT_ONCE.some(isThis) && !words.includes('--session')
  if (!readsAtOnce && !READ_IF_ASKED.some(isThis)) return false
  try {
    if (!isSupportedModule(process.argv[1])) return false
    const { CommandSource }: typeof import('./command-source.js') = require('./command-source.js')
    const { ProjectCalls }: typeof import('./project-calls.js') = require('./project-calls.js')
    const source = new CommandSource()
    if (readsAtOnce) source.readAhead()
    redirectTo(new ProjectCalls(source))
    return true
  } catch (error) {
    const { reportFallback }: typeof import('./fallback.js') = require('./fallback.js')
    reportFallback(error)
    return false
  }
}
