// Prints `{board, review}` for the conformance cases, from the parsed forms.
import { Cache } from 'boardcache'

const board = await new Cache(process.argv[2]).getBoard()
console.log(JSON.stringify({ board: board.data, review: await board.review() }))
