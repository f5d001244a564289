/**
 * What the adapter remembers of a repository, in the user's cache folder. `boardcache status` reads it too. A record that
 * cannot be read or written costs only a check that is made again.
 */
import { createHash } from 'node:crypto'
import { mkdirSync, readFileSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, isAbsolute, join } from 'node:path'

import { gitFolder, projectRoot } from './project.js'

/** `full` is for a supported version. Under any other, SpexCode does the work while it is `checking` or `off`. */
export type Mode = 'full' | 'checking' | 'guarded' | 'off'

export interface ModeRecord {
  mode: Mode
  /** SpexCode's version. */
  spexcode: string
  /** Why it is `off`. */
  reason?: string | undefined
  /** A backend's. */
  pid?: number
  /** The hash of the files that were checked. */
  hash?: string
  /** The kinds of content for which the two have agreed. */
  proven?: string[]
}

type Part = 'backend' | 'lint'

const LONGEST_KEPT_MS = 30 * 24 * 3600 * 1000

function fileOf(part: Part): string {
  const chosen = process.env.XDG_CACHE_HOME ?? ''
  const caches = isAbsolute(chosen) ? chosen : join(homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache')
  return join(caches, 'boardcache/adapter', `${createHash('sha256').update(gitFolder()).digest('hex').slice(0, 32)}-${part}.json`)
}

/** `null` unless there is one for the files with this hash. */
export function readRecord(part: Part, hash: string): (ModeRecord & { proven: string[]; ageMs: number }) | null {
  try {
    const file = fileOf(part)
    const [record, { uid, mtimeMs }] = [JSON.parse(readFileSync(file, 'utf8')), statSync(file)]
    // Whoever can write it can end a check.
    return uid === process.geteuid?.() && record.hash === hash && Array.isArray(record.proven) ? { ...record, ageMs: Date.now() - mtimeMs } : null
  } catch {
    return null
  }
}

export function writeRecord(part: Part, record: ModeRecord): void {
  try {
    const file = fileOf(part)
    const [folder, unfinished] = [dirname(file), `${file}.${process.pid}`]
    if (file.startsWith(`${projectRoot()}/`)) return
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    writeFileSync(unfinished, JSON.stringify({ gitFolder: gitFolder(), part, ...record }), { mode: 0o600 })
    renameSync(unfinished, file)
    for (const other of readdirSync(folder).map((name) => join(folder, name))) {
      if (Date.now() - statSync(other).mtimeMs > LONGEST_KEPT_MS) rmSync(other)
    }
  } catch {
    // See above.
  }
}
