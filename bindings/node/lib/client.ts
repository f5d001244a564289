/** Keeps a copy of a board current from its frames. It imports nothing at run time, so it also runs in a browser. */
import type { BoardData, DeltaData, FullData } from './types/generated.js'

export type { BoardData, BoardNode, DeltaData, FullData, Session } from './types/generated.js'

/** A frame's parsed data, or a frame that holds that. */
export type AnyFrame = FullData | DeltaData | { readonly data: FullData | DeltaData }

export interface FollowOptions {
  /** Ends the loop, which then throws the signal's reason. */
  signal?: AbortSignal | undefined
  /** Sent with each request. */
  headers?: Record<string, string> | undefined
  /** The pause before connecting again. 1,000 by default. */
  retryMs?: number | undefined
  /** A connection that sends nothing for this long is given up. 30,000 by default, which is three missed pings. */
  silenceMs?: number | undefined
  /** Is told why a connection ended, before the next is tried. */
  onDisconnect?: ((cause: unknown) => void) | undefined
}

/** The tag of each board whose origin is known. */
const tags = new WeakMap<BoardData, string>()

/** @internal */
export function withTag(board: BoardData, tag: string): BoardData {
  tags.set(board, tag)
  return board
}

function refusal(message: string): Error {
  return Object.assign(new Error(message), { code: 'INVALID_ARGUMENT' })
}

const misfit = (): Error => refusal('the patch is for another board; ask for the whole board again')

/** The same list if the patch does not touch it. */
function patched<T extends { id: string }>(list: readonly T[], prefix: string, order: readonly string[] | undefined, patch: DeltaData): readonly T[] {
  const set = patch.set as Record<string, T | undefined>
  const changed = Object.keys(set).filter((key) => key.startsWith(prefix))
  if (!order && changed.length === 0) return list
  const held = order && new Map(list.map((item) => [item.id, item]))
  const next = held ? order.map((id) => set[prefix + id] ?? held.get(id)) : list.map((item) => set[prefix + item.id] ?? item)
  const placed = new Set(next)
  if (placed.has(undefined) || !changed.every((key) => placed.has(set[key]))) throw misfit()
  return Object.freeze(next as T[])
}

/**
 * The board that `frame` leads to from `board`. What the frame does not touch is shared, not copied. A patch for another board is
 * refused: always if `board` came from boardcache or from here, and otherwise if its nodes or sessions do not fit.
 */
export function applyFrame(board: BoardData | null | undefined, frame: AnyFrame): BoardData {
  const data = typeof frame === 'object' && frame !== null && 'data' in frame ? frame.data : frame
  if (typeof data?.to !== 'string' || !('graph' in data || 'set' in data)) throw refusal("the frame must be one of boardcache's, or its parsed data")
  if ('graph' in data) return withTag(data.graph, data.to)
  if (!board) throw refusal('a patch needs the board that it applies to')
  if ((tags.get(board) ?? data.from) !== data.from) throw misfit()
  const nodes = patched(board.nodes, 'node:', data.set['nodes#order'], data)
  const sessions = patched(board.sessions, 'sess:', data.set['sess#order'], data)
  return withTag(Object.freeze({ ...board, nodes, sessions, ...data.set.meta }), data.to)
}

/** The data of each server-sent event that is a frame. `onBytes` is called whenever anything arrives. */
async function* framesOf(body: ReadableStream<Uint8Array>, onBytes: () => void): AsyncGenerator<FullData | DeltaData> {
  const [reader, decoder] = [body.getReader(), new TextDecoder()]
  let [unfinished, event, data] = ['', '', '']
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    onBytes()
    // Only the new text is searched, so a large frame costs no more than its length.
    const lines = decoder.decode(read.value, { stream: true }).split('\n')
    lines[0] = unfinished + lines[0]
    unfinished = lines.pop()!
    for (const line of lines) {
      if (line.startsWith('event:')) event = line.slice('event:'.length).trim()
      else if (line.startsWith('data:')) data = line.slice('data:'.length)
      else if (line === '' || line === '\r') {
        if (event === 'graph-full' || event === 'graph-delta') yield JSON.parse(data)
        event = data = ''
      }
    }
  }
}

function pause(milliseconds: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer)
      signal?.removeEventListener('abort', end)
      resolve()
    }
    const timer = setTimeout(end, milliseconds)
    signal?.addEventListener('abort', end)
  })
}

/** Asking again will not change such an answer. */
const isFinal = (status: number): boolean => status >= 400 && status < 500 && status !== 408 && status !== 429

/**
 * Gives the board that is streamed at `url`, such as `/api/graph/stream`, and then each later one. After a lost connection it
 * connects again, and gets only what it has missed. It throws if the server refuses it, as with 403 or 404.
 */
export async function* followBoard(url: string | URL, options: FollowOptions = {}): AsyncGenerator<BoardData, never> {
  const { signal, headers = {}, retryMs = 1000, silenceMs = 30_000, onDisconnect } = options
  const address = new URL(url, (globalThis as { location?: { href: string } }).location?.href)
  address.searchParams.set('mode', 'delta')
  let board: BoardData | undefined
  for (;;) {
    signal?.throwIfAborted()
    const connection = new AbortController()
    const abort = (): void => connection.abort()
    signal?.addEventListener('abort', abort)
    let silence: ReturnType<typeof setTimeout> | undefined
    const expectBytes = (): void => {
      clearTimeout(silence)
      silence = setTimeout(() => connection.abort(new Error('the stream has gone silent')), silenceMs)
    }
    let status = 0
    try {
      expectBytes()
      const response = await fetch(address, { headers, signal: connection.signal })
      status = response.status
      if (!response.ok || !response.body) throw new Error(`the stream answered with status ${status}`)
      for await (const frame of framesOf(response.body, expectBytes)) {
        // If this frame does not fit, the next connection starts from the whole board.
        address.searchParams.delete('from')
        board = applyFrame(board, frame)
        address.searchParams.set('from', frame.to)
        // The caller may take its time.
        clearTimeout(silence)
        yield board
        expectBytes()
      }
      throw new Error('the stream has ended')
    } catch (cause) {
      signal?.throwIfAborted()
      if (isFinal(status)) throw cause
      onDisconnect?.(cause)
    } finally {
      clearTimeout(silence)
      signal?.removeEventListener('abort', abort)
      abort()
    }
    await pause(retryMs, signal)
  }
}
