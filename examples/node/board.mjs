// Prints a project's nodes, and then each change to them.
//
//     node examples/node/board.mjs ROOT [CHANGES]
//
// It stops after CHANGES changes, or else at Ctrl-C.
import { Cache } from 'boardcache'

const [root = '.', changes = 'Infinity'] = process.argv.slice(2)
const cache = new Cache(root)
try {
  const board = await cache.getBoard()
  // JSON.stringify keeps control characters in a title away from the terminal.
  for (const { id, title, status } of board.data.nodes) console.log(status.padEnd(8), JSON.stringify(id), JSON.stringify(title))

  let remaining = Number(changes)
  for await (const frame of cache.subscribeDeltas()) {
    const changed = frame.kind === 'delta' ? [...Object.keys(frame.set), ...frame.del] : 'the whole board'
    console.log(frame.event, JSON.stringify(changed))
    if (remaining-- <= 0) break
  }
} catch (error) {
  console.error(String(error))
  process.exitCode = 1
} finally {
  await cache.close()
}
