/** A session's changed files as the exported page shows them: each with its patch, and its text before and after. */
import { runGit } from './git.js'
import type { ChangedFile } from './review.js'

/** SpexCode's limits, which keep the page small. Later files are only listed, and longer texts are cut. */
const MOST_FILES = 60
const MOST_CHARACTERS = 200_000

export interface ExportedFile extends ChangedFile {
  patch: string
  oldText: string | null
  newText: string | null
  truncated: boolean
  omitted: boolean
}

export async function exportedFiles(worktree: string, { base, head }: { base: string; head: string }, changed: ChangedFile[]): Promise<ExportedFile[]> {
  const files = changed.map((file, place): ExportedFile => ({ ...file, patch: '', oldText: null, newText: null, truncated: false, omitted: place >= MOST_FILES }))
  const wanted: { file: ExportedFile; member: 'patch' | 'oldText' | 'newText'; command: string[] }[] = []
  for (const file of files.slice(0, MOST_FILES)) {
    const { path, oldPath = path, status } = file
    wanted.push({ file, member: 'patch', command: ['--literal-pathspecs', '-c', 'core.quotePath=false', 'diff', '-M', base, head, '--', oldPath, path] })
    if (status !== 'added') wanted.push({ file, member: 'oldText', command: ['cat-file', 'blob', `${base}:${oldPath}`] })
    if (status !== 'deleted') wanted.push({ file, member: 'newText', command: ['cat-file', 'blob', `${head}:${path}`] })
  }
  // A side that is no blob, such as a submodule, is shown as empty.
  const results = await runGit(worktree, wanted.map(({ command }) => command), MOST_CHARACTERS)
  for (const [place, { file, member }] of wanted.entries()) {
    file[member] = results[place].output
    file.truncated ||= results[place].isCut
  }
  return files
}
