import type { IncomingMessage, ServerResponse } from 'node:http'

import { type Routes as GraphRoutes, createRoutes } from '../http/routes.js'
import type { SessionHost, Host } from './host.js'
import type { BackendCache } from './backend-cache.js'
import { BackendCalls } from './backend-calls.js'
import { STATUS_PATH, statusOf } from './status.js'
import { StreamClients } from './stream-clients.js'

/** The part of Hono's context that is used, as `@hono/node-server` fills it. */
export interface RouteContext {
  req: { path: string }
  res?: Response
  env: { incoming: IncomingMessage; outgoing: ServerResponse }
}

export type Middleware = (context: RouteContext, next: () => Promise<void>) => Promise<Response | void>

/** How long a route that has something to fall back on waits for a refresh. */
const PATIENCE_MS = 1000

/** Tells `@hono/node-server` that the response has been written. */
function alreadySent(): Response {
  return new Response(null, { headers: { 'x-hono-already-sent': 'true' } })
}

function jsonResponse(body: string | Buffer, status = 200): Response {
  return new Response(body, { status, headers: { 'content-type': 'application/json' } })
}

function urlOf(incoming: IncomingMessage): URL {
  return new URL(incoming.url ?? '', 'http://backend')
}

/** Serves the backend's requests straight from the cache. */
export class Routes {
  readonly streamClients: StreamClients
  readonly calls: BackendCalls
  readonly #host: Host
  readonly #backend: BackendCache
  #handler?: GraphRoutes

  constructor(host: Host, sessionHost: SessionHost | undefined, backend: BackendCache) {
    this.#host = host
    this.#backend = backend
    this.streamClients = new StreamClients(host, backend)
    this.calls = new BackendCalls(host, sessionHost, backend, this.streamClients)
  }

  /** The backend lets any origin read its API, and the swap changes nothing about that. */
  get #http(): GraphRoutes {
    return (this.#handler ??= createRoutes(this.#backend.cache, { allowOrigin: '*' }, true))
  }

  stream({ env: { incoming, outgoing } }: RouteContext): Response {
    this.streamClients.add(outgoing)
    void this.#http.stream(incoming, outgoing).then(() => this.streamClients.remove(outgoing))
    return alreadySent()
  }

  /** `hashing` would digest the whole board for each request, though its ETag is known. */
  aheadOf(hashing: Middleware): Middleware {
    return async (context, next) => {
      const { path } = context.req
      if (path === '/api/graph') return this.#graph(context)
      if (this.#readsReview(path, context.env.incoming)) await this.#readyReview()
      return hashing(context, next)
    }
  }

  /** `allowing` sets the headers that let other origins read. If there is no board, the backend's own route runs. */
  aheadOfApi(allowing: Middleware): Middleware {
    return (context, next) =>
      allowing(context, async () => {
        const response = context.env.incoming.method === 'GET' ? await this.#answer(context).catch(() => null) : null
        if (response) context.res = response
        else await next()
      })
  }

  async #answer({ req: { path }, env: { incoming } }: RouteContext): Promise<Response | null> {
    if (path === STATUS_PATH) return jsonResponse(JSON.stringify(await statusOf(this.#backend)))
    if (path === '/api/specs/lite') return jsonResponse(await (await this.#backend.read()).specTextsBytes())
    if (/^\/api\/specs\/[^/]+\/content$/.test(path)) {
      const id = decodeURIComponent(urlOf(incoming).pathname.split('/')[3])
      const content = await (await this.#backend.read()).specContent(id)
      return jsonResponse(JSON.stringify(content ?? { body: '', parts: null }), content ? 200 : 404)
    }
    // These two go on to call `loadSpecsLite` and `sessionEvalProjection`.
    const patience = { timeoutMs: PATIENCE_MS }
    if (/^\/api\/issues\/[^/]+$/.test(path)) await this.calls.readySpecTexts(await this.#backend.read(patience))
    if (/^\/api\/sessions\/[^/]+\/review$/.test(path)) await this.#backend.read(patience)
    return null
  }

  async #graph({ env: { incoming, outgoing } }: RouteContext): Promise<Response> {
    this.#backend.checkForge()
    await this.#http.graph(incoming, outgoing)
    this.#backend.followUp()
    return alreadySent()
  }

  /** A node's timeline and a session's pages do not use the review rows, and a detail asks for them itself. */
  #readsReview(path: string, incoming: IncomingMessage): boolean {
    if (path !== '/api/evals') return path === '/api/issues'
    const query = urlOf(incoming).searchParams
    return query.get('view') !== 'timeline' && !this.#host.readToken(query.get('q') ?? '', 'scope')
  }

  async #readyReview(): Promise<void> {
    const { reviews } = this.#backend
    // If this fails, the route has the last rows, or with none it reads again and reports the failure.
    await this.#backend.readWithReview(reviews.hasPublished ? { timeoutMs: PATIENCE_MS } : {}).catch((error) => reviews.report(error))
  }
}
