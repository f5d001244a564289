import { amount, json, object, optional, path, plainOptionsJson, signalOf, text } from './arguments.js'
import { Board } from './board.js'
import { Callbacks } from './callbacks.js'
import { invalid, translated } from './errors.js'
import { type Frame, wrapFrame } from './frame.js'
import { parseCamelCase } from './json.js'
import * as lifetime from './lifetime.js'
import * as native from './native.js'
import { Parser } from './parser.js'
import { call, cancellableCall, newId, port, replyTo } from './port.js'
import { type CheckOptions, type LintOptions, type OwnersOptions, REVISION_OPTIONS, type RevisionOptions, revisionArguments } from './revisions.js'
import { Subscription } from './subscription.js'
import type { CheckReport, Consistency, HostInputs, IndexAction, IndexStatus, LintReport, Notice, OwnersReport, Scope, SessionEvals, Stats } from './types/generated.js'
import type { Abortable, CacheOptions, NoticeOptions, ReadOptions, SubscribeOptions } from './types/host.js'
import { Queue, abortable } from './waiting.js'

const READ_OPTIONS = ['consistency', 'forgeRevision', 'timeoutMs', 'signal']

function takeFrame(handle: native.Subscription): Frame | null {
  const frame = handle.takeFrame()
  return frame && wrapFrame(frame)
}

function takeNotice(handle: native.Subscription): Notice | null {
  return JSON.parse(handle.takeNoticeJson() ?? 'null')
}

/** The signal, and the other options as JSON. The core checks those. */
function requestOf(options: Abortable): [AbortSignal | undefined, string] {
  const { signal, ...members } = object('the options', options)
  return [signalOf({ signal }), json('the options', members)]
}

/** One project's board, kept up to date on threads of its own. An idle cache does not keep the process alive. */
export class Cache {
  readonly #core: native.Cache
  readonly #callbacks: Callbacks
  readonly #parser = new Parser()
  /** For the boards of revisions, so that they do not displace what the next live board is parsed against. */
  readonly #revisionParser = new Parser()
  readonly #revisions = new Queue()
  readonly #maintenance = new Queue()
  readonly #evaluations = new Queue()
  /** The last answer. */
  #held?: Board
  #closing?: Promise<void>

