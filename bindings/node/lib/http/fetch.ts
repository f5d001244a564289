/** The routes for a server that turns a `Request` into a `Response`, such as Hono, Bun or Deno. */
import { EventEmitter } from 'node:events'

import type { Cache } from '../cache.js'
import type { Outgoing } from './exchange.js'
import { type HandlerOptions, type Route, createRoutes } from './routes.js'

export interface FetchHandler {
  /** Serves the two routes. Any other request gets a 404. */
  (request: Request): Promise<Response>
  /** Serves the graph, whatever the request's path. It never rejects. */
  graph(request: Request): Promise<Response>
  /** Serves the stream, whatever the request's path. It never rejects. */
  stream(request: Request): Promise<Response>
}

/** As for a socket of Node's. */
const QUEUED_BYTES = 16 << 10

/** Calls `respond` at the first write, or else at the end. */
class ResponseWriter extends EventEmitter implements Outgoing {
  headersSent = false
  destroyed = false
  readonly #respond: (response: Response) => void
  readonly #headers = new Headers()
  #status = 200
  #body?: ReadableStreamDefaultController<Uint8Array>

  constructor(respond: (response: Response) => void) {
    super()
    this.#respond = respond
  }

  setHeader(name: string, value: string): void {
    this.#headers.set(name, value)
  }

  writeHead(status: number, headers: Record<string, string | number> = {}): this {
    for (const [name, value] of Object.entries(headers)) this.setHeader(name, String(value))
    this.#status = status
    return this
  }

  write(bytes: Uint8Array): boolean {
    if (this.destroyed) return false
    if (!this.headersSent) {
      const start = (body: ReadableStreamDefaultController<Uint8Array>): void => void (this.#body = body)
      const source = { start, pull: () => void this.emit('drain'), cancel: () => this.#close() }
      this.#send(new ReadableStream(source, { highWaterMark: QUEUED_BYTES, size: (chunk) => chunk.byteLength }))
    }
    this.#body!.enqueue(bytes)
    return this.#body!.desiredSize! > 0
  }

  end(body?: Uint8Array | string): void {
    if (!this.headersSent) this.#send(body ?? null)
    else if (!this.destroyed) this.#body?.close()
    this.#close()
  }

  destroy(): void {
    this.end()
  }

  #send(body: ReadableStream | Uint8Array | string | null): void {
    this.headersSent = true
    this.#respond(new Response(body as ConstructorParameters<typeof Response>[0], { status: this.#status, headers: this.#headers }))
  }

  #close(): void {
    this.destroyed = true
    this.emit('close')
  }
}

function serve(route: Route, request: Request): Promise<Response> {
  return new Promise((respond) => {
    const writer = new ResponseWriter(respond)
    // Some servers abort the request when the client leaves, and others cancel the body.
    const leave = (): void => writer.destroy()
    if (request.signal.aborted) return leave()
    request.signal.addEventListener('abort', leave)
    const { pathname, search } = new URL(request.url)
    const incoming = { method: request.method, url: pathname + search, headers: Object.fromEntries(request.headers) }
    void route(incoming, writer).then(() => request.signal.removeEventListener('abort', leave))
  })
}

/** Closing the cache ends the handler's streams. */
export function createFetchHandler(cache: Cache, options: HandlerOptions = {}): FetchHandler {
  const { graph, stream, at } = createRoutes(cache, options)
  const handle = async (request: Request): Promise<Response> => {
    const route = at(new URL(request.url).pathname)
    return route ? serve(route, request) : new Response(null, { status: 404 })
  }
  return Object.assign(handle, { graph: (request: Request) => serve(graph, request), stream: (request: Request) => serve(stream, request) })
}
