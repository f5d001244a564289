/** SpexCode's two graph routes, for any `node:http` or Express server. */
import type { IncomingMessage, ServerResponse } from 'node:http'

import type { Cache } from '../cache.js'
import { type HandlerOptions, createRoutes } from './routes.js'

export { type FetchHandler, createFetchHandler } from './fetch.js'
export type { HandlerOptions } from './routes.js'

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
  const { graph, stream, at } = createRoutes(cache, options)
  const handle = (request: IncomingMessage, response: ServerResponse, next?: () => void): void => {
    const route = at((request.url ?? '').split('?', 1)[0])
    if (route) void route(request, response)
    else if (next) next()
    else response.writeHead(404).end()
  }
  return Object.assign(handle, { graph, stream })
}
