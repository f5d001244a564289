import { signalOf, text } from './arguments.js'
import { withTag } from './client.js'
import { type BoardCacheError, fromNative, invalid, translated } from './errors.js'
import { type Frame, type FullFrame, wrapFrame } from './frame.js'
import { parseFrozen } from './json.js'
import type * as native from './native.js'
import type { Parser } from './parser.js'
import { cancellableCall, port } from './port.js'
import type { BoardData, BoardNode, Diagnostic, Frozen, NodeReview, Review, SpexcodeVersion, Why } from './types/generated.js'
import type { EvalTimeline, ProjectLayout, Spec, SpecContent, SpecText, SpecVersion } from './types/generated.js'
import type { Abortable, Bytes } from './types/host.js'

/** The forms of a board that have been asked for. Snapshots with one ETag share them. */
interface Content {
  json?: string
  bytes?: Bytes
  data?: BoardData
  sessions?: BoardData['sessions']
}

/** What the answers that have one snapshot share. */
interface Snapshot {
  handle: native.Board
  content: Content
  diagnostics?: Frozen<Diagnostic[]>
  review?: Review
}

function parsed<T>(json: Bytes): T {
  return JSON.parse(json.toString())
}

/** One immutable board, and how current it was when it was read. It stays valid after its cache is closed. */
export class Board {
  /** A hash of the content: equal boards have equal tags, in any process. */
  readonly tag: string
  /** The tag in quotes, for an `ETag` header. It is empty for a board of SpexCode 0.7 in which an id is empty or repeated. */
  readonly etag: string
  /** The version of SpexCode whose board this is. */
  readonly spexcode: SpexcodeVersion
  /** The revision of the host's forge data that this board was made with. */
  readonly forgeRevision: number
  /** Whether the board is current. It can be false only after a stale-ok read. */
  readonly fresh: boolean
  /** It is stale, and a newer one is on its way. */
  readonly refreshing: boolean
  /** It is stale, and this is why the last refresh failed. */
  readonly error: BoardCacheError | undefined
  readonly #snapshot: Snapshot
  readonly #parser: Parser

  /** @internal */
  constructor(answer: native.Answer, parser: Parser, previous: Board | undefined) {
    this.tag = answer.tag
    this.etag = answer.etag
    this.spexcode = answer.spexcode
    this.forgeRevision = answer.forgeRevision
    this.fresh = answer.fresh
    this.refreshing = answer.refreshing
    this.error = answer.error && fromNative(answer.error)
    this.#parser = parser
    const alike = previous?.etag === this.etag ? previous.#snapshot : undefined
    const content = alike && this.etag ? alike.content : {}
    this.#snapshot = alike?.handle.isSameSnapshot(answer.board) ? alike : { handle: answer.board, content }
    this.handle.weigh()
    Object.freeze(this)
  }

  /** @internal */
  get handle(): native.Board {
    return this.#snapshot.handle
  }

