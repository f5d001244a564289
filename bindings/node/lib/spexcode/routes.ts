import type { IncomingMessage } from 'node:http'

import { type Routes as GraphRoutes, createRoutes } from '../http/routes.js'
import type { ListHost, SessionHost, Host } from './host.js'
import type { BackendCache } from './backend-cache.js'
import { BackendCalls } from './backend-calls.js'
import { type Exchange, alreadySent, sendJson, sendTagged } from './responses.js'
import { type ListRequest, ReviewLists } from './review-lists.js'
import { STATUS_PATH, statusOf } from './status.js'
import { StreamClients } from './stream-clients.js'

/** The part of Hono's context that is used, as `@hono/node-server` fills it. */
export interface RouteContext {
  req: { path: string; query(name: string): string | undefined }
  res?: Response
  env: Exchange
}

export type Middleware = (context: RouteContext, next: () => Promise<void>) => Promise<Response | void>

/** How long a route that has something to fall back on waits for a refresh. */
const PATIENCE_MS = 1000

function jsonResponse(body: string, status = 200): Response {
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
  #lists?: ReviewLists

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

  answerLists(host: ListHost): void {
    const lists = (this.#lists = new ReviewLists(host))
    this.#backend.reviews.prepare = async (review, board) => {
      await lists.prepare(review)
      await board.sharedSpecTextsBytes()
    }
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
      if (!this.#readsReview(path, context.env.incoming)) return hashing(context, next)
      // If this fails, the backend's route has the last rows, or with none it reads again and reports the failure.
      const page = await this.#page(context).catch((error) => this.#backend.reviews.report(error))
      return page ? sendTagged(context.env, page) : hashing(context, next)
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

  async #answer({ req: { path }, env }: RouteContext): Promise<Response | null> {
    if (path === STATUS_PATH) return jsonResponse(JSON.stringify(await statusOf(this.#backend)))
    if (path === '/api/specs/lite') return sendJson(env, await (await this.#backend.read()).sharedSpecTextsBytes())
    if (/^\/api\/specs\/[^/]+\/content$/.test(path)) {
      const id = decodeURIComponent(urlOf(env.incoming).pathname.split('/')[3])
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

  /** `null` if the backend pages the list itself, for which its rows are then ready. */
  async #page({ req, env }: RouteContext): Promise<object | null> {
    const [backend, lists] = [this.#backend, this.#lists]
    const patience = backend.reviews.hasPublished ? { timeoutMs: PATIENCE_MS } : {}
    if (!lists || env.incoming.method !== 'GET') {
      await backend.readWithReview(patience)
      return null
    }
    const request = async (): Promise<ListRequest> => {
      const sessions = (await this.calls.listSessions(() => this.#host.listSessions())) as ListRequest['sessions']
      return { query: req.query('q'), page: req.query('page'), sessions }
    }
    if (req.path === '/api/evals') {
      const { evalNodes } = await (await backend.readWithReview(patience)).review()
      return lists.evalsPage(evalNodes, await request())
    }
    // Reading the forge's state is what makes the backend fetch it again.
    this.#host.residentForgeState()
    const board = await backend.read(patience)
    // The issues need no eval rows, but the rows to fall back on must not stay older than this page.
    backend.reviews.publishFor(board).catch((error) => backend.reviews.report(error))
    return lists.issuesPage(await board.issues(), await request())
  }
}
