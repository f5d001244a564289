// A backend with the modules of SpexCode's that the adapter replaces. It is installed as spec-cli/dist/index.js.
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'

import { loadSpecs, loadSpecsLite, resolveLayout, specHistory } from '@spexcode/spec-core'
import { evalTimeline } from '@spexcode/spec-eval/evaltab'
import { SessionEvalUnavailableError, buildExportModel, buildSessionEvals, sessionEvalProjection } from '@spexcode/spec-eval/sessioneval'
import { cors } from 'hono/cors'
import { etag } from 'hono/etag'

import { reviewPayload } from './cockpit.js'
import * as graphCache from './graphCache.js'
import * as graphStream from './graphStream.js'
import { listSessions as reviewSessions } from './reviews.js'
import * as host from './sessions.js'

const wrapped = { loadSpecs, loadSpecsLite, resolveLayout, specHistory, evalTimeline, sessionEvalProjection, reviewSessions, reviewPayload, buildExportModel }
const calls = {
  ...graphCache,
  ...graphStream,
  ...host,
  ...wrapped,
  buildSessionEvals: (id) => buildSessionEvals(id).catch((error) => ({ isUnavailable: error instanceof SessionEvalUnavailableError })),
  set: (values) => Object.assign(host.state, values),
}

const server = createServer(async (incoming, outgoing) => {
  const { pathname, searchParams } = new URL(incoming.url, 'http://backend')
  const context = { req: { path: pathname, query: (name) => searchParams.get(name) ?? undefined }, env: { incoming, outgoing } }
  if (context.req.path === '/api/graph/stream') return graphStream.boardStream(context)
  if (context.req.path !== '/call') {
    await cors()(context, () => etag()(context, async () => outgoing.end(JSON.stringify(host.readReviewSnapshot()))))
    return context.res && !outgoing.headersSent && outgoing.writeHead(context.res.status).end(await context.res.text())
  }
  const [name, ...args] = JSON.parse(await text(incoming))
  outgoing.end(JSON.stringify((await calls[name](...args)) ?? null))
})
server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`))
