import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'

import { inRepository, start } from './support/processes.mjs'
import { Project, until } from './support/project.mjs'

const pages = ['README.md', 'docs/node.md'].map((page) => readFileSync(inRepository(page), 'utf8'))
const snippets = [...pages.join('').matchAll(/^```js\n([^]*?)^```/gm)].map(([, code]) => code)
const outputs = [/"graph":/, /graph-full/, /'App'/, /are now [0-9a-f]{32}/, /^\[\]/, /"nodes":/, /^200 "/]
// The server takes any free port, and asks itself for the board.
const asking = "0, '127.0.0.1', async function () { console.log(await (await fetch(`http://127.0.0.1:${this.address().port}/api/graph`)).text()) }"

test("the manual's programs run", async (t) => {
  assert.equal(snippets.length, outputs.length)
  const { root } = new Project()
  for (const [index, snippet] of snippets.entries()) {
    const code = snippet.replace('path/to/project', root).replace("8787, '127.0.0.1'", () => asking)
    const run = start(t, ['--input-type=module', '--eval', code], { cwd: inRepository('.') })
    await until(() => outputs[index].test(run.stdout) || run.stderr)
    assert.equal(run.stderr, '')
  }
})
