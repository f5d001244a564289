// What a backend knows and boardcache does not. It stands in for all the modules that the adapter imports.
export const state = { rows: [], processes: '', panes: '', forge: { revision: 0, issues: [] }, listings: 0, originals: [], evidence: {}, issueWrites: 0 }

export * from './lists.mjs'
export * from './json-calls.mjs'

let review = null

export const repoRoot = () => process.cwd()
export const requireGitWorkspace = () => {}
export const publishReviewSnapshot = (published) => void (review = published)
export const readReviewSnapshot = () => review

export async function listSessions(_includeArchived, ids) {
  state.listings++
  state.lastListed = ids ?? 'all'
  if (state.listingFault) throw new Error(state.listingFault)
  return state.rows.filter(({ id }) => !ids || ids.includes(id))
}
export const localIssueRevision = () => state.issueWrites
export const hotSignature = async () => state.processes
export const warmSignature = async () => state.panes

export const readToken = (query, name) => new RegExp(`${name}:(\\S+)`).exec(query)?.[1] ?? ''
export class SessionEvalUnavailableError extends Error {}

/** In SpexCode each of these starts git processes or walks the spec tree. */
function original(name) {
  return () => {
    state.originals.push(name)
    return 'original'
  }
}
export const loadSpecs = original('loadSpecs')
export const loadSpecsLite = original('loadSpecsLite')
export const specHistory = original('specHistory')
export const resolveLayout = original('resolveLayout')
export const evalTimeline = original('evalTimeline')
export const buildSessionEvals = original('buildSessionEvals')
export const buildExportModel = original('buildExportModel')
export const specLint = original('specLint')
export const sessionEvalProjection = original('sessionEvalProjection')
export const sessionEvalProjections = original('sessionEvalProjections')
export const setSessionEvalProjectionWarmup = original('setSessionEvalProjectionWarmup')

export const mainBranch = () => 'main'
export const readAliasedRawRecord = (id) => state.rows.find((row) => row.id === id) ?? null
export const fromRaw = ({ id, path }) => ({ governed: true, worktreePath: path, branch: `node/${id}`, node: null, proposal: 'merge', note: 'Ready' })
export const reviewIdentity = (id) => readAliasedRawRecord(id) && { label: id.toUpperCase() }
export async function reviewPayload() {
  state.originals.push('reviewPayload')
  return null
}
export const relationClaimsPath = (claim, path) => claim === path
export const nodeScore = (hasEvalFile, newest) => (hasEvalFile ? newest.map(({ fresh, verdict }) => `${fresh ? 'fresh' : 'stale'} ${verdict.status}`).join() : null)
export function readBlobByHash(hash) {
  const file = state.evidence[hash]
  return file ? { ok: true, mime: file.mime, bytes: Buffer.from(file.text) } : { ok: false }
}

export const resolveForgeHost = () => 'gitlab'
export const residentForgeState = () => ({ issues: state.forge.issues, prs: [] })
export const residentForgeRevision = () => state.forge.revision
