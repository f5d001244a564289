// For `--import`. Reports each write to a response on standard error, and whether that very `Buffer` was written before.
import { ServerResponse } from 'node:http'

const written = new Set()
const { write } = ServerResponse.prototype

ServerResponse.prototype.write = function (chunk, ...rest) {
  console.error('wrote', written.has(chunk) ? 'shared' : 'new', JSON.stringify(String(chunk)))
  if (Buffer.isBuffer(chunk)) written.add(chunk)
  return write.call(this, chunk, ...rest)
}
