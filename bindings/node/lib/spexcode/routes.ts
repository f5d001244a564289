import type { IncomingMessage, ServerResponse } from 'node:http'

import { type Handler, createHandler } from '../http/index.js'
import { wantsDeltas } from '../http/stream.js'
import type { Host } from './host.js'
import type { BackendCache } from './backend-cache.js'
import { StreamClients } from './stream-clients.js'

/** The part of Hono's context that is used, as `@hono/node-server` fills it. */
export interface RouteContext {
  req: { path: string }
  env: { incoming: IncomingMessage; outgoing: ServerResponse }
}

export type Middleware = (context: RouteContext, next: () => Promise<void>) => Promise<Response | void>

/** How long a review route that has older rows to fall back on waits for a refresh. */
const REVIEW_PATIENCE_MS = 1000

/** Tells `@hono/node-server` that the response has been written. */
function alreadySent(): Response {
  return new Response(null, { headers: { 'x-hono-already-sent': 'true' } })
}

/** Serves the backend's requests straight from the cache. */
export class Routes {
  readonly streamClients: StreamClients
  readonly #backend: BackendCache
  #handler?: Handler

  constructor(host: Host, backend: BackendCache) {
    this.#backend = backend
    this.streamClients = new StreamClients(host, backend)
  }

  /** The backend lets any origin read its API, and the swap changes nothing about that. */
  get #http(): Handler {
    return (this.#handler ??= createHandler(this.#backend.cache, { allowOrigin: '*' }))
  }

  stream({ env: { incoming, outgoing } }: RouteContext): Response {
    this.streamClients.add(outgoing, wantsDeltas(incoming))
    void this.#http.stream(incoming, outgoing).then(() => this.streamClients.remove(outgoing))
    return alreadySent()
  }

  /** `hashing` would digest the whole board for each request, though its ETag is known. */
  aheadOf(hashing: Middleware): Middleware {
    return async (context, next) => {
      const { path } = context.req
      if (path === '/api/graph') return this.#graph(context)
      if (/^\/api\/(issues|evals)(\/|$)/.test(path)) await this.#readyReview()
      return hashing(context, next)
    }
  }

  async #graph({ env: { incoming, outgoing } }: RouteContext): Promise<Response> {
    this.#backend.checkForge()
    await this.#http.graph(incoming, outgoing)
    this.#backend.followUp()
    return alreadySent()
  }

  /** The fresh read also ages the projections that a scoped route is about to use. */
  async #readyReview(): Promise<void> {
    const { reviews } = this.#backend
    // If this fails, the route has the last rows, or with none it reads again and reports the failure.
    await this.#backend.readWithReview(reviews.hasPublished ? { timeoutMs: REVIEW_PATIENCE_MS } : {}).catch((error) => reviews.report(error))
  }
}
