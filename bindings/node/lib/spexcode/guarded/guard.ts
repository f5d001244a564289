/** The mode of a backend that the adapter does not support, and how that is made known. This does not load the addon. */
import { Server, type IncomingMessage, type ServerResponse } from 'node:http'

import { type Installation, ownVersion } from '../installation.js'
import { warn } from '../log.js'
import { printable } from '../printable.js'
import { type Mode, readRecord, writeRecord } from '../records.js'
import { STATUS_PATH } from '../status.js'

export class Guard {
  /** That of this process. */
  static current: Guard

  readonly installation: Installation
  #mode: Mode
  #reason?: string
  readonly #hash: string
  #proven: string[]

  /** `hash` is that of the installation's files. */
  constructor(installation: Installation, hash: string) {
    this.installation = installation
    this.#hash = hash
    this.#proven = readRecord('backend', hash)?.proven ?? []
    this.#mode = this.#proven.length > 0 ? 'guarded' : 'checking'
    this.#answerStatusRoute()
  }

  get mode(): Mode {
    return this.#mode
  }

  announce(): void {
    const what = this.#mode === 'guarded' ? 'serves the board, having equalled' : 'will serve the board once it has equalled'
    this.#enter(this.#mode, `${what} that of SpexCode ${this.installation.version}; its status is at ${STATUS_PATH}`)
  }

  /** Hands the board back to SpexCode unless the two have agreed on all these kinds of content. */
  requireProven(kinds: string[]): void {
    const unproven = kinds.filter((kind) => !this.#proven.includes(kind))
    if (unproven.length > 0 && this.#mode === 'guarded') this.#enter('checking', `compares its board with SpexCode's again, since it now has ${unproven.join(' and ')}`)
  }

  pass(kinds: string[]): void {
    if (this.#mode !== 'checking') return
    this.#proven = [...new Set([...this.#proven, ...kinds])]
    this.#mode = 'guarded'
    this.announce()
  }

  /** It lasts until the backend is restarted. `detail` may name paths, and goes only to the log. */
  stepAside(reason: string, detail?: string): void {
    if (this.#mode === 'off') return
    this.#proven = []
    this.#reason = reason
    this.#enter('off', `leaves the board to SpexCode ${this.installation.version}, because ${reason}${detail ? `: ${detail}` : ''}`)
  }

  #enter(mode: Mode, line: string): void {
    this.#mode = mode
    warn(printable(`boardcache ${ownVersion()} ${line}`))
    writeRecord('backend', { mode, spexcode: this.installation.version, reason: this.#reason, pid: process.pid, hash: this.#hash, proven: this.#proven })
  }

  /** We do not know the backend's router, so this goes ahead of it and of any check that it makes. That is why it tells so little. */
  #answerStatusRoute(): void {
    const status = (): string => JSON.stringify({ version: ownVersion(), spexcode: this.installation.version, mode: this.#mode, reason: this.#reason ?? null })
    const emit = Server.prototype.emit as (this: Server, event: string, ...args: unknown[]) => boolean
    Server.prototype.emit = function (this: Server, event: string, ...args: unknown[]): boolean {
      const [request, response] = args as [IncomingMessage, ServerResponse]
      if (event !== 'request' || request.method !== 'GET' || request.url !== STATUS_PATH) return emit.call(this, event, ...args)
      response.writeHead(200, { 'content-type': 'application/json' }).end(status())
      return true
    }
  }
}
