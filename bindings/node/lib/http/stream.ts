import type { Cache } from '../cache.js'
import type { Frame } from '../frame.js'
import { type Incoming, type Outgoing, headerOf } from './exchange.js'
import { turnToWrite } from './pacing.js'

export interface StreamSettings {
  heartbeatMs: number
  /** Each frame gets its tag as its `id`, also in SpexCode 0.6, so that a browser resumes by itself. */
  addsIds: boolean
}

const [READY, PING, CHANGED] = ['ready', 'ping', 'graph-changed'].map((name) => Buffer.from(`event: ${name}\ndata: x\n\n`))

function queryOf(request: Incoming): URLSearchParams {
  return new URLSearchParams(request.url?.match(/\?(.*)/)?.[1])
}

function wantsDeltas(request: Incoming): boolean {
  return queryOf(request).get('mode') === 'delta'
}

/**
 * The tag of the board that the client still holds. What does not look like a tag names no board. A browser that reconnects
 * repeats its first address, so the header is the newer of the two.
 */
function heldTag(request: Incoming): string | undefined {
  return /^\w+$/.exec(headerOf(request, 'last-event-id') || (queryOf(request).get('from') ?? ''))?.[0]
}

/** A socket queues a `Buffer` without copying it, so all clients share each event's bytes. */
function write(response: Outgoing, ...parts: Buffer[]): boolean {
  const hasRoom = parts.map((part) => response.write(part)).every(Boolean)
  response.flush?.()
  return hasRoom
}

const eventsWithId = new WeakMap<Frame, Buffer[]>()

/** The parts of the event, which all clients share. */
function withId(frame: Frame): Buffer[] {
  const known = eventsWithId.get(frame)
  if (known) return known
  // An event ends with an empty line. Only one that has no id ends its data just before that.
  const { eventBytes, to } = frame
  const parts = eventBytes.at(-3) === '}'.charCodeAt(0) ? [eventBytes.subarray(0, -1), Buffer.from(`id: ${to}\n\n`)] : [eventBytes]
  eventsWithId.set(frame, parts)
  return parts
}

export async function sendStream(cache: Cache, request: Incoming, response: Outgoing, { heartbeatMs, addsIds }: StreamSettings): Promise<void> {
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
          isBlocked = !write(response, ...(isDeltaMode && addsIds ? withId(frame) : [event]))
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