  /**
   * Opens the project that holds the folder `root`. Nothing is read yet: the first read reports a missing repository or
   * a bad config, and a later one succeeds once that is fixed.
   */
  constructor(root: string | URL, options: CacheOptions = {}) {
    const { log, provider, summariser, ...plain } = object('the options', options)
    const [folder, plainJson] = [path('the root', root), plainOptionsJson(plain)]
    this.#callbacks = new Callbacks({ log, provider, summariser })
    this.#core = translated(() => native.addon.Cache.open(port, folder, plainJson, this.#callbacks.ids))
    this.#callbacks.start()
    lifetime.register(this, this.#core, this.#callbacks.stops)
  }

  /** Reads the board. By default it is fresh: with watching on, it has every write that finished before the call. */
  async getBoard(options?: ReadOptions | Consistency): Promise<Board> {
    const read = typeof options === 'string' ? { consistency: options } : options
    const signal = signalOf(read, READ_OPTIONS)
    const consistency = optional(text, 'consistency', read?.consistency)
    const forgeRevision = optional(amount, 'forgeRevision', read?.forgeRevision)
    const timeoutMs = optional(amount, 'timeoutMs', read?.timeoutMs)
    const held = this.#held?.fresh ? this.#held : undefined
    const id = newId()
    const outcome = translated(() => this.#core.read(id, held?.handle, consistency, forgeRevision, timeoutMs))
    if (outcome === undefined) return held!
    if ('board' in outcome) return this.#hold(outcome)
    if (this.#callbacks.isInProvider) {
      outcome.cancel()
      throw invalid('the provider cannot wait for a board, since the board waits for the provider; use a stale-ok read')
    }
    return this.#hold(await abortable(replyTo<native.Answer>(id), signal, () => outcome.cancel()))
  }

  /** @internal For a host that keeps the review, and seldom looks at a node's older readings. */
  deferReadings(): this {
    this.#parser.defersReadings = true
    return this
  }

  /** @internal The board that a fresh read would give at once, if there is one. */
  get current(): Board | undefined {
    const held = this.#held?.fresh ? this.#held : undefined
    const outcome = translated(() => this.#core.read(newId(), held?.handle))
    if (outcome === undefined) return held
    if ('board' in outcome) return this.#hold(outcome)
    outcome.cancel()
    return undefined
  }

  /**
   * The scenarios that one session's work affects, and their results, or `null` if there is no such session. It makes a
   * fresh read. It fails with `REPOSITORY` if the session's record is unusable, its worktree is gone, or that shares no
   * commit with the main branch.
   */
  async sessionEvals(id: string, options?: Abortable): Promise<SessionEvals | null> {
    const [session, signal] = [text('the id', id), signalOf(options)]
    await this.getBoard({ signal })
    const evaluate = () => cancellableCall<string | null>((callId) => this.#core.sessionEvalsJson(callId, session), signal)
    return JSON.parse((await this.#evaluations.run(evaluate, signal)) ?? 'null')
  }

  /** @internal Like `sessionEvals`, with an outline of every node of the worktree. The caller has made a fresh read. */
  async sessionEvalsWithOutline<Node>(id: string): Promise<[SessionEvals, Node[]] | null> {
    const evaluate = () => cancellableCall<string | null>((callId) => this.#core.sessionEvalsWithOutlineJson(callId, id), undefined)
    return JSON.parse((await this.#evaluations.run(evaluate)) ?? 'null')
  }

  /** Says that something has changed. It only records that; the work waits for a reader or a subscriber. */
  invalidate(scope: Scope = 'full'): void {
    const name = text('the scope', scope)
    translated(() => this.#core.invalidate(name))
  }

  /** The board that a checkout of the revision would have, without sessions. It needs no work tree. */
  async boardAt(options: RevisionOptions | string = {}): Promise<Board> {
    const wanted = typeof options === 'string' ? { rev: options } : options
    const [signal, revision] = [signalOf(wanted, REVISION_OPTIONS), revisionArguments(wanted)]
    const derive = () => cancellableCall<native.Answer>((id) => this.#core.boardAt(id, revision), signal)
    return new Board(await this.#revisions.run(derive, signal), this.#revisionParser, undefined)
  }

  /**
   * The findings that a change adds. They are no failure of the call: see `passed`. It fails with `REPOSITORY` if there is
   * no merge base, or the clone is too shallow to tell. A string is short for `{base}`.
   */
  check(options: CheckOptions | string = {}): Promise<CheckReport> {
    return this.#request(typeof options === 'string' ? { base: options } as CheckOptions : options, (id, request) => this.#core.checkJson(id, request))
  }

  /** The findings of SpexCode's lint. By default they are those of the specs on disk. It builds no board. */
  lint(options: LintOptions = {}): Promise<LintReport> {
    return this.#request(options, (id, request) => this.#core.lintJson(id, request))
  }

  /** The nodes that govern and reference each path, and the scenarios that depend on it. A path may end in `:LINE`. */
  async owners(paths: readonly string[], options: OwnersOptions = {}): Promise<OwnersReport> {
    return this.#request({ ...object('the options', options), paths }, (id, request) => this.#core.ownersJson(id, request))
  }

  /** Subscribes to changes. While there is a subscriber, each change is built as soon as it is known. */
  subscribeDeltas(options?: SubscribeOptions): Subscription {
    const signal = signalOf(options, ['from', 'signal'])
    const from = optional(text, 'from', options?.from ?? undefined)
    return new Subscription(this, (id) => this.#core.subscribe(id, from), takeFrame, signal)
  }

  /**
   * Subscribes to what no frame shows. The first notice has the present state. Another comes when a refresh fails or
   * recovers, and when one of the tags that the options ask for changes.
   */
  subscribeNotices(options: NoticeOptions = {}): Subscription<Notice> {
    const [signal, request] = requestOf(options)
    return new Subscription(this, (id) => this.#core.subscribeNotices(id, request), takeNotice, signal)
  }

  /** Hands in what only the host knows, as an object or as JSON. The next fresh read has it. */
  setHostInputs(inputs: HostInputs | string): void {
    const document = json('the host inputs', inputs)
    translated(() => this.#core.setHostInputs(document))
  }

  /** What the cache has done so far. */
  stats(): Stats {
    return parseCamelCase(translated(() => this.#core.statsJson()))
  }

  /** Looks at the index or writes it, and gives its status afterwards. A write can take as long as a first build. */
  async index(action: IndexAction = 'status', options?: Abortable): Promise<IndexStatus> {
    const name = text('the action', action)
    const act = () => call<string>((id) => this.#core.indexJson(id, name))
    return parseCamelCase(await this.#maintenance.run(act, signalOf(options)))
  }

  /**
   * Fails the waiting reads and ends the subscriptions at once, and resolves when the index is flushed and the threads
   * have ended. Boards and frames stay valid. Closing again does nothing.
   */
  close(): Promise<void> {
    this.#held = undefined
    this.#parser.close()
    this.#revisionParser.close()
    return (this.#closing ??= lifetime.close(this.#core))
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }

  async #request<Request extends Abortable, Report>(options: Request, start: (id: number, request: string) => native.Work): Promise<Report> {
    const [signal, request] = requestOf(options)
    return JSON.parse(await this.#revisions.run(() => cancellableCall<string>((id) => start(id, request), signal), signal))
  }

  #hold(answer: native.Answer): Board {
    const held = this.#held
    if (held?.fresh && answer.fresh && held.handle.isSameSnapshot(answer.board)) return held
    const board = new Board(answer, this.#parser, held)
    // An answer can arrive after `close`.
    if (!this.#closing) this.#held = board
    return board
  }
}
