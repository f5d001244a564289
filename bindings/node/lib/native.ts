/** Loads the addon, and declares what `src/` exports. */
import { existsSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'

import type { SpexcodeVersion } from './types/generated.js'
import type { Bytes } from './types/host.js'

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
  eventBytes(): Bytes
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
}

/** An item of a list: its place in the earlier list, or else its JSON. */
export type Piece = number | Bytes

export interface Board {
  weigh(): void
  isSameSnapshot(other: Board): boolean
  json(): string
  bytes(): Bytes
  nodeJson(id: string): string | null
  sessionsJson(): string
  commit(): string | null
  diagnosticsTag(): string
  reviewTag(port: Port, id: number): Work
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
  specTextPieces(port: Port, id: number, earlier?: Board): Work
  issuePieces(port: Port, id: number, earlier?: Board): Work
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
  takeFrame(): Frame | null
  takeNoticeJson(): string | null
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
  checkJson(id: number, request: string): Work
  lintJson(id: number, request: string): Work
  ownersJson(id: number, request: string): Work
  read(id: number, held?: Board, consistency?: string, forgeRevision?: number, timeoutMs?: number): Answer | WaitingRead | undefined
  invalidate(scope: string): void
  setHostInputs(json: string): void
  subscribe(id: number, from?: string): Subscription
  subscribeNotices(id: number, request: string): Subscription
  sessionEvalsJson(id: number, session: string): Work
  sessionEvalsWithOutlineJson(id: number, session: string): Work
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

/** Node's own report says so too, but takes longer than the whole command. */
function usesMusl(): boolean {
  try {
    return readFileSync('/proc/self/maps', 'latin1').includes('/ld-musl-')
  } catch {
    return existsSync('/etc/alpine-release')
  }
}

/** A build from source keeps the addon beside this file. A release has it in one package for each platform. */
function load(): Addon {
  // A bundler leaves the addon behind. In a bundle of ES modules there is no `__filename`.
  if (typeof __filename === 'undefined' || basename(__filename) !== 'native.js') {
    throw new Error('boardcache has been bundled, and its compiled addon cannot be. Mark the package as external, as with `--external:boardcache` in esbuild.')
  }
  const platform = `${process.platform}-${process.arch}`
  const built = join(__dirname, `boardcache.${platform}.node`)
  if (existsSync(built)) return require(built)

  const libc = process.platform !== 'linux' ? '' : usesMusl() ? '-musl' : '-gnu'
  const name = `boardcache-${platform}${libc}`
  const { version, optionalDependencies } = require('../package.json')
  if (!optionalDependencies?.[name]) {
    throw new Error(`boardcache has no compiled addon for ${platform}${libc}. Install it from its git URL, or run \`npm run build\` in bindings/node. Both need Rust.`)
  }
  const advice = `Install version ${version} of ${name}. npm leaves it out with --omit=optional, and some lockfiles lose it.`
  let packaged: Addon
  try {
    packaged = require(name)
  } catch (cause) {
    throw new Error(`boardcache cannot load the package that holds its addon. ${advice}`, { cause })
  }
  if (packaged.VERSION !== version) throw new Error(`boardcache found version ${packaged.VERSION} of its addon. ${advice}`)
  return packaged
}

export const addon = load()
