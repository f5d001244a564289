/** SpexCode's two graph routes, for any `node:http` or Express server. */
import type { IncomingMessage, ServerResponse } from 'node:http'

import { amount, callback, onlyKeys, optional, text } from '../arguments.js'
import { Cache } from '../cache.js'
import { invalid } from '../errors.js'
import { sendGraph } from './graph.js'
import { sendFailure } from './responses.js'
import { sendStream } from './stream.js'

export interface HandlerOptions {
  /** The graph's path. The stream is at this path plus `/stream`. `/api/graph` by default. */
  path?: string
  /** How long a GET waits for a refresh under way before it answers with the stale board. 50 by default. */
  patienceMs?: number
  /** The time between `ping` events. 10,000 by default. */
  heartbeatMs?: number
  /** The value of `access-control-allow-origin`. With none, pages of other origins cannot read the board. */
  allowOrigin?: string
  /** Is told why a request failed. The client is not, since the cause names local paths. */
  onError?: (error: unknown) => void
}

export interface Handler {
  /** Serves the two routes. Any other request goes to `next`, or gets a 404 if there is none. */
  (request: IncomingMessage, response: ServerResponse, next?: () => void): void
  /** Serves the graph, whatever the request's path. It never rejects. */
  graph(request: IncomingMessage, response: ServerResponse): Promise<void>
  /** Serves the stream, whatever the request's path, and resolves when it has ended. It never rejects. */
  stream(request: IncomingMessage, response: ServerResponse): Promise<void>
}

/** Closing the cache ends the handler's streams. */
export function createHandler(cache: Cache, options: HandlerOptions = {}): Handler {
  if (!(cache instanceof Cache)) throw invalid('createHandler needs a Cache')
  onlyKeys(options, ['path', 'patienceMs', 'heartbeatMs', 'allowOrigin', 'onError'])
  const path = optional(text, 'path', options.path) ?? '/api/graph'
  const patienceMs = optional(amount, 'patienceMs', options.patienceMs) ?? 50
  const heartbeatMs = optional(amount, 'heartbeatMs', options.heartbeatMs) ?? 10_000
  const allowOrigin = optional(text, 'allowOrigin', options.allowOrigin)
  const onError = options.onError && callback('onError', options.onError)
  if (heartbeatMs < 1 || heartbeatMs >= 2 ** 31) throw invalid('heartbeatMs must be at least 1, and less than 2 ** 31')

  const route = (send: Handler['graph']): Handler['graph'] => async (request, response) => {
    try {
      if (allowOrigin !== undefined) response.setHeader('access-control-allow-origin', allowOrigin)
      if (request.method === 'GET' || request.method === 'HEAD') await send(request, response)
      else response.writeHead(405, { allow: 'GET, HEAD' }).end()
    } catch (error) {
      sendFailure(response, error)
      // A fault in the report must not become an unhandled rejection in the host.
      await Promise.resolve(error).then(onError).catch(() => {})
    }
  }
  const graph = route((request, response) => sendGraph(cache, request, response, patienceMs))
  const stream = route((request, response) => sendStream(cache, request, response, heartbeatMs))

  const handle = (request: IncomingMessage, response: ServerResponse, next?: () => void): void => {
    const [pathname] = (request.url ?? '').split('?', 1)
    if (pathname === path) void graph(request, response)
    else if (pathname === `${path}/stream`) void stream(request, response)
    else if (next) next()
    else response.writeHead(404).end()
  }
  return Object.assign(handle, { graph, stream })
}
