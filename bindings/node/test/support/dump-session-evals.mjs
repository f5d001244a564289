// Prints every session's evals for the conformance cases.
import { Cache } from 'boardcache'

const cache = new Cache(process.argv[2])
const printed = new Map()
for (const { id } of (await cache.getBoard()).data.sessions) {
  try {
    const { summary, model } = await cache.sessionEvals(id)
    printed.set(id, { summary, model })
  } catch (error) {
    if (error.code !== 'REPOSITORY') throw error
    printed.set(id, { error: true })
  }
}
console.log(JSON.stringify(Object.fromEntries(printed)))
