// Prints the lint's report for the current folder, for the conformance cases: dump-lint.mjs REQUEST
import { Cache } from 'boardcache'

console.log(JSON.stringify(await new Cache('.').lint(JSON.parse(process.argv[2]))))
