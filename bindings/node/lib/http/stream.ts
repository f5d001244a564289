import type { IncomingMessage, ServerResponse } from 'node:http'

import type { Cache } from '../cache.js'
import { turnToWrite } from './pacing.js'

/** `flush` is what compression middleware adds; without it, events would sit in its buffer. */
type Response = ServerResponse & { flush?: () => void }

const [READY, PING, CHANGED] = ['ready', 'ping', 'graph-changed'].map((name) => Buffer.from(`event: ${name}\ndata: x\n\n`))

function queryOf(request: IncomingMessage): URLSearchParams {
  return new URLSearchParams(request.url?.match(/\?(.*)/)?.[1])
}

function wantsDeltas(request: IncomingMessage): boolean {
  return queryOf(request).get('mode') === 'delta'
}

/** The tag of the board that the client still holds. What does not look like a tag names no board. */
function heldTag(request: IncomingMessage): string | undefined {
  return /^\w+$/.exec(queryOf(request).get('from') || String(request.headers['last-event-id'] ?? ''))?.[0]
}

/** A socket queues a `Buffer` without copying it, so all clients share each event's bytes. */
function write(response: Response, event: Buffer): boolean {
  const hasRoom = response.write(event)
  response.flush?.()
  return hasRoom
}

export async function sendStream(cache: Cache, request: IncomingMessage, response: Response, heartbeatMs: number): Promise<void> {
  // Its `close` has been emitted already, and would never end the subscription.
  if (response.destroyed || response.socket?.destroyed) return
  const frames = cache.subscribeDeltas({ from: heldTag(request) })
  let wake = (): void => {}
  let isBlocked = false
  const unblock = (): void => {
    isBlocked = false
    wake()
  }
  const heartbeat = setInterval(() => void (isBlocked ||= !write(response, PING)), heartbeatMs).unref()
  try {
    response.on('drain', unblock).on('close', () => {
      frames.close()
      unblock()
    })
    response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-cache', 'x-accel-buffering': 'no' })
    if (request.method !== 'HEAD') {
      write(response, READY)
      const isDeltaMode = wantsDeltas(request)
      // The first frame is news to a plain client only if it differs from the board that the client could have fetched.
      let knownEtag = isDeltaMode ? undefined : await cache.getBoard('stale-ok').then(({ etag }) => etag, () => undefined)
      for await (const frame of frames) {
        if (isDeltaMode || `"${frame.to}"` !== knownEtag) {
          const event = isDeltaMode ? frame.eventBytes : CHANGED
          await turnToWrite(event.length)
          if (response.destroyed) break
          isBlocked = !write(response, event)
        }
        // Frames now wait in the subscription, whose queue is bounded.
        if (isBlocked && !response.destroyed) await new Promise<void>((resolve) => (wake = resolve))
        // After the wait, so that the frame lives as long as the socket holds its bytes, and later clients share them.
        knownEtag = frame.hasUniqueTag ? `"${frame.to}"` : undefined
      }
    }
    response.end()
  } finally {
    clearInterval(heartbeat)
    frames.close()
  }
}
