// What a backend knows and boardcache does not. It stands in for all the modules that the adapter imports.
export const state = { rows: [], processes: '', panes: '', forge: { revision: 0, issues: [] }, generations: {}, holds: [], warmup: false, listings: 0 }

let review = null
let notify = () => {}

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

export function sessionEvalProjections(rows) {
  return new Map(rows.map(({ id }) => [id, { epoch: 'host', generation: (state.generations[id] ??= 0), phase: state.phase ?? 'loading' }]))
}
export function invalidateSessionEvalProjections(target) {
  for (const id of target === 'all' ? Object.keys(state.generations) : [target.id]) state.generations[id]++
}
export const holdSessionEvalProjectionObserver = (name) => state.holds.push(name)
export const setSessionEvalProjectionNotify = (given) => void (notify = given)
export const setSessionEvalProjectionWarmup = (enabled) => void (state.warmup = enabled)
export const finishProjections = () => notify()

export const resolveForgeHost = () => 'gitlab'
export const residentForgeState = () => ({ issues: state.forge.issues, prs: [] })
export const residentForgeRevision = () => state.forge.revision
