import { once } from 'node:events'
import { createServer, get } from 'node:http'

import { until } from './project.mjs'

/** Gives the server's origin. */
export async function listen(t, listener) {
  const server = createServer(listener).listen(0, '127.0.0.1')
  t.after(() => server.close().closeAllConnections())
  await once(server, 'listening')
  return `http://127.0.0.1:${server.address().port}`
}

/** A client of the change stream. */
export async function openStream(t, url, headers) {
  const request = get(url, { agent: false, headers }).on('error', () => {})
  t.after(() => request.destroy())
  const [response] = await once(request, 'response')
  const events = []
  let pending = ''
  response.setEncoding('utf8').on('error', () => {})
  response.on('data', (text) => {
    const blocks = (pending + text).split('\n\n')
    pending = blocks.pop()
    for (const block of blocks) {
      const [, event, data, id] = /^event: (.*)\ndata: ([^\n]*)(?:\nid: (.*))?$/.exec(block)
      events.push({ event, data, ...(id && { id }) })
    }
  })
  return {
    response,
    events,
    close: () => request.destroy(),
    count: (name) => events.filter(({ event }) => event === name).length,
    /** Waits for an event of that name whose data holds `text`. */
    seen: (name, text = '') => until(() => events.find(({ event, data }) => event === name && data.includes(text))),
  }
}
