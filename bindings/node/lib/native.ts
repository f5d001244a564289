/** Loads the addon, and declares what `src/` exports. */
import { join } from 'node:path'

import type { SpexcodeVersion } from './types/generated.js'

export interface Failure {
  code: string
  message: string
}

export type Port = object

export interface Frame {
  earlierTag(): string | null
  tag(): string
  hasUniqueTag(): boolean
  json(): string
  eventBytes(): Buffer
  weigh(): void
  release(): void
}

export interface Work {
  cancel(): void
}

export interface NodeRows {
  json(): string
  jsonWithoutReadings(): string
}

export interface Review {
  earlierPlaces(): (number | null)[]
  node(place: number): NodeRows
  newIssuesJson(): string | null
}

export interface Board {
  weigh(): void
  isSameSnapshot(other: Board): boolean
  json(): string
  bytes(): Buffer
  fullFrame(): Frame
  frameSince(earlier: Board): Frame | null
  diagnosticsJson(): string
  allDiagnosticsJson(port: Port, id: number): Work
  whyJson(port: Port, id: number, node: string): Work
  issuesJson(port: Port, id: number): Work
  nodeReviewJson(port: Port, id: number, node: string): Work
  evalTimelineBytes(port: Port, id: number, node: string): Work
  specVersionsBytes(port: Port, id: number, node: string): Work
  specContentBytes(port: Port, id: number, node: string): Work
  specsBytes(port: Port, id: number): Work
  specTextsBytes(port: Port, id: number): Work
  layoutBytes(port: Port, id: number): Work
  reviewBytes(port: Port, id: number): Work
  review(port: Port, id: number, earlier?: Review): Work
}

export interface Answer {
  board: Board
  tag: string
  etag: string
  spexcode: SpexcodeVersion
  forgeRevision: number
  fresh: boolean
  refreshing: boolean
  error?: Failure
}

export interface WaitingRead {
  cancel(): void
}

export interface Subscription {
  take(): Frame | null
  close(): void
}

export interface Request {
  json(): string
  isCancelled(): boolean
  answer(json: string): void
  fail(cause: string): void
}

export interface RevisionArguments {
  rev?: string
  staged: boolean
  message?: string
}

export interface Cache {
  boardAt(id: number, revision: RevisionArguments): Work
  checkJson(id: number, revision: RevisionArguments, base?: string): Work
  read(id: number, held?: Board, consistency?: string, forgeRevision?: number, timeoutMs?: number): Answer | WaitingRead | undefined
  invalidate(scope: string): void
  setHostInputs(json: string): void
  subscribe(id: number, from?: string): Subscription
  sessionEvalsJson(id: number, session: string): Work
  statsJson(): string
  indexJson(id: number, action: string): void
  close(id: number): void
  closeNow(): void
}

interface Addon {
  VERSION: string
  runCommand(words: string[]): number
  Port: new (receive: (id: number, failure: Failure | null, value: unknown) => void) => Port
  Cache: { open(port: Port, root: string, options: string, callbacks: Record<string, number>): Cache }
}

function load(): Addon {
  const platform = `${process.platform}-${process.arch}`
  const file = join(__dirname, `boardcache.${platform}.node`)
  try {
    return require(file)
  } catch (cause) {
    throw new Error(`boardcache cannot load ${file}; run \`npm run build\` in bindings/node on a ${platform} machine`, { cause })
  }
}

export const addon = load()
