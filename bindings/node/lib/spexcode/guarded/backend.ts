/** The overrides of `graphCache`. Each gives our answer while the mode is `guarded`, and otherwise SpexCode's own. */
import type { Board } from '../../board.js'
import { describe, hasCode } from '../../errors.js'
import type { BoardData, Scope } from '../../types/generated.js'
import type { ReadOptions } from '../../types/host.js'
import { BackendCache, boardRead } from '../backend-cache.js'
import { rulesOf } from '../installation.js'
import { compare } from './check.js'
import { kindsIn } from './comparison.js'
import { Guard } from './guard.js'
import { type BoardIdentity, type Consistency, type GuardedHost, type IssueSource, type Load, type OwnCache, loadHost } from './host.js'

/** How long a stale-ok read waits for a refresh that is under way. */
const PATIENCE_MS = 50
/** The pauses between checks that end with no verdict, as on a busy project. */
const FIRST_PAUSE_MS = 500
const LONGEST_PAUSE_MS = 60_000

type Read = (backend: BackendCache) => Promise<Board>

class GuardedCache implements Required<OwnCache> {
  readonly #guard = Guard.current
  readonly #own: OwnCache
  readonly #load: Load
  #opened?: Promise<{ host: GuardedHost; backend: BackendCache }>
  #backend?: BackendCache
  /** The last board that we served. */
  #served?: BoardData
  #catchingUp?: Promise<unknown> | undefined
  #nextCheck = 0
  #pauseMs = FIRST_PAUSE_MS
  readonly #identities = new WeakMap<BoardData, BoardIdentity>()

  constructor(own: OwnCache, load: Load) {
    this.#own = own
    this.#load = load
  }

  getBoard(): Promise<BoardData> {
    return this.#board((backend) => backend.readWithReview(), () => this.#own.getBoard())
  }

  /** A change to a session does not wait for the review rows. */
  getBoardForSessionRefresh(): Promise<BoardData> {
    return this.#board((backend) => backend.readAndFollowUp(), () => this.#own.getBoardForSessionRefresh())
  }

  patrolBoard(): Promise<BoardData> {
    return this.#board((backend) => backend.readWithReview({ consistency: 'verified' }), () => this.#own.patrolBoard())
  }

  /** A fresh read has all local writes. */
  getBoardForIssueSource(least: IssueSource): Promise<BoardData> {
    return this.#board((backend) => backend.readWithReview({ forgeRevision: least.forge }), () => this.#own.getBoardForIssueSource!(least))
  }

  getBoardForForgeRevision(forgeRevision: number): Promise<BoardData> {
    return this.#board((backend) => backend.readWithReview({ forgeRevision }), () => this.#own.getBoardForForgeRevision!(forgeRevision))
  }

  readBoard(consistency: Consistency = 'fresh'): Promise<object> {
    return this.#read(consistency, boardRead, () => this.#own.readBoard(consistency))
  }

