/**
 * For `NODE_OPTIONS="--import boardcache/spexcode/register"`. Every Node program that inherits the variable runs this
 * file, so it imports nothing until it knows that the program is one of SpexCode's.
 */
import type { Program } from './start.mjs'

const ENTRY = /\/spec-cli\/(?:dist|src)\/(?<name>index|cli)\.[jt]s$/
const LAUNCHER = /\/spex(?:\.mjs)?$/
const OPTION = /--import[= ]+(?:"[^"]*\/spexcode\/register(?:\.mjs)?"|\S*\/spexcode\/register(?:\.mjs)?)(?=\s|$)/g

/** A backend passes this file on with a query. A backend that one of its agents starts, as in a test, is left alone. */
const [url, query] = import.meta.url.split('?')

function recogniseProgram(entry: string): Program | null {
  const name = ENTRY.exec(entry)?.groups?.name
  if (name === 'index') return query ? null : 'backend'
  if (name === 'cli') return 'command'
  return LAUNCHER.test(entry) ? 'launcher' : null
}

// Node resolves a package's name or a relative path from the working folder, so a child that starts elsewhere would fail.
const option = `--import=${url}`
if (process.env.NODE_OPTIONS) process.env.NODE_OPTIONS = process.env.NODE_OPTIONS.replace(OPTION, () => option)

// Code that is given on the command line has no entry, only arguments.
const hasEntry = !process.execArgv.some((word) => /^(?:-e|-p|-pe|--eval|--print)(?:=|$)/.test(word))
const program = hasEntry && recogniseProgram(process.argv[1] ?? '')
if (program) {
  const { start } = await import('./start.mjs')
  await start(program, option)
}
