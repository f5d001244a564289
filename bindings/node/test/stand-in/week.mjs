// A week of work under SpexCode's git hooks, as a script. It runs against the stand-in and against SpexCode itself.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { join } from 'node:path'

import { newFolder } from '../support/project.mjs'

const FUNCTIONS = String.raw`
  S=.spec/project
  spec() { mkdir -p "$S/$1"; printf -- '---\ntitle: %s\ndesc: About it\n%b\n---\nIt works.\n' "$1" "$2" >"$S/$1/spec.md"; }
  scenario() { printf -- '---\nscenarios:\n  - name: runs\n    description: Run it\n    expected: It runs\n    tags: [%s]\n---\n' "$2" >"$S/$1/eval.md"; }
  edit() { sed "/function $1(/s/return .* }/return $2 }/" $3 >edited; mv edited $3; }
  revise() { echo "$2" >>"$S/$1/spec.md"; }
  commit() { git add -A; git commit -q -m work "$@"; }
  ack() { git commit -q --only --allow-empty -m "ack: Spec-OK $1" --trailer "Spec-OK: $1"; }
  unchecked() { git add -A; git -c core.hooksPath=/dev/null commit -q -m unchecked; }
`

const FIRST_COMMIT = String.raw`
  mkdir -p src
  printf 'export function add() { return 1 }\n\n\n\n\nexport function clear() { return 1 }\n' >src/cart.ts
  printf 'export function enter() { return 1 }\n' >src/login.js
  printf 'export function help() { return 1 }\n' >src/shared.js
  spec cart 'code:\n  - src/cart.ts#add\nrelated:\n  - src/shared.js'
  spec login 'code:\n  - src/login.js'
  scenario cart cli
  git add -A
  SPEXCODE_ALLOW_MAIN=1 git commit -q -m 'Adopt SpexCode'
  git worktree add -q -b node/cart "$WORK"
`

const accepted = (name, script) => ({ name, script })
/** `cause` is in the output. Then `undo` cleans up. */
const refused = (name, cause, script, undo = 'git reset -q --hard') => ({ name, script, cause, undo })

