// Serves a project's board, its change stream and a live page, on loopback.
//
//     node examples/node-server/server.mjs --root DIR --port N
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { parseArgs } from 'node:util'

import { Cache, createHandler } from 'boardcache'

/** @returns {{root: string, port: number}} */
function readArguments() {
  try {
    const { values } = parseArgs({ options: { root: { type: 'string', default: '.' }, port: { type: 'string', default: '8787' } } })
    if (!/^\d+$/.test(values.port) || Number(values.port) > 65535) throw new Error('--port takes a number up to 65535; 0 picks a free one')
    return { root: values.root, port: Number(values.port) }
  } catch (error) {
    console.error(`${error}\nusage: server.mjs --root DIR --port N`)
    process.exit(2)
  }
}

/** @param {string} name */
const read = (name) => readFileSync(new URL(name, import.meta.url), 'utf8')
const pages = new Map([
  ['/', { type: 'text/html', body: read('index.html') }],
  ['/page.mjs', { type: 'text/javascript', body: read('page.mjs').replace("'boardcache/client'", "'./client.mjs'") }],
  // With a bundler, the page would import it by its name.
  ['/client.mjs', { type: 'text/javascript', body: read(import.meta.resolve('boardcache/client')) }],
  ['/page.css', { type: 'text/css', body: read('page.css') }],
  ['/health', { type: 'text/plain', body: 'ok' }],
])

const { root, port } = readArguments()
const cache = new Cache(root, { log: ({ kind, message }) => console.error(`${kind}: ${message}`) })
const graphRoutes = createHandler(cache)

const server = createServer((request, response) => {
  // A web page can point a name of its own at 127.0.0.1, and would then count as this origin.
  if (!/^(localhost|127\.0\.0\.1)(:\d+)?$/i.test(request.headers.host ?? '')) return void response.writeHead(403).end()
  graphRoutes(request, response, () => {
    const page = pages.get(request.url?.split('?')[0] ?? '')
    if (!page) return void response.writeHead(404).end()
    response.writeHead(200, { 'content-type': `${page.type}; charset=UTF-8`, 'content-security-policy': "default-src 'self'" })
    response.end(page.body)
  })
})
server.on('error', (error) => {
  console.error(error.message)
  process.exitCode = 1
})
server.listen(port, '127.0.0.1', () => {
  console.log(`http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}/`)
})

// Exiting flushes the index, which a signal's default action would skip.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit())
