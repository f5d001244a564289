// Works for a week under SpexCode's own hooks, and reads its backend's lists, once with the adapter and once without.
// It compares what happens.
//
//     SPEXCODE_DIR=/a/built/spexcode node --test test/against-spexcode.mjs
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { cpSync, mkdirSync, realpathSync, symlinkSync } from 'node:fs'
import { get } from 'node:http'
import { createServer } from 'node:net'
import { dirname, join } from 'node:path'
import { text as textOf } from 'node:stream/consumers'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'

// The helpers clear SpexCode's variables.
const given = process.env.SPEXCODE_DIR
assert.ok(given, 'set SPEXCODE_DIR to a built SpexCode 0.6.7')
const spexcode = realpathSync(given)
const { WEEK, Week } = await import('./stand-in/week.mjs')
const { inRepository, start } = await import('./support/processes.mjs')
const { Project, newFolder, until, write } = await import('./support/project.mjs')

/** As npm lays it out. In a checkout, the launcher would first look through SpexCode's sources. */
function installLauncher() {
  const folder = newFolder()
  cpSync(join(spexcode, 'spec-cli/bin'), join(folder, 'spec-cli/bin'), { recursive: true })
  symlinkSync(join(spexcode, 'spec-cli/dist'), join(folder, 'spec-cli/dist'))
  mkdirSync(join(folder, 'bin'))
  symlinkSync(join(folder, 'spec-cli/bin/spex.mjs'), join(folder, 'bin/spex'))
  return join(folder, 'bin')
}

const dates = { GIT_AUTHOR_DATE: '2026-01-01T00:00:00Z', GIT_COMMITTER_DATE: '2026-01-01T00:00:00Z' }
const env = { ...process.env, ...dates, HOME: newFolder(), TMUX_TMPDIR: newFolder(), PATH: `${installLauncher()}:${dirname(process.execPath)}:${process.env.PATH}` }
const hook = pathToFileURL(inRepository('bindings/node/dist/spexcode/register.mjs'))

/** Starts two projects. The result runs `observe` on each, and gives the value, which has to be the same for both. */
function startBoth() {
  const weeks = ['', `--import ${hook}`].map((options) => new Week('spex init --harness claude', { ...env, NODE_OPTIONS: options }))
  return (observe, message) => {
    const [alone, adapted] = weeks.map(observe)
    assert.deepEqual(adapted, alone, message)
    return adapted
  }
}

const sorted = (text, pattern) => (text.match(pattern) ?? []).toSorted()

function specFindings(week) {
  const { status, stdout } = week.shell('spex spec lint --json')
  const { findings, ...rest } = JSON.parse(stdout)
  return { status, ...rest, findings: findings.map(({ level, rule, spec, file }) => `${level} ${rule} ${spec} ${file}`).toSorted() }
}

function evalFindings(week) {
  const { status, output } = week.shell('spex eval lint --changed')
  return { status, lines: sorted(output, /^ {2}• eval-[a-z]+: '[^']*'|^spex eval lint.*paths=\d+|^spex eval lint.*flagged.*/gm) }
}

test("a week has the same accepts, refusals, commits and findings under SpexCode's git hooks", () => {
  const same = startBoth()
  for (const step of WEEK) {
    same((week) => {
      const output = week.take(step)
      // SpexCode words a fault of the config itself, and the adapter says nothing about that.
      assert.doesNotMatch(output, /^boardcache:/m, step.name)
      return sorted(output, /^ {2}[✗•] [a-z-]+:|^spex spec lint: .*/gm)
    }, step.name)
    same((week) => week.must('git rev-parse HEAD main'), step.name)
    same(specFindings, step.name)
    same(evalFindings, step.name)
  }
})

test('readings are filed, listed and found stale alike', () => {
  const same = startBoth()
  const undated = (week, script) => week.must(script).replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, 'DATE')
  assert.match(same((week) => undated(week, 'spex eval add cart --pass; spex eval ls cart; spex eval ls cart --json')), /✓ current/)
  assert.match(same((week) => undated(week, 'edit add 2 src/cart.ts; commit --trailer "Spec-OK: cart"; spex eval ls cart')), /stale/)
  assert.match(same(evalFindings).lines.join(), /eval-drift: 'cart'/)
  const acknowledged = 'edit enter 2 src/login.js; commit; spex spec ack login --reason "It holds" >&2; spex graph --public'
  assert.equal(same((week) => JSON.parse(week.must(acknowledged)).nodes).find(({ id }) => id === 'login').drift, 0)
})

/** Runs one of the hooks that `spex init` gave to the agent. */
function agentHook(week, event, payload) {
  write(join(week.main, '.git/payload'), JSON.stringify({ session_id: 'agent', hook_event_name: event, ...payload }))
  const { status, stdout } = week.shell(`SPEX=spex bash "${spexcode}/spec-cli/hooks/dispatch.sh" claude ${event} <"$MAIN/.git/payload"`)
  return { status, stdout: stdout.replaceAll(week.work, 'WORK') }
}

