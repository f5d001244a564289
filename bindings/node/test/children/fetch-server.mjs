// For `hosts`. It serves a project in the way of the runtime that it finds, edits a spec, and waits for that on its own stream.
import { writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { once } from 'node:events'

import { Cache, createFetchHandler, createHandler } from 'boardcache'
import { followBoard } from 'boardcache/client'

const root = process.argv[2]
const cache = new Cache(root)
const address = { hostname: '127.0.0.1', port: 0 }

async function serve({ Bun, Deno }) {
  if (Bun) return Bun.serve({ ...address, fetch: createFetchHandler(cache), idleTimeout: 0 }).port
  if (Deno) return Deno.serve(address, createFetchHandler(cache)).addr.port
  const server = createServer(createHandler(cache)).listen(0, address.hostname)
  await once(server, 'listening')
  return server.address().port
}

for await (const board of followBoard(`http://127.0.0.1:${await serve(globalThis)}/api/graph/stream`)) {
  if (board.nodes.some(({ title }) => title === 'Edited')) break
  writeFileSync(`${root}/.spec/shop/search/spec.md`, '---\ntitle: Edited\n---\n')
}
await cache.close()
console.log('followed an edit')
process.exit()
