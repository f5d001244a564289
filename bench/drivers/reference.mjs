// The benchmark's driver for an installed SpexCode: `reference.mjs INSTALLATION ROOT`, started in ROOT.
// Its cache has no watcher of its own, so `read` announces the change, as its server would.
import { createInterface } from 'node:readline'
import { pathToFileURL } from 'node:url'

import { longestStall } from './stall.mjs'

/** @param {string} path */
const load = (path) => import(pathToFileURL(`${process.argv[2]}/${path}`).href)
const cache = await load('spec-cli/dist/graphCache.js')
const snapshot = await load('packages/spec-core/dist/reviewSnapshot.js')
;(await load('spec-eval/dist/host.js')).setEvalRemarkTracks((await load('spec-cli/dist/issues.js')).loadEvalRemarkTracks)

function announced(scope = 'full') {
  cache.invalidateBoard(scope)
  return cache.getBoardJson()
}

/** @type {Record<string, (...words: string[]) => unknown>} */
const commands = {
  open: () => cache.getBoardJson(),
  read: announced,
  check: announced,
  async quiet(count) {
    for (let left = Number(count); left > 0; left--) await cache.getBoardJson()
  },
  review: (...words) => JSON.stringify(snapshot.readReviewSnapshot().evalNodes.find((/** @type {{id: string}} */ node) => node.id === words.join(' '))),
  reviews: () => JSON.stringify(snapshot.readReviewSnapshot()),
}

for await (const line of createInterface({ input: process.stdin })) {
  const [[name, ...words], started] = [line.split(' '), performance.now()]
  const stall = name === 'stall' && (await longestStall(commands.open))
  await commands[name]?.(...words)
  console.log(`${stall || ((performance.now() - started) * 1000) / (name === 'quiet' ? Number(words[0]) : 1)} {}`)
}
process.exit(0)