test("an agent's hooks for reading, editing and stopping say the same", () => {
  const same = startBoth()
  const onFile = (event, tool, path) => (week) => agentHook(week, event, { tool_name: tool, tool_input: { file_path: join(week.work, path) } })
  assert.equal(same(onFile('PreToolUse', 'Read', 'src/new.js')).stdout, '')
  assert.match(same(onFile('PreToolUse', 'Read', 'src/cart.ts')).stdout, /"block".*project\/cart\/spec\.md \[cart\]/)

  // The advice that follows is in our own words.
  const opening = (path) => (week) => /\S+ (— no spec claims this yet|is governed whole-file by \d+ specs \(.*?\))|^$/.exec(onFile('PostToolUse', 'Edit', path)(week).stdout)[0]
  same((week) => week.must(String.raw`edit add 2 src/cart.ts; revise cart Two; for id in one two three; do spec $id 'code:\n  - src/login.js'; done; commit`))
  assert.equal(same(opening('src/cart.ts')), '')
  assert.equal(same(opening('src/shared.js')), '')
  assert.match(same(opening('src/new.js')), /no spec claims/)
  assert.match(same(opening('src/login.js')), /by 4 specs/)

  const stop = (week) => {
    const store = join(env.SPEXCODE_HOME, 'projects', week.main.replace(/[/.]/g, '-'), 'sessions/agent')
    const record = { session_id: 'agent', governed: true, worktree_path: week.work, branch: 'node/cart', status: 'awaiting', proposal: 'merge', harness: 'claude' }
    write(join(store, 'session.json'), JSON.stringify(record, null, 2))
    return agentHook(week, 'Stop', { stop_hook_active: false })
  }
  assert.match(same(stop).stdout, /additionalContext.*cart/)
})

/** Gives a function that asks the backend, and gives all of its response but the date. */
async function startBackend(t, project, options) {
  const probe = createServer().listen(0, '127.0.0.1')
  await once(probe, 'listening')
  const { port } = probe.address()
  await once(probe.close(), 'close')
  start(t, [join(spexcode, 'spec-cli/dist/index.js')], { cwd: project.root, env: { ...env, PORT: port, NODE_OPTIONS: options } })
  const ask = async (path, headers) => {
    const [response] = await once(get({ host: '127.0.0.1', port, path, headers, agent: false }), 'response')
    const head = response.rawHeaders.join('\n').replace(/^Date\n.*\n/m, '')
    return { status: response.statusCode, head, etag: response.headers.etag, body: await textOf(response) }
  }
  await until(() => ask('/health').catch(() => null))
  return ask
}

test('the lists of specs, issues and evals have the same bytes and headers', async (t) => {
  const project = new Project(30)
  project.write('spexcode.local.json', '{"forge":{"host":"none"}}')
  const codeSha = project.git('rev-parse', 'HEAD')
  for (let n = 0; n < 30; n++) {
    const [name, ts] = [`${'aBé_'[n % 4]}${n}`, `2026-01-0${1 + (n % 3)}T00:00:00Z`]
    project.write(`.spec/.issues/${name}.md`, `---\nconcern: “${name}”\nby: ada\nstatus: ${n % 9 ? 'open' : 'landed'}\ncreated: ${ts}\n---\n`)
    project.write(`.spec/app/n${n}/eval.md`, `---\nscenarios:\n  - name: ${name}\n    expected: it runs\n  - name: Unmeasured\n    expected: it ends\n---\n`)
    project.write(`.spec/app/n${n}/evals.ndjson`, `${JSON.stringify({ scenario: name, codeSha, ts, verdict: { status: n % 2 ? 'pass' : 'fail' } })}\n`)
  }
  project.commit()
  const [alone, adapted] = [await startBackend(t, project, ''), await startBackend(t, project, `--import ${hook}`)]
  const queries = ['', 'page=2', 'page=3', 'page=9', 'page=x', 'q=%20', 'q=state:closed', 'q=verdict:fail+%C3%A9', 'q=node:login&q=other', 'q=nothing:known']
  for (const path of ['/api/specs/lite', ...queries.flatMap((query) => [`/api/issues?${query}`, `/api/evals?${query}`])]) {
    const expected = await alone(path)
    assert.equal(expected.status, 200, path)
    assert.deepEqual(await adapted(path), expected, path)
    for (const tag of [expected.etag, `"other", W/${expected.etag}`, '"other"', '*']) {
      const headers = { 'if-none-match': tag ?? '', origin: 'http://localhost' }
      assert.deepEqual(await adapted(path, headers), await alone(path, headers), `${path} ${tag}`)
    }
  }
  const { mode, lastError } = JSON.parse((await adapted('/api/boardcache')).body)
  assert.deepEqual([mode, lastError], ['full', null])
})
