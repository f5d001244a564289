// Scratch projects, and an environment that keeps the tests out of the user's own folders.
import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'

import { Cache } from 'boardcache'

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'boardcache-node-')))
process.on('exit', () => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }))
for (const name of Object.keys(process.env)) if (/^(GIT_|SPEX)/.test(name)) delete process.env[name]
Object.assign(process.env, {
  SPEXCODE_HOME: join(scratch, 'home'),
  XDG_CACHE_HOME: join(scratch, 'cache'),
  GIT_CONFIG_GLOBAL: '/dev/null',
})

export const newFolder = () => mkdtempSync(join(scratch, 'p'))

/** Replaces the file in one step, so that no reader sees half of it. */
export function write(path, text) {
  const staged = join(scratch, 'staged')
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(staged, text)
  renameSync(staged, path)
}

export class Project {
  root = newFolder()

  /** The nodes are app, cart, login, and `extraNodes` more. Cart and login each have a passing reading. */
  constructor(extraNodes = 0) {
    this.git('init', '-q', '-b', 'main')
    this.write('.spec/app/spec.md', '---\ntitle: App\n---\n')
    for (const id of ['cart', 'login']) {
      this.title(id, id)
      this.write(`src/${id}.js`, 'export function run() {}\n')
      this.write(`.spec/app/${id}/eval.md`, `---\nscenarios:\n  - name: runs\n    expected: it runs\n    code: src/${id}.js#run\n---\n`)
    }
    for (let n = 0; n < extraNodes; n++) this.write(`.spec/app/n${n}/spec.md`, `---\ntitle: Node ${n}\n---\n`)
    this.issue('slow', 'Login is slow')
    this.commit()
    for (const id of ['cart', 'login']) this.reading(id, 'pass')
    this.commit()
  }

  git(...args) {
    return execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.test', ...args], { cwd: this.root, encoding: 'utf8' }).trim()
  }

  write(path, text) {
    write(join(this.root, path), text)
  }

  title(id, title) {
    this.write(`.spec/app/${id}/spec.md`, `---\ntitle: ${title}\ncode:\n  - src/${id}.js\n---\n`)
  }

  reading(id, status) {
    const reading = { scenario: 'runs', codeSha: this.git('rev-parse', 'HEAD'), verdict: { status } }
    this.write(`.spec/app/${id}/evals.ndjson`, `${JSON.stringify(reading)}\n`)
  }

  issue(id, concern) {
    this.write(`.spec/.issues/${id}.md`, `---\nconcern: ${concern}\nnodes: login\n---\n`)
  }

  commit() {
    this.git('add', '-A')
    this.git('commit', '-q', '-m', 'change')
  }

  /** Gives the session's worktree. */
  addSession(id) {
    const path = join(newFolder(), id)
    this.git('worktree', 'add', '-q', '-b', `node/${id}`, path)
    const store = join(process.env.SPEXCODE_HOME, 'projects', this.root.replace(/[/.]/g, '-'), 'sessions')
    write(join(store, id, 'session.json'), JSON.stringify({ session_id: id, governed: true, worktree_path: path, branch: `node/${id}` }))
    return path
  }

  /** A cache that is closed when the test ends. */
  open(t, options) {
    const cache = new Cache(this.root, { patrolMs: 0, ...options })
    t.after(() => cache.close())
    return cache
  }
}

export const nodeOf = (data, id) => data.nodes.find((node) => node.id === id)

/** Gives the first truthy value of `probe`. The limit only ends a test that would hang. */
export async function until(probe) {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await sleep(5)) {
    const value = await probe()
    if (value) return value
  }
  throw new Error(`never happened: ${probe}`)
}

/** A provider that can be made to hang, which holds a refresh open. */
export class PausableProvider {
  asked = 0
  #resumed = Promise.resolve()

  provider = async () => {
    this.asked++
    await this.#resumed
  }

  pause() {
    this.#resumed = new Promise((resolve) => (this.resume = resolve))
    return this
  }
}