  getBoardJson(consistency: Consistency = 'fresh'): Promise<object> {
    const withJson = (board: Board): object => {
      if (!this.#own.boardIdentity) return boardRead(board)
      const { json, ok, tag } = this.boardIdentity(board.data)
      return { ...boardRead(board), json, tag: ok ? tag : null }
    }
    return this.#read(consistency, withJson, () => this.#own.getBoardJson(consistency))
  }

  /** SpexCode makes it, so that its dashboard agrees, but remembers it only for a board of its own. */
  boardIdentity(board: BoardData): BoardIdentity {
    const identity = this.#identities.get(board) ?? this.#own.boardIdentity!(board)
    if (board === this.#served) this.#identities.set(board, identity)
    return identity
  }

  /** SpexCode's cache only makes a note, and so is ready to take over. */
  invalidateBoard(...args: [scope?: Scope, sessionIds?: readonly string[]]): void {
    this.#own.invalidateBoard(...args)
    const [scope = 'full', sessionIds] = args
    try {
      if (this.#guard.mode !== 'off') this.#backend?.invalidate(scope, sessionIds)
    } catch (error) {
      this.#stepAside('it failed', error)
    }
  }

  #board(read: Read, ofHost: () => Promise<BoardData>): Promise<BoardData> {
    return this.#answer(read, (board) => board.data, ofHost)
  }

  async #read(consistency: Consistency, shape: (board: Board) => object, ofHost: () => Promise<object>): Promise<object> {
    if (consistency !== 'stale-ok') return this.#answer((backend) => backend.readWithReview(), shape, ofHost)
    const stale: ReadOptions = { consistency }
    const read: Read = (backend) => backend.readAndFollowUp({ timeoutMs: PATIENCE_MS }).catch((error) => (hasCode(error, 'TIMEOUT') ? backend.readAndFollowUp(stale) : Promise.reject(error)))
    try {
      return await this.#answer(read, shape, ofHost)
    } catch (error) {
      // Neither can build a board now, and the last good one is ours.
      if (this.#guard.mode !== 'guarded' || !this.#served) throw error
      return shape(await this.#backend!.read(stale))
    }
  }

  async #answer<T>(read: Read, shape: (board: Board) => T, ofHost: () => Promise<T>): Promise<T> {
    const guard = this.#guard
    const ours = async (): Promise<T | null> => {
      const board = await read((await this.#open()).backend)
      if (board.data !== this.#served) guard.requireProven(kindsIn(board.data))
      if (guard.mode !== 'guarded') return null
      this.#served = board.data
      this.#catchingUp = undefined
      return shape(board)
    }
    try {
      const answer = guard.mode === 'guarded' ? await ours() : null
      if (answer) return answer
    } catch {
      // If SpexCode fails too, as on a bad config, the fault is the project's. So is one that has passed by then.
      const answer = await this.#fromHost(ofHost)
      try {
        this.#backend?.invalidate('full')
        return (await ours()) ?? answer
      } catch (error) {
        this.#stepAside('it failed', error)
      }
    }
    if (guard.mode === 'checking') void this.#check()
    return this.#fromHost(ofHost)
  }

  /** SpexCode's last board may be far older than the one that we served, and has to be replaced before it gives any. */
  async #fromHost<T>(ofHost: () => Promise<T>): Promise<T> {
    if (this.#served && !this.#catchingUp) {
      this.#own.invalidateBoard('full')
      this.#catchingUp = this.#own.getBoard()
      this.#catchingUp.catch(() => (this.#catchingUp = undefined))
    }
    await this.#catchingUp
    return ofHost()
  }

  async #check(): Promise<void> {
    if (Date.now() < this.#nextCheck) return
    this.#nextCheck = Infinity
    try {
      const { host, backend } = await this.#open()
      const verdict = await compare(this.#own, host, backend)
      if (verdict && 'equalIn' in verdict) this.#guard.pass(verdict.equalIn)
      else if (verdict) this.#stepAside(`the two boards differ in ${verdict.differsIn}`)
      this.#pauseMs = verdict ? FIRST_PAUSE_MS : Math.min(2 * this.#pauseMs, LONGEST_PAUSE_MS)
      this.#nextCheck = verdict ? 0 : Date.now() + this.#pauseMs
    } catch (error) {
      this.#stepAside('it failed', error)
    }
  }

  #open(): Promise<{ host: GuardedHost; backend: BackendCache }> {
    const spexcode = rulesOf(this.#guard.installation)
    return (this.#opened ??= loadHost(this.#own, spexcode === '0.6', this.#load).then((host) => {
      this.#backend = new BackendCache(host, { spexcode, mayPublish: () => this.#guard.mode === 'guarded' })
      return { host, backend: this.#backend }
    }))
  }

  #stepAside(reason: string, error?: unknown): void {
    this.#guard.stepAside(reason, error === undefined ? undefined : describe(error).split('\n')[0])
    this.#backend?.close().catch(() => {})
  }
}

let cache: GuardedCache | undefined

/** `own` is the module that is overridden. */
export function guardedCache(own: OwnCache, load: Load): Required<OwnCache> {
  return (cache ??= new GuardedCache(own, load))
}
