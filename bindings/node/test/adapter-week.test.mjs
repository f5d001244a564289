import assert from 'node:assert/strict'
import { test } from 'node:test'

import { commandEnvironment, installStandIn } from './stand-in/install.mjs'
import { WEEK, Week } from './stand-in/week.mjs'
import { inRepository } from './support/processes.mjs'

const INIT = `
  cp "$HOOKS"/* .git/hooks
  echo '{"lint": {"governedRoots": ["."]}}' >spexcode.json
  spec . ''
`

test("a week of commits is accepted and refused as under SpexCode, whose own commands run only for a broken config", () => {
  const week = new Week(INIT, { ...commandEnvironment(installStandIn()), HOOKS: inRepository('bindings/node/test/stand-in/hooks') })
  for (const step of WEEK) {
    if (step.name.includes('config')) week.take({ ...step, cause: /own command/ })
    else assert.doesNotMatch(week.take(step), /own command|^boardcache:/m, step.name)
  }
})