/** Each step starts in the session's worktree. `$MAIN` is the main checkout. */
export const WEEK = [
  refused('a commit on the trunk', /direct commits on/, 'cd "$MAIN"; revise login More; commit', 'git -C "$MAIN" reset -q --hard'),
  accepted('a file that nothing claims', 'echo notes >NOTES; commit'),
  accepted('a governed file, beside the selector', 'edit clear 2 src/cart.ts; commit'),
  accepted('a file that is governed whole, which only drifts', 'edit enter 2 src/login.js; commit'),
  refused('the selected function, without its spec', /✗ anchor-drift/, 'edit add 2 src/cart.ts; commit'),
  refused('the same, with commit -a', /✗ anchor-drift/, 'edit add 2 src/cart.ts; git commit -qam work'),
  refused('the same, with the spec edited and left out', /✗ anchor-drift/, 'edit add 2 src/cart.ts; revise cart Two; git commit -qm work src/cart.ts'),
  accepted('the selected function, with its spec', 'edit add 2 src/cart.ts; revise cart Two; commit'),
  accepted('amending the message', 'git commit -q --amend -m Reworded'),
  refused('amending the spec away', /✗ anchor-drift/, 'git show HEAD~:$S/cart/spec.md >$S/cart/spec.md; commit --amend'),
  accepted('the selected function, with a trailer', 'edit add 3 src/cart.ts; commit --trailer "Spec-OK: cart"'),
  refused('amending the trailer away', /✗ anchor-drift/, 'git commit -q --amend -m Plain'),
  refused('reverting that commit', /✗ anchor-drift/, 'git revert --no-edit HEAD', 'git revert --quit; git reset -q --hard'),
  accepted('a revert that touches no selector', 'edit clear 3 src/cart.ts; commit; git revert --no-edit HEAD'),
  refused('new work on top of a debt', /✗ anchor-drift/, 'edit add 4 src/cart.ts; unchecked; edit clear 4 src/cart.ts; commit'),
  accepted('other work on top of that debt', 'edit enter 3 src/login.js; commit'),
  accepted('acknowledging the debt, and the new work again', 'ack cart; edit clear 4 src/cart.ts; commit'),
  refused('a selector that names nothing', /✗ integrity/, 'sed s/add/put/ src/cart.ts >edited; mv edited src/cart.ts; revise cart Put; commit'),
  refused('a source that does not parse', /✗ integrity/, 'echo "function (" >>src/cart.ts; commit'),
  refused('a mention of no node', /✗ mention/, 'revise cart "See [[nobody]]."; commit'),
  refused('a heading for a version', /✗ living/, 'revise cart "## v2"; commit'),
  refused('a folder with a capital', /✗ id-format/, 'spec Pay ""; commit'),
  refused('two governed files', /✗ one-govern/, String.raw`spec pay 'code:\n  - NOTES\n  - src/shared.js'; commit`),
  refused('a spec that git does not track', /✗ integrity/, 'spec pay ""; revise cart Pay; git commit -qam work', 'git reset -q --hard; rm -r $S/pay'),
  refused('removing a node and not its file', /✗ integrity/, 'git rm -qr $S/login; commit'),
  refused('a scenario with an unknown tag', /✗ SpexCode eval/, 'scenario login nonsense; commit'),
  refused('staged evidence', /✗ SpexCode eval/, 'echo image >$(printf "a%.0s" $(seq 64)); commit'),
  // Git stages this in a temporary index, which SpexCode does not look at.
  accepted('an unknown tag, with commit -a', 'scenario cart nonsense; git commit -qam work'),
  accepted('mending that tag', 'scenario cart cli; commit'),
  refused('a config that is not JSON', /spexcode\.json/, 'echo , >>spexcode.json; commit'),
  accepted('an issue', String.raw`mkdir -p .spec/.issues; printf -- '---\nconcern: Slow\nnodes: login\n---\n' >.spec/.issues/slow.md; commit`),
  accepted('moving a node', 'spec shop ""; git mv $S/cart $S/shop/cart; commit'),
  refused('the selected function, after that move', /✗ anchor-drift/, 'edit add 5 src/cart.ts; commit'),
  refused('moving a file and not its spec', /✗ integrity/, 'git mv src/login.js src/enter.js; revise login Moved; commit'),
  accepted('moving a file with its spec', String.raw`git mv src/login.js src/enter.js; spec login 'code:\n  - src/enter.js'; commit`),
  accepted('merging into the trunk', 'cd "$MAIN"; git merge -q --no-ff -m "merge node/cart: work" node/cart'),
  accepted('rebasing two commits onto the trunk', 'edit clear 6 src/cart.ts; commit; edit add 6 src/cart.ts; revise shop/cart Six; commit; git rebase -q main'),
  refused(
    'rebasing a commit that went round the hooks',
    /✗ anchor-drift/,
    'edit add 7 src/cart.ts; unchecked; git -C "$MAIN" commit -q --allow-empty -m Stamp; git rebase -q main',
    'SPEXCODE_SKIP_LINT=1 git rebase --abort',
  ),
  refused('merging that commit', /✗ anchor-drift/, 'cd "$MAIN"; git merge -q --no-ff -m Merge node/cart', 'git -C "$MAIN" reset -q --hard'),
  refused('picking it', /✗ anchor-drift/, 'git checkout -q --detach HEAD~; git commit -q --allow-empty -m Stamp; git cherry-pick node/cart', 'git cherry-pick --quit; git checkout -qf node/cart'),
  accepted('merging it once it is acknowledged', 'ack cart; cd "$MAIN"; git merge -q --no-ff -m Merge node/cart'),
  accepted(
    'a merge with a conflict',
    `edit enter 8 src/enter.js; commit; (cd "$MAIN"; edit enter 9 src/enter.js; SPEXCODE_ALLOW_MAIN=1 commit)
     git merge -q main || git checkout -q --ours src/enter.js; commit`,
  ),
]

export class Week {
  main = newFolder()
  work = join(newFolder(), 'work')
  #env

  /** `init` is a script that installs the hooks, and writes the config and the root node. `env` has `spex` on its path. */
  constructor(init, env) {
    const identity = ['AUTHOR', 'COMMITTER'].flatMap((role) => [[`GIT_${role}_NAME`, 'test'], [`GIT_${role}_EMAIL`, 'test@example.test']])
    this.#env = { ...env, ...Object.fromEntries(identity), MAIN: this.main, WORK: this.work }
    this.must(`git init -q -b main; git commit -q --allow-empty -m Start\n${init}\n${FIRST_COMMIT}`, this.main)
  }

  shell(script, cwd = this.work) {
    const { status, stdout, stderr } = spawnSync('sh', ['-ec', `${FUNCTIONS}\n${script}`], { cwd, env: this.#env, encoding: 'utf8', timeout: 120_000 })
    return { status, stdout, output: stdout + stderr }
  }

  must(script, cwd) {
    const { status, stdout, output } = this.shell(script, cwd)
    assert.equal(status, 0, `${script}\n${output}`)
    return stdout
  }

  /** Asserts the step's outcome, and gives all that it printed. */
  take({ name, script, cause, undo }) {
    const { status, output } = this.shell(script)
    assert.equal(status === 0, !cause, `${name}: ${output}`)
    if (cause) {
      assert.match(output, cause, `${name}: ${output}`)
      this.must(undo)
    }
    return output
  }
}
