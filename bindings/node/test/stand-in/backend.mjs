// A backend with the modules of SpexCode's that the adapter replaces. It is installed as spec-cli/dist/index.js.
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'

import { etag } from 'hono/etag'

import * as graphCache from './graphCache.js'
import * as graphStream from './graphStream.js'
import * as host from './sessions.js'

const calls = { ...graphCache, ...graphStream, ...host, set: (values) => Object.assign(host.state, values) }

const server = createServer(async (incoming, outgoing) => {
  const context = { req: { path: incoming.url.split('?')[0] }, env: { incoming, outgoing } }
  if (context.req.path === '/api/graph/stream') return graphStream.boardStream(context)
  if (context.req.path !== '/call') return etag()(context, async () => outgoing.end(JSON.stringify(host.readReviewSnapshot())))
  const [name, ...args] = JSON.parse(await text(incoming))
  outgoing.end(JSON.stringify((await calls[name](...args)) ?? null))
})
server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`))
