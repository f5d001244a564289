// It is installed as spec-cli/dist/graphCache.js, with the exports of SpexCode 0.7. Its own boards come from a second cache.
import { createHash } from 'node:crypto'

import { publishReviewSnapshot, state } from '@spexcode/spec-core'

const { Cache } = await import(process.env.STAND_IN_LIBRARY)

const changes = {
  none() {},
  title: (board) => (board.nodes[1].title = 'Another'),
  field: (board) => (board.nodes[0].contractSchema = null),
  review: (_board, review) => (review.labels = []),
  // As SpexCode does with a header that has CRLF.
  header: (board) => Object.assign(board.nodes[1], { title: 'cart', code: [] }),
  session: (board) => board.sessions.forEach((row) => (row.mood = 'calm')),
}

let cache

export async function getBoard() {
  state.originals.push('getBoard')
  cache ??= Object.assign(new Cache('.', { spexcode: '0.7', watch: false, share: false, provider: () => ({ rows: state.rows }) }), { isOwn: true })
  const built = await cache.getBoard('verified')
  const [board, review] = [JSON.parse(built.json), { issues: await built.issues(), issueSource: { forge: 0, local: state.issueWrites } }]
  changes[process.env.STAND_IN_CHANGE ?? 'none'](board, review)
  publishReviewSnapshot(review)
  return board
}

export const getBoardForSessionRefresh = getBoard
export const patrolBoard = getBoard
export const getBoardForIssueSource = getBoard
export const sessionSpliceInFlight = () => false
export const resetBoard = () => {}

export function invalidateBoard() {}

export function boardIdentity(board) {
  const json = JSON.stringify(board)
  return { json, ok: true, tag: createHash('sha1').update(json).digest('hex') }
}

export async function readBoard() {
  return { board: await getBoard(), freshness: 'fresh', refreshing: false }
}

export async function getBoardJson() {
  const read = await readBoard()
  return { ...read, ...boardIdentity(read.board) }
}
