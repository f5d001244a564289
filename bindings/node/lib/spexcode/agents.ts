/**
 * Passes the adapter on from a backend to its own git hooks, and to the agents that it starts.
 *
 * An agent runs in a pane of a tmux server, and so inherits that server's environment, not the backend's. The server is
 * shared by all projects, and outlives their backends. So the option goes into each agent's launch script, and is kept
 * from the server.
 */
import { execFile as realExecFile, type ExecFileOptions } from 'node:child_process'
import { promisify } from 'node:util'

/** SpexCode's description of one kind of agent. `launchEnv` gives arguments of `env`, as they are written in `sh`. */
interface Harness {
  launchEnv(id: string): string[]
}

let passed: { option: string; otherOptions: string } | undefined

/**
 * Node refuses to start if the file of an `--import` is missing, as it is during an upgrade and after removal. Agents
 * run for days, so theirs is a tiny program that tries the import. Encoded, it has nothing that `sh` expands in quotes.
 */
function lenientOption(url: string): string {
  return `--import=data:text/javascript,${encodeURIComponent(`await import(${JSON.stringify(`${url}?commands`)}).catch(()=>{})`)}`
}

/** `option` is `--import=URL`. It does nothing unless the backend has that in `NODE_OPTIONS`. */
export function passOn(option: string): void {
  const parts = (process.env.NODE_OPTIONS ?? '').split(option)
  if (parts.length === 1) return
  const otherOptions = parts.map((part) => part.trim()).filter(Boolean).join(' ')
  passed = { option: lenientOption(option.slice('--import='.length)), otherOptions }
  process.env.NODE_OPTIONS = `${otherOptions} ${passed.option}`.trim()
}

/** The agents keep the options that their pane has. */
export function addToLaunchScripts(harnesses: Harness[]): void {
  if (!passed) return
  const assignment = `NODE_OPTIONS="\${NODE_OPTIONS:+$NODE_OPTIONS }${passed.option}"`
  for (const harness of harnesses) {
    const original = harness.launchEnv.bind(harness)
    harness.launchEnv = (id) => [...original(id), assignment]
  }
}

function promisedExecFile(file: string, args: string[], options?: ExecFileOptions): Promise<unknown> {
  const run = promisify(realExecFile)
  if (file !== 'tmux' || !passed) return run(file, args, options ?? {})
  return run(file, args, { ...options, env: { ...(options?.env ?? process.env), NODE_OPTIONS: passed.otherOptions || undefined } })
}

/** For the backend's module that starts tmux, which it does through `promisify`. */
export const execFile: unknown = Object.assign(realExecFile.bind(null), { [promisify.custom]: promisedExecFile })
