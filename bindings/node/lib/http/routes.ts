/** SpexCode's two graph routes, whatever the kind of server. */
import { amount, callback, onlyKeys, optional, text } from '../arguments.js'
import { Cache } from '../cache.js'
import { invalid } from '../errors.js'
import type { Incoming, Outgoing } from './exchange.js'
import { sendGraph } from './graph.js'
import { sendFailure } from './responses.js'
import { sendStream } from './stream.js'

export interface HandlerOptions {
  /** The graph's path. The stream is at this path plus `/stream`. `/api/graph` by default. */
  path?: string | undefined
  /** How long a GET waits for a refresh under way before it answers with the stale board. 50 by default. */
  patienceMs?: number | undefined
  /** The time between `ping` events. 10,000 by default. */
  heartbeatMs?: number | undefined
  /** The value of `access-control-allow-origin`. With none, pages of other origins cannot read the board. */
  allowOrigin?: string | undefined
  /** Is told why a request failed. The client is not, since the cause names local paths. */
  onError?: ((error: unknown) => void) | undefined
}

/** It resolves when the response has ended, and never rejects. */
export type Route = (request: Incoming, response: Outgoing) => Promise<void>

export interface Routes {
  graph: Route
  stream: Route
  at(pathname: string): Route | undefined
}

const METHODS = 'GET, HEAD'

/** With `imitatesBackend`, they add no header and no event id that SpexCode's own backend lacks. */
export function createRoutes(cache: Cache, options: HandlerOptions, imitatesBackend = false): Routes {
  if (!(cache instanceof Cache)) throw invalid('a handler needs a Cache')
  onlyKeys(options, ['path', 'patienceMs', 'heartbeatMs', 'allowOrigin', 'onError'])
  const path = optional(text, 'path', options.path) ?? '/api/graph'
  const patienceMs = optional(amount, 'patienceMs', options.patienceMs) ?? 50
  const heartbeatMs = optional(amount, 'heartbeatMs', options.heartbeatMs) ?? 10_000
  const allowOrigin = optional(text, 'allowOrigin', options.allowOrigin)
  const onError = options.onError && callback('onError', options.onError)
  if (heartbeatMs < 1 || heartbeatMs >= 2 ** 31) throw invalid('heartbeatMs must be at least 1, and less than 2 ** 31')

  const route = (send: Route): Route => async (request, response) => {
    try {
      if (allowOrigin !== undefined) {
        response.setHeader('access-control-allow-origin', allowOrigin)
        if (!imitatesBackend) response.setHeader('access-control-expose-headers', 'etag, x-spexcode-graph')
      }
      if (request.method === 'GET' || request.method === 'HEAD') await send(request, response)
      else if (request.method !== 'OPTIONS' || allowOrigin === undefined) response.writeHead(405, { allow: METHODS }).end()
      else response.writeHead(204, { 'access-control-allow-methods': METHODS, 'access-control-allow-headers': 'authorization, if-none-match, last-event-id' }).end()
    } catch (error) {
      sendFailure(response, error)
      // A fault in the report must not become an unhandled rejection in the host.
      await Promise.resolve(error).then(onError).catch(() => {})
    }
  }
  const graph = route((request, response) => sendGraph(cache, request, response, patienceMs))
  const stream = route((request, response) => sendStream(cache, request, response, { heartbeatMs, addsIds: !imitatesBackend }))
  return { graph, stream, at: (pathname) => (pathname === path ? graph : pathname === `${path}/stream` ? stream : undefined) }
}
