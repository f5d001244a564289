// How long the event loop is held up.
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { setTimeout as sleep } from 'node:timers/promises'

/** The longest gap between ticks of 1 ms while `work` runs, in microseconds. @param {() => unknown} work */
export async function longestStall(work) {
  const gaps = monitorEventLoopDelay({ resolution: 1 })
  gaps.enable()
  // A gap is recorded only between two ticks, so there has to be one on either side.
  await sleep(5)
  await work()
  await sleep(5)
  gaps.disable()
  return gaps.max / 1000
}
