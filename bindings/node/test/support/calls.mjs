// The driver for tests/calls/run.
import { Cache } from 'boardcache'

const [state, call, argument] = process.argv.slice(2)
const cache = new Cache(state === 'missing' ? 'missing' : '.')
const board = await cache.getBoard().catch(() => null)
if (state === 'closed') await cache.close()
// In Node, a call that is cancelled fails with the signal's reason.
const signal = state === 'cancelled' ? AbortSignal.abort({ code: 'CANCELLED' }) : undefined

const first = async (subscription) => (await subscription.next()).value
const calls = {
  node: () => board.node(argument),
  why: () => board.why(argument, { signal }),
  node_review: () => board.nodeReview(argument, { signal }),
  eval_timeline: () => board.evalTimeline(argument, { signal }),
  spec_versions: () => board.specVersions(argument, { signal }),
  spec_content: () => board.specContent(argument, { signal }),
  review: () => board.review({ signal }),
  review_tag: () => board.reviewTag({ signal }),
  diagnostics_tag: () => board.diagnosticsTag,
  all_diagnostics: () => board.allDiagnostics({ signal }),
  full_frame: () => board.fullFrame().data,
  get_board: async () => (await cache.getBoard()).data,
  invalidate: () => cache.invalidate(argument) ?? null,
  session_evals: () => cache.sessionEvals(argument, { signal }),
  commit_at: async () => (await cache.boardAt(argument === 'staged' ? { staged: true } : (argument ?? { signal }))).commit,
  check: () => cache.check(argument ?? { signal }),
  lint: () => cache.lint({ signal }),
  owners: () => cache.owners([argument], { signal }),
  first_frame: async () => (await first(cache.subscribeDeltas({ from: argument }))).data,
  first_notice: () => first(cache.subscribeNotices({ review: argument === 'review', lint: argument === 'lint' })),
}
try {
  console.log(JSON.stringify(await calls[call]()))
} catch (error) {
  console.log(error.code)
}
