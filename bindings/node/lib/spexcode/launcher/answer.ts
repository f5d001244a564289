import { writeSync } from 'node:fs'

/** What a command prints, line by line, and its exit status. */
export interface Answer {
  status: number
  stdout?: string[]
  stderr?: string[]
}

/** Setting up Node's stream takes up to 10 ms, so that is used only to wait for a full pipe. */
async function write(name: 'stdout' | 'stderr', lines: string[] = []): Promise<void> {
  let rest = Buffer.from(lines.map((line) => `${line}\n`).join(''))
  try {
    while (rest.length > 0) rest = rest.subarray(writeSync(name === 'stdout' ? 1 : 2, rest))
  } catch (error) {
    // A reader that has gone, such as `head`, changes nothing about the status.
    if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') return
    await new Promise((resolve) => process[name].on('error', resolve).write(rest, resolve))
  }
}

export async function print({ stdout, stderr }: Answer): Promise<void> {
  await write('stdout', stdout)
  await write('stderr', stderr)
}
