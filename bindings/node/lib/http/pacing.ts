/**
 * Spreads the writes of all streams over turns of the event loop. A write copies its bytes into the kernel before it
 * returns, so writing a large frame to a thousand clients in one turn would hold up every other request.
 */
import { setImmediate } from 'node:timers'

const BYTES_PER_TURN = 4 << 20
/** What a write costs apart from its bytes, so that many small ones are spread too. */
const BYTES_PER_WRITE = 32 << 10

const waiting: { bytes: number; proceed(): void }[] = []
/** What this turn has been charged. While it is above 0, `nextTurn` is scheduled. */
let spent = 0

function charge(bytes: number): void {
  if (spent === 0) setImmediate(nextTurn)
  spent += bytes + BYTES_PER_WRITE
}

function nextTurn(): void {
  spent = 0
  while (waiting.length > 0) {
    if (spent >= BYTES_PER_TURN) return
    const { bytes, proceed } = waiting.shift()!
    charge(bytes)
    proceed()
  }
}

/** Resolves when the caller may write this many bytes. Callers go in order, and a lone one does not wait. */
export function turnToWrite(bytes: number): Promise<void> {
  // Somebody waits only while the budget is spent, so this overtakes nobody.
  if (spent >= BYTES_PER_TURN) return new Promise((proceed) => waiting.push({ bytes, proceed }))
  charge(bytes)
  return Promise.resolve()
}
