/** Chooses the mode of a backend, before any of its modules is loaded. Whatever goes wrong here, the backend starts. */
import { describe } from '../errors.js'
import type { Override } from './guarded/overrides.js'
import { type Installation, installationOf, isSupported, ownVersion } from './installation.js'
import { warn } from './log.js'
import { writeRecord } from './records.js'
import { misfitOf } from './replaced-modules.js'

interface Prepared {
  installation: Installation
  /** With these, the adapter is guarded. */
  overrides?: Override[]
}

function addonFailure(): string | undefined {
  try {
    require('../native.js')
    return undefined
  } catch (error) {
    return describe(error)
  }
}

function prepareGuarded(installation: Installation, failure: string | undefined): Prepared | null {
  const { Guard }: typeof import('./guarded/guard.js') = require('./guarded/guard.js')
  const { bypassIn, overridesIn }: typeof import('./guarded/overrides.js') = require('./guarded/overrides.js')
  const { hashOf, sourcesOf }: typeof import('./guarded/sources.js') = require('./guarded/sources.js')
  const sources = sourcesOf(installation)
  const guard = (Guard.current = new Guard(installation, hashOf(installation, sources)))
  const reason = failure ? 'its compiled addon cannot be loaded' : bypassIn(installation, sources)
  if (reason) guard.stepAside(reason, failure)
  else guard.announce()
  return reason ? null : { installation, overrides: overridesIn(installation) }
}

/** `null` if the backend is to run as it does alone. */
export function prepareBackend(entry: string): Prepared | null {
  try {
    const installation = installationOf(entry)
    if (!installation) return null
    const failure = addonFailure()
    if (failure || !isSupported(installation) || misfitOf(installation)) return prepareGuarded(installation, failure)
    writeRecord('backend', { mode: 'full', spexcode: installation.version, pid: process.pid })
    return { installation }
  } catch (error) {
    warn(`boardcache ${ownVersion()} leaves the board to SpexCode, because it failed: ${describe(error)}`)
    return null
  }
}
