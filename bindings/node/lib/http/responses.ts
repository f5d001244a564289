import { hasCode } from '../errors.js'
import type { Outgoing } from './exchange.js'

export const JSON_TYPE = 'application/json; charset=UTF-8'

/** No failure has an ETag, or a client could get a 304 for it and take it for a board. */
export function sendFailure(response: Outgoing, error: unknown): void {
  if (response.headersSent) response.destroy()
  else if (hasCode(error, 'TIMEOUT')) response.writeHead(503, { 'content-type': JSON_TYPE }).end('{"error":"graph build timed out"}')
  else response.writeHead(500, { 'content-type': 'text/plain; charset=UTF-8' }).end('Internal Server Error')
}
