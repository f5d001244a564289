// It is installed as spec-cli/dist/sessions.js, after a line that exports the stand-in's state.
import { execFile } from 'node:child_process'
import { promisify } from 'node:util'

import { HARNESSES } from './harness.js'

const run = promisify(execFile)

export const lintGate = async () => (await import('./lint.js')).specLint()

/** What a program that the backend starts prints. */
export const outputOf = async (file, ...words) => (await run(file, words, { encoding: 'utf8' })).stdout

/** The line of a launch script that starts an agent. */
export const launchLine = (agent) => `exec env ${HARNESSES[0].launchEnv('s1').join(' ')} ${agent}`
