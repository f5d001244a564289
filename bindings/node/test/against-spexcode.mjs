// Works for a week under SpexCode's own hooks, once with the adapter and once without, and compares what happens.
//
//     SPEXCODE_DIR=/a/built/spexcode node --test test/against-spexcode.mjs
import assert from 'node:assert/strict'
import { cpSync, mkdirSync, realpathSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'

// The helpers clear SpexCode's variables.
const given = process.env.SPEXCODE_DIR
assert.ok(given, 'set SPEXCODE_DIR to a built SpexCode 0.6.7')
const spexcode = realpathSync(given)
const { WEEK, Week } = await import('./stand-in/week.mjs')
const { inRepository } = await import('./support/processes.mjs')
const { newFolder, write } = await import('./support/project.mjs')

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
