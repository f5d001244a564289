/** Writes to the socket itself. Hono would copy each body through a stream, and once more to hash it. */
import { createHash } from 'node:crypto'
import type { IncomingMessage, ServerResponse } from 'node:http'

import { matchesEtag } from '../http/exchange.js'
import type { Bytes } from '../types/host.js'

export interface Exchange {
  incoming: IncomingMessage
  outgoing: ServerResponse
}

/** Tells `@hono/node-server` that the response has been written. */
export function alreadySent(): Response {
  return new Response(null, { headers: { 'x-hono-already-sent': 'true' } })
}

/** The headers are the backend's, in its order. */
export function sendJson({ outgoing }: Exchange, body: Bytes, etag?: string): Response {
  const headers = { 'access-control-allow-origin': '*', 'content-type': 'application/json', ...(etag && { etag }), 'content-length': body.length }
  outgoing.writeHead(200, headers).end(body)
  return alreadySent()
}

/** With the ETag, or the 304, that Hono would give it. */
export function sendTagged(exchange: Exchange, value: object): Response {
  const body = Buffer.from(JSON.stringify(value))
  const etag = `"${createHash('sha1').update(body).digest('hex')}"`
  if (!matchesEtag(exchange.incoming, etag)) return sendJson(exchange, body, etag)
  exchange.outgoing.writeHead(304, { etag, 'content-type': 'text/plain; charset=UTF-8' }).end()
  return alreadySent()
}
