/**
 * Runs git for a session's review and export. Starting a process holds the event loop for as long as it takes to copy
 * the backend's page tables, about 8 ms at 300 MB. So one small shell is started, and that starts several commands.
 */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import type { Readable } from 'node:stream'
import { text } from 'node:stream/consumers'

import { withoutHookVariables } from '../git-environment.js'

/** Each command writes to a descriptor of its own, and `sh` can name only those up to 9. */
const DESCRIPTORS = [3, 4, 5, 6, 7, 8, 9]
/** The same as SpexCode's. */
const TIMEOUT_MS = 120_000

export interface GitResult {
  status: number
  output: string
  /** The output was longer than the limit, so git was stopped and the status means nothing. */
  isCut: boolean
}

async function startOf(stream: Readable, mostCharacters: number): Promise<Omit<GitResult, 'status'>> {
  let output = ''
  for await (const piece of stream.setEncoding('utf8')) {
    output += piece
    if (output.length > mostCharacters) return { output: output.slice(0, mostCharacters), isCut: true }
  }
  return { output, isCut: false }
}

/** The words are the shell's arguments, so none of them is ever read as code. It prints each status, in order. */
function scriptFor(commands: string[][]): string {
  let position = 0
  const closing = DESCRIPTORS.map((descriptor) => `${descriptor}>&-`).join(' ')
  const starts = commands.map((words, place) => {
    const parameters = words.map(() => `"\${${++position}}"`).join(' ')
    return `git ${parameters} >&${DESCRIPTORS[place]} ${closing} & pid${place}=$!`
  })
  return [...starts, `exec ${closing}`, ...commands.map((_, place) => `wait $pid${place}; echo $?`)].join('\n')
}

async function runTogether(folder: string, commands: string[][], mostCharacters: number): Promise<GitResult[]> {
  const stdio = ['ignore', 'pipe', 'ignore', ...commands.map(() => 'pipe' as const)] as const
  const words = ['-c', scriptFor(commands), 'sh', ...commands.flat()]
  const shell = withoutHookVariables(() => spawn('/bin/sh', words, { cwd: folder, stdio: [...stdio], detached: true }))
  await once(shell, 'spawn')
  const timer = setTimeout(() => endGroup(shell.pid!), TIMEOUT_MS)
  try {
    const outputs = commands.map((_, place) => startOf(shell.stdio[DESCRIPTORS[place]] as Readable, mostCharacters))
    const [printed, ...results] = await Promise.all([text(shell.stdout!), ...outputs])
    const statuses = printed.split('\n').slice(0, -1).map(Number)
    if (statuses.length < commands.length) throw new Error(`git was stopped before it had finished in ${folder}`)
    return results.map((result, place) => ({ ...result, status: statuses[place] }))
  } finally {
    clearTimeout(timer)
  }
}

function endGroup(leader: number): void {
  try {
    process.kill(-leader, 'SIGKILL')
  } catch {
    // It has just ended by itself.
  }
}

/** Runs each command in `folder`, several at a time, and gives their results in order. */
export async function runGit(folder: string, commands: string[][], mostCharacters = 2 ** 26): Promise<GitResult[]> {
  const results = []
  for (let first = 0; first < commands.length; first += DESCRIPTORS.length) {
    results.push(...(await runTogether(folder, commands.slice(first, first + DESCRIPTORS.length), mostCharacters)))
  }
  return results
}

/** The whole output of a command that has to succeed. */
export function outputOf({ status, output, isCut }: GitResult): string {
  if (status !== 0 || isCut) throw new Error(isCut ? "git's output is too long" : `git ended with status ${status}`)
  return output
}
