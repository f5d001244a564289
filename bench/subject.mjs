// The scratch project that is timed, and the changes that are made to it.
import { execFileSync } from 'node:child_process'
import * as fs from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'

/** A change that is ready. Renaming `from` to `to` brings it about. @typedef {{from: string, to: string}} Change */

/** Files younger than this are read again at each check, as their times cannot vouch for them. */
const SETTLING_MS = 2100

/** These changes leave the board as it is. */
export const MAKES_NO_FRAME = ['git add']

export class Subject {
  #serial = 0

  /**
   * @param {string} scratch
   * @param {import('./programs.mjs').Programs} programs
   * @param {string | string[]} source a project, or the generator's arguments
   * @param {{sessions?: number, untracked?: number}} added the untracked files go into the first session's worktree
   */
  constructor(scratch, programs, source, { sessions = 0, untracked = 0 }) {
    this.scratch = scratch
    this.programs = programs
    this.root = join(scratch, 'project')
    this.store = join(scratch, 'home/projects', this.root.replace(/[/.]/g, '-'))
    if (typeof source === 'string') execFileSync('git', ['clone', '-q', source, this.root])
    else execFileSync(programs.commands.generator[0], ['generate', scratch, ...source])
    this.branch = this.git('symbolic-ref', '--short', 'HEAD')
    this.start = this.git('rev-parse', 'HEAD')
    this.stash = this.git('stash', 'create')
    this.#write(join(this.root, '.git/info/exclude'), 'spexcode.local.json\n')
    this.#write(join(this.root, 'spexcode.local.json'), JSON.stringify({ forge: { host: 'none' }, mainBranch: this.branch }))

    /** @type {{board: import('boardcache').BoardData, review: import('boardcache').Review}} */
    const { board, review } = JSON.parse(this.run(programs.commands.command[0], 'dump', '--no-index'))
    this.specs = board.nodes.map((node) => node.path)
    this.ids = board.nodes.map((node) => node.id)
    this.governed = board.nodes.filter((node) => node.version > 0).flatMap((node) => node.code)
      .filter((path) => fs.lstatSync(join(this.root, path), { throwIfNoEntry: false })?.isFile())
    this.measured = review.evalNodes.filter((node) => node.scenarios.length > 0).map((node) => ({ id: node.id, scenario: node.scenarios[0].name }))
    this.sessions = Array.from({ length: sessions }, (_, index) => this.#addSession(`session-${index}`))
    for (let number = 0; number < untracked; number++) {
      this.#write(join(scratch, this.sessions[0], number % 2 ? '.spec/scratch' : 'build', String(Math.floor(number / 2000)), `${number}.txt`), '')
    }
    const readings = review.evalNodes.reduce((sum, node) => sum + node.readings.length, 0)
    this.description = `${this.ids.length} nodes, ${this.git('rev-list', '--count', 'HEAD')} commits, ${readings} readings, ${sessions} sessions`
  }

  /** @param {string} program @param {string[]} words */
  run(program, ...words) {
    return execFileSync(program, words, { cwd: this.root, env: this.programs.environment, encoding: 'utf8', maxBuffer: 2 ** 29, stdio: 'pipe' }).trim()
  }

  /** @param {string[]} words */
  git(...words) {
    return this.run('git', '--literal-pathspecs', '-c', 'gc.auto=0', '-c', 'maintenance.auto=false', ...words)
  }

  /** Gives each interface the same project, the same changes, and no index or cache of any kind. */
  async reset() {
    this.git('checkout', '-qfB', this.branch, this.start)
    this.git('clean', '-qfd')
    if (this.stash) this.git('stash', 'apply', '-q', this.stash)
    for (const id of this.sessions) fs.rmSync(join(this.scratch, id, '.spec/proposals'), { recursive: true, force: true })
    fs.rmSync(this.programs.environment.XDG_CACHE_HOME, { recursive: true, force: true })
    for (const name of fs.existsSync(this.store) ? fs.readdirSync(this.store) : []) {
      if (name !== 'sessions') fs.rmSync(join(this.store, name), { recursive: true })
    }
    this.#serial = 0
    await sleep(SETTLING_MS)
  }

  /** Another item at each call, spread over the list. @template T @param {T[]} items */
  pick(items) {
    return items[(++this.#serial * 7919) % items.length]
  }

  /** Each kind of change that this project allows, as a function that prepares one. @returns {[string, () => Change][]} */
  changes() {
    /** @type {[string, unknown[], () => Change][]} */
    const kinds = [
      ['spec edit', this.specs, () => this.specEdit()],
      ['new reading', this.measured, () => this.#reading()],
      ['issue write', this.ids, () => this.issueWrite()],
      ['new node', this.specs, () => this.#node()],
      ['spec commit', this.specs, () => this.#moveBranch(this.#commit(this.pick(this.specs)))],
      ['commit', this.governed, () => this.#moveBranch(this.#commit())],
      ['merge', this.governed, () => this.#moveBranch(this.#merge(this.#commit()))],
      ['record change', this.sessions, () => this.#record(this.pick(this.sessions))],
      ['worktree edit', this.sessions, () => this.#stage(`../${this.pick(this.sessions)}/.spec/proposals/new-${this.#serial}/spec.md`, '')],
      ['git add', this.sessions, () => this.#add(this.pick(this.sessions))],
    ]
    return kinds.filter(([, needed]) => needed.length > 0).map(([name, , prepare]) => [name, prepare])
  }

  specEdit() {
    const path = this.pick(this.specs)
    return this.#stage(path, this.#read(path).replace(/\n---/, `\ntitle: Edit ${this.#serial}\n---`))
  }

  issueWrite() {
    return this.#stage(`.spec/.issues/bench-${this.#serial}.md`, `---\nconcern: Timed\nnodes: ${this.pick(this.ids)}\n---\n`)
  }

  /** A governed file whose path can go into JSON as it is. */
  plainPath() {
    return this.pick(this.governed.filter((path) => JSON.stringify(path).length === path.length + 2))
  }

  /** Switches between the branch and its tenth ancestor. @param {number} round */
  switchBranch(round) {
    this.git('checkout', '-qf', round % 2 ? this.branch : `${this.start}~10`)
  }

  /** Two readings of opposite verdicts, so that the second is sure to move a count. */
  #reading() {
    const { id, scenario } = this.pick(this.measured)
    const path = join(dirname(this.specs[this.ids.indexOf(id)]), 'evals.ndjson')
    const codeSha = this.git('rev-parse', 'HEAD')
    const line = (/** @type {string} */ status) => `${JSON.stringify({ scenario, codeSha, verdict: { status }, ts: new Date().toISOString() })}\n`
    fs.appendFileSync(join(this.root, path), line('pass'))
    return this.#stage(path, this.#read(path) + line('fail'))
  }

  /** @param {string} side */
  #merge(side) {
    return this.git('commit-tree', `${side}^{tree}`, '-p', 'HEAD', '-p', side, '-m', 'Merge')
  }

  /** Changes a file, and stages that. */
  stageEdit(path = this.pick(this.governed)) {
    fs.appendFileSync(join(this.root, path), '\n')
    this.git('add', '--', path)
  }

  /** @returns {Change} */
  #node() {
    const [from, parent] = [join(this.scratch, 'staging/folder'), dirname(this.pick(this.specs))]
    this.#write(join(from, 'spec.md'), '---\ntitle: New\n---\n')
    return { from, to: join(this.root, parent, `new-${this.#serial}`) }
  }

  /** Stages an edited spec in a copy of a session's index. @param {string} id @returns {Change} */
  #add(id) {
    const [tree, path, index] = [join(this.scratch, id), this.pick(this.specs), `.git/worktrees/${id}/index`]
    fs.appendFileSync(join(tree, path), 'Staged.\n')
    const copy = join(this.scratch, 'index')
    fs.copyFileSync(join(this.root, index), copy)
    execFileSync('git', ['add', '--', path], { cwd: tree, env: { ...this.programs.environment, GIT_INDEX_FILE: copy } })
    return this.#stage(index, fs.readFileSync(copy))
  }

  /** @param {string} [path] */
  #commit(path) {
    this.stageEdit(path)
    return this.git('commit-tree', this.git('write-tree'), '-p', 'HEAD', '-m', `Change ${this.#serial}`)
  }

  /** @param {string} commit */
  #moveBranch(commit) {
    return this.#stage(`.git/refs/heads/${this.branch}`, `${commit}\n`)
  }

  /** @param {string} id */
  #record(id) {
    const record = { session_id: id, governed: true, worktree_path: join(this.scratch, id), branch: `node/${id}`, status: 'idle', harness: 'claude', createdAt: 1, note: `Note ${Date.now()}` }
    return this.#stage(join('..', this.store.slice(this.scratch.length), 'sessions', id, 'session.json'), JSON.stringify(record))
  }

  /** @param {string} id */
  #addSession(id) {
    const tree = join(this.scratch, id)
    this.git('worktree', 'add', '-q', '-b', `node/${id}`, tree)
    this.#write(join(tree, dirname(this.pick(this.specs)), id, 'spec.md'), `Proposed by ${id}.\n`)
    fs.appendFileSync(join(tree, this.pick(this.specs)), 'Committed.\n')
    this.git('-C', tree, 'add', '.spec')
    this.git('-C', tree, 'commit', '-qm', 'Propose')
    fs.appendFileSync(join(tree, this.pick(this.specs)), 'Not committed.\n')
    apply(this.#record(id))
    return id
  }

  /** @param {string} path */
  #read(path) {
    return fs.readFileSync(join(this.root, path), 'utf8')
  }

  /** @param {string} file @param {string | Buffer} text */
  #write(file, text) {
    fs.mkdirSync(dirname(file), { recursive: true })
    fs.writeFileSync(file, text)
  }

  /** @param {string} path @param {string | Buffer} text @returns {Change} */
  #stage(path, text) {
    const change = { from: join(this.scratch, 'staging/file'), to: join(this.root, path) }
    fs.mkdirSync(dirname(change.to), { recursive: true })
    this.#write(change.from, text)
    // Some file systems write a file out when it is renamed over another. That time is not the cache's.
    const descriptor = fs.openSync(change.from, 'r')
    fs.fsyncSync(descriptor)
    fs.closeSync(descriptor)
    return change
  }
}

/** @param {Change} change */
export function apply({ from, to }) {
  fs.renameSync(from, to)
}
