import type { IncomingMessage, ServerResponse } from 'node:http'

import type { Cache } from '../cache.js'

/** `flush` is what compression middleware adds; without it, events would sit in its buffer. */
type Response = ServerResponse & { flush?: () => void }

export function wantsDeltas(request: IncomingMessage): boolean {
  return new URLSearchParams(request.url?.match(/\?(.*)/)?.[1]).get('mode') === 'delta'
}

function write(response: Response, event: string, data = 'x'): boolean {
  const hasRoom = response.write(`event: ${event}\ndata: ${data}\n\n`)
  response.flush?.()
  return hasRoom
}

export async function sendStream(cache: Cache, request: IncomingMessage, response: Response, heartbeatMs: number): Promise<void> {
  // Its `close` has been emitted already, and would never end the subscription.
  if (response.destroyed || response.socket?.destroyed) return
  const frames = cache.subscribeDeltas()
  let wake = (): void => {}
  let isBlocked = false
  const unblock = (): void => {
    isBlocked = false
    wake()
  }
  const heartbeat = setInterval(() => void (isBlocked ||= !write(response, 'ping')), heartbeatMs).unref()
  try {
    response.on('drain', unblock).on('close', () => {
      frames.close()
      unblock()
    })
    response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-cache', 'x-accel-buffering': 'no' })
    if (request.method !== 'HEAD') {
      write(response, 'ready')
      const isDeltaMode = wantsDeltas(request)
      // The first frame is news to a plain client only if it differs from the board that the client could have fetched.
      let knownTag = isDeltaMode ? undefined : await cache.getBoard('stale-ok').then(({ tag }) => tag, () => undefined)
      for await (const frame of frames) {
        if (isDeltaMode) isBlocked = !write(response, frame.event, frame.json)
        else if (frame.to !== knownTag) isBlocked = !write(response, 'graph-changed')
        knownTag = frame.to
        // Frames now wait in the subscription, whose queue is bounded.
        if (isBlocked && !response.destroyed) await new Promise<void>((resolve) => (wake = resolve))
      }
    }
    response.end()
  } finally {
    clearInterval(heartbeat)
    frames.close()
  }
}
