/** How a session's branch stands against the main branch, for the lead who is about to merge it. */
import type { Cache } from '../../cache.js'
import type { SessionHost, SessionRecord } from '../host.js'
import { outputOf, runGit } from './git.js'

const STATUS_NAMES: Record<string, string> = { A: 'added', M: 'modified', D: 'deleted', R: 'renamed', T: 'type-changed' }

export interface ChangedFile {
  path: string
  oldPath?: string
  status: string
  additions: number
  deletions: number
}

/** The members and their order are SpexCode's. */
export interface SessionReview {
  id: string
  node: string | null
  branch: string
  label: string
  ahead: number
  dirtyNonRuntime: number
  diff: ChangedFile[]
  gates: { conflictsWithMain: boolean; lint: { errorCount: number; warningCount: number } }
  proposal: { kind: string | null; note: string | null }
}

/** Reads `git diff --raw --numstat -z`, which lists the files twice in one order: with their statuses, and with their counts. */
function changedFiles(output: string): ChangedFile[] {
  const fields = output.split('\0')
  let next = 0
  const named = []
  while (fields[next].startsWith(':')) {
    const letter = fields[next++].split(' ')[4][0]
    const old = letter === 'R' && { oldPath: fields[next++] }
    named.push({ path: fields[next++], ...old, status: STATUS_NAMES[letter] })
  }
  return named.map((file) => {
    // A binary file has `-` for each.
    const [additions, deletions] = fields[next].split('\t', 2).map((count) => Number(count) || 0)
    next += file.oldPath ? 3 : 1
    return { ...file, additions, deletions }
  })
}

async function compareBranches(worktree: string, branch: string, mainBranch: string) {
  const [tips] = await runGit(worktree, [['show-ref', '--verify', '--hash', `refs/heads/${mainBranch}`, `refs/heads/${branch}`]])
  // The rest is asked of these two commits, so it is consistent even if a branch moves meanwhile.
  const [main, head] = outputOf(tips).split('\n')
  const [status, ahead, diff, merge] = await runGit(worktree, [
    ['status', '--porcelain', '--untracked-files=all'],
    ['rev-list', '--count', `${main}..${head}`],
    ['diff', '--raw', '--numstat', '-z', '-M', `${main}...${head}`],
    ['merge-tree', '--write-tree', '--no-messages', main, head],
  ])
  if (merge.status !== 1) outputOf(merge)
  return {
    ahead: Number(outputOf(ahead)),
    dirtyNonRuntime: outputOf(status).split('\n').length - 1,
    diff: changedFiles(outputOf(diff)),
    conflictsWithMain: merge.status === 1,
  }
}

/** It fails unless the record is usable, and names a worktree and a branch. */
export function sessionRecord(host: SessionHost, id: string): SessionRecord & { branch: string } {
  const raw = host.readAliasedRawRecord(id)
  const record = raw && host.fromRaw(raw)
  if (!record?.governed || !record.branch || !record.worktreePath) throw new Error('the session has no branch to review')
  return { ...record, branch: record.branch }
}

/** It also fails if the worktree is gone, or the branch shares no commit with the main one. */
export async function sessionReview(host: SessionHost, cache: Cache, id: string): Promise<SessionReview> {
  const { worktreePath, node, branch, proposal, note } = sessionRecord(host, id)
  const { label } = host.reviewIdentity(id)!
  // The lint is of the backend's own checkout, whichever session is reviewed.
  const [{ findings }, { conflictsWithMain, ...compared }] = await Promise.all([cache.lint(), compareBranches(worktreePath, branch, host.mainBranch())])
  const errorCount = findings.filter(({ level }) => level === 'error').length
  const gates = { conflictsWithMain, lint: { errorCount, warningCount: findings.length - errorCount } }
  return { id, node, branch, label, ...compared, gates, proposal: { kind: proposal, note } }
}
