/** Where the project of the working folder is. This does not load the addon. */
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'

/** The top of the work tree that the program runs in. */
export function projectRoot(): string {
  for (let folder = process.cwd(); folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return folder
  }
  return process.cwd()
}

/** The git folder that all the repository's worktrees share. It throws if there is none. */
export function gitFolder(): string {
  const root = projectRoot()
  let folder = join(root, '.git')
  if (statSync(folder).isFile()) folder = resolve(root, readFileSync(folder, 'utf8').replace('gitdir:', '').trim())
  const common = join(folder, 'commondir')
  return realpathSync(existsSync(common) ? resolve(folder, readFileSync(common, 'utf8').trim()) : folder)
}
