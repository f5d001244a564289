/** Finds out whether our board equals the backend's own. */
import type { BackendCache } from '../backend-cache.js'
import { type Compared, difference, kindsIn } from './comparison.js'
import { type GuardedHost, type OwnCache, comparable } from './host.js'

/** `null` if the project or its sessions changed meanwhile, or SpexCode has no board itself. */
type Verdict = { equalIn: string[] } | { differsIn: string } | null

async function compareOnce(own: OwnCache, host: GuardedHost, backend: BackendCache): Promise<Verdict> {
  // Neither cache can know that a row has changed.
  own.invalidateBoard('sessions')
  const [before, ofHost] = await Promise.allSettled([backend.read({ consistency: 'verified' }), own.patrolBoard().then(() => own.getBoard())])
  if (ofHost.status === 'rejected') return null
  const theirs = comparable<Compared>(ofHost.value, host.readReviewSnapshot())
  const after = await backend.read({ consistency: 'verified' })
  const differsIn = difference(comparable(after.data, await after.review()), theirs, backend.root, after.diagnostics)
  if (differsIn === null) return { equalIn: kindsIn(after.data) }
  const isQuiet = before.status === 'fulfilled' && before.value.tag === after.tag && (await before.value.reviewTag()) === (await after.reviewTag())
  return isQuiet ? { differsIn } : null
}

/** A difference has to show twice, since a build that SpexCode had begun earlier may have read older files. */
export async function compare(own: OwnCache, host: GuardedHost, backend: BackendCache): Promise<Verdict> {
  const first = await compareOnce(own, host, backend)
  return first && 'differsIn' in first ? compareOnce(own, host, backend) : first
}
