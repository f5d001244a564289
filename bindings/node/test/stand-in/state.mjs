// What a backend knows and boardcache does not. It stands in for all the modules that the adapter imports.
export const state = { rows: [], processes: '', panes: '', forge: { revision: 0, issues: [] }, listings: 0, originals: [] }

let review = null

export const repoRoot = () => process.cwd()
export const requireGitWorkspace = () => {}
export const publishReviewSnapshot = (published) => void (review = published)
export const readReviewSnapshot = () => review

export async function listSessions() {
  state.listings++
  if (state.listingFault) throw new Error(state.listingFault)
  return state.rows
}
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
export const sessionEvalProjection = original('sessionEvalProjection')
export const sessionEvalProjections = original('sessionEvalProjections')
export const setSessionEvalProjectionWarmup = original('setSessionEvalProjectionWarmup')

export const resolveForgeHost = () => 'gitlab'
export const residentForgeState = () => ({ issues: state.forge.issues, prs: [] })
export const residentForgeRevision = () => state.forge.revision