  /** The board as compact JSON. */
  get json(): string {
    return (this.#snapshot.content.json ??= translated(() => this.handle.json()))
  }

  /** `json` in UTF-8, ready to send. It is copied once per board and shared by its readers: do not write to it. */
  get bytes(): Bytes {
    return (this.#snapshot.content.bytes ??= translated(() => this.handle.bytes()))
  }

  /** The parsed board, frozen. It is the same object while the board is unchanged, and shares what a change left alone. */
  get data(): BoardData {
    return (this.#snapshot.content.data ??= withTag(this.#parser.board(this.handle), this.tag))
  }

  /** @internal `data.sessions`, without parsing the nodes. */
  get sessions(): BoardData['sessions'] {
    return (this.#snapshot.content.sessions ??= parseFrozen<BoardData['sessions']>(translated(() => this.handle.sessionsJson())))
  }

  /** The id of the commit that this is the board of. On disk it is HEAD. It is `null` for the staged changes, and before the first commit. */
  get commit(): string | null {
    return translated(() => this.handle.commit())
  }

  /** One item of `data.nodes`, or `null` if none has this id. Only that item is parsed. */
  node(id: string): Frozen<BoardNode> | null {
    return parseFrozen<BoardNode | null>(this.nodeJson(id) ?? 'null')
  }

  nodeJson(id: string): string | null {
    const node = text('the id', id)
    return translated(() => this.handle.nodeJson(node))
  }

  /** What the refresh found wrong in the project, in order of path. */
  get diagnostics(): Frozen<Diagnostic[]> {
    return (this.#snapshot.diagnostics ??= parseFrozen<Diagnostic[]>(translated(() => this.handle.diagnosticsJson())))
  }

  /** A hash of `diagnostics`: equal lists have equal tags, in any process. */
  get diagnosticsTag(): string {
    return translated(() => this.handle.diagnosticsTag())
  }

  /** The commits that make a node drift, and the reasons why its readings are stale, or `null` if no node has this id. */
  async why(id: string, options?: Abortable): Promise<Why | null> {
    const node = text('the id', id)
    return JSON.parse(await this.#deferForNode<string>((callId) => this.handle.whyJson(port, callId, node), options))
  }

  /** `diagnostics`, and also each dead or ambiguous selector. It can take as long as a first build. */
  async allDiagnostics(options?: Abortable): Promise<Frozen<Diagnostic[]>> {
    return parseFrozen<Diagnostic[]>(await this.#defer((id) => this.handle.allDiagnosticsJson(port, id), options))
  }

  /** All review rows, frozen. Only the nodes that changed since the last call are derived and parsed. */
  async review(options?: Abortable): Promise<Review> {
    const signal = signalOf(options)
    const parse = async () => (this.#snapshot.review ??= await this.#parser.review(this.handle, this.forgeRevision, signal))
    return this.#snapshot.review ?? this.#parser.queue.run(parse, signal)
  }

  /** A hash of the review: equal reviews have equal tags, in any process. It derives the rows, and parses none. */
  async reviewTag(options?: Abortable): Promise<string> {
    return this.#defer((id) => this.handle.reviewTag(port, id), options)
  }

  /** All review rows as JSON in UTF-8. The event loop never copies them. */
  async reviewBytes(options?: Abortable): Promise<Bytes> {
    return this.#defer((id) => this.handle.reviewBytes(port, id), options)
  }

  async reviewJson(options?: Abortable): Promise<string> {
    return (await this.reviewBytes(options)).toString()
  }

  /** The review rows of one node, or `null` if no node with evals has this id. */
  async nodeReview(id: string, options?: Abortable): Promise<Frozen<NodeReview> | null> {
    return parseFrozen<NodeReview | null>((await this.nodeReviewJson(id, options)) ?? 'null')
  }

  async nodeReviewJson(id: string, options?: Abortable): Promise<string | null> {
    const node = text('the id', id)
    return this.#deferForNode((callId) => this.handle.nodeReviewJson(port, callId, node), options)
  }

  /** Every issue thread in full, newest first, without the eval threads. Only those that changed since the last call are parsed. */
  async issues(options?: Abortable): Promise<Review['issues']> {
    const signal = signalOf(options)
    return this.#parser.copies.run(() => this.#parser.issues(this.handle, signal), signal)
  }

  async issuesJson(options?: Abortable): Promise<string> {
    return this.#defer((id) => this.handle.issuesJson(port, id), options)
  }

  /** All that has been recorded about one node's scenarios, or `null` if no node has this id. */
  async evalTimeline(id: string, options?: Abortable): Promise<EvalTimeline | null> {
    const node = text('the id', id)
    return parsed(await this.#deferForNode((callId) => this.handle.evalTimelineBytes(port, callId, node), options))
  }

  /** The commits that changed one node's `spec.md`, newest first, or `null` if no node has this id. */
  async specVersions(id: string, options?: Abortable): Promise<SpecVersion[] | null> {
    const node = text('the id', id)
    return parsed(await this.#deferForNode((callId) => this.handle.specVersionsBytes(port, callId, node), options))
  }

  /** The text of one node's `spec.md`, or `null` if only a ghost or no node has this id. */
  async specContent(id: string, options?: Abortable): Promise<SpecContent | null> {
    const node = text('the id', id)
    return parsed(await this.#copy((callId) => this.handle.specContentBytes(port, callId, node), options))
  }

  /** Every node but the ghosts, with its text and with no overlays. */
  async specs(options?: Abortable): Promise<Spec[]> {
    return parsed(await this.#copy((id) => this.handle.specsBytes(port, id), options))
  }

  /** What a search needs of `specs`. */
  async specTexts(options?: Abortable): Promise<SpecText[]> {
    return parsed(await this.specTextsBytes(options))
  }

  /** `specTexts` as JSON in UTF-8, ready to send. */
  async specTextsBytes(options?: Abortable): Promise<Bytes> {
    return this.#copy((id) => this.handle.specTextsBytes(port, id), options)
  }

  /** @internal `specTextsBytes`, shared by its readers. Only the specs that changed since the last call are serialised. */
  async sharedSpecTextsBytes(): Promise<Bytes> {
    return this.#parser.copies.run(() => this.#parser.specTexts(this.handle))
  }

  /** Where the main checkout and the sessions' worktrees are, and what each session has changed. */
  async layout(options?: Abortable): Promise<ProjectLayout> {
    return parsed(await this.#copy((id) => this.handle.layoutBytes(port, id), options))
  }

  /** The frame that holds this whole board. */
  fullFrame(): FullFrame {
    return wrapFrame(translated(() => this.handle.fullFrame())) as FullFrame
  }

  /** The frame that leads from `earlier` to this board, or `null` if the tags are equal. */
  frameSince(earlier: Board): Frame | null {
    if (!(earlier instanceof Board)) throw invalid('the earlier board must be one that getBoard() gave')
    const frame = translated(() => this.handle.frameSince(earlier.handle))
    return frame && wrapFrame(frame)
  }

  toJSON(): BoardData {
    return this.data
  }

  #defer<T>(start: (id: number) => native.Work, options: Abortable | undefined): Promise<T> {
    const signal = signalOf(options)
    return this.#parser.queue.run(() => cancellableCall<T>(start, signal), signal)
  }

  /** One node's answer does not wait behind the work on all nodes. */
  #deferForNode<T>(start: (id: number) => native.Work, options: Abortable | undefined): Promise<T> {
    const signal = signalOf(options)
    return this.#parser.nodes.run(() => cancellableCall<T>(start, signal), signal)
  }

  /** For what the snapshot holds already, which need not wait behind work on history. */
  #copy(start: (id: number) => native.Work, options: Abortable | undefined): Promise<Bytes> {
    const signal = signalOf(options)
    return this.#parser.copies.run(() => cancellableCall<Bytes>(start, signal), signal)
  }
}
