/** As much of a request and its response as the routes use. Those of `node:http` have it all. */

export interface Incoming {
  readonly method?: string | undefined
  /** The path with its query. */
  readonly url?: string | undefined
  /** By their names in lower case. */
  readonly headers: { readonly [name: string]: string | string[] | undefined }
}

export interface Outgoing {
  readonly headersSent: boolean
  readonly destroyed: boolean
  readonly socket?: { readonly destroyed: boolean } | null
  setHeader(name: string, value: string): unknown
  writeHead(status: number, headers?: Record<string, string | number>): this
  /** Returns whether there is room for more. If not, `drain` follows. */
  write(bytes: Uint8Array): boolean
  /** Compression middleware adds it; without a call of it, events would sit in its buffer. */
  flush?(): void
  end(body?: Uint8Array | string): unknown
  destroy(): unknown
  on(event: 'drain' | 'close', listener: () => void): this
}

export const headerOf = (request: Incoming, name: string): string => String(request.headers[name] ?? '')

export function matchesEtag(request: Incoming, etag: string): boolean {
  const candidates = headerOf(request, 'if-none-match').split(',').map((candidate) => candidate.trim())
  return candidates.some((candidate) => candidate === etag || candidate === `W/${etag}` || candidate === '*')
}
