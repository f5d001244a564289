// It is installed as spec-cli/dist/index.js.
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'

import { readReviewSnapshot, state } from '@spexcode/spec-core'

import { getBoard, getBoardForIssueSource, getBoardJson, invalidateBoard, sessionSpliceInFlight } from './graphCache.js'

async function breakAdapter() {
  const { prototype } = (await import(process.env.STAND_IN_LIBRARY)).Cache
  const works = prototype.getBoard
  prototype.getBoard = function (options) {
    return this.isOwn ? works.call(this, options) : Promise.reject(new Error('the addon is broken'))
  }
}

const set = (values) => Object.assign(state, values)
const calls = { getBoard, getBoardForIssueSource, getBoardJson, invalidateBoard, sessionSpliceInFlight, readReviewSnapshot, breakAdapter, set }

const server = createServer(async (incoming, outgoing) => {
  const [name, ...args] = JSON.parse(await text(incoming))
  const answer = await Promise.resolve(calls[name](...args)).catch((error) => ({ failure: error.message }))
  outgoing.end(JSON.stringify(answer ?? null))
})
server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`))
