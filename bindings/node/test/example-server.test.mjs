import assert from 'node:assert/strict'
import { once } from 'node:events'
import { rmSync } from 'node:fs'
import { get } from 'node:http'
import { join } from 'node:path'
import { test } from 'node:test'

import { launchBrowser } from './support/browser.mjs'
import { finished, inRepository, startServer } from './support/processes.mjs'
import { Project } from './support/project.mjs'

const script = inRepository('examples/node-server/server.mjs')
const serve = (t, project, port = '0') => startServer(t, [script, '--root', project.root, '--port', port])

test('it answers /health, only under its own name, and refuses bad arguments', async (t) => {
  const project = new Project()
  const { url } = await serve(t, project)
  assert.equal(await (await fetch(`${url}/health`)).text(), 'ok')
  assert.equal((await fetch(`${url}/server.mjs`)).status, 404)
  const [foreign] = await once(get(`${url}/api/graph`, { agent: false, headers: { host: 'other.test' } }), 'response')
  assert.equal(foreign.resume().statusCode, 403)
  assert.equal((await finished(t, [script, '--port', 'many'])).status, 2)
  const taken = await finished(t, [script, '--root', project.root, '--port', new URL(url).port])
  assert.deepEqual([taken.status, /EADDRINUSE/.test(taken.stderr)], [1, true])
})

test('the page follows changes without a reload, writes titles as text, and outlives a restart', async (t) => {
  const project = new Project()
  const server = await serve(t, project)
  const browser = await launchBrowser(t)
  // Without the policy, markup that got into the page would show itself.
  const page = await browser.newPage({ bypassCSP: true })
  const [errors, requests] = [[], []]
  page.on('pageerror', (error) => errors.push(error)).on('request', (request) => requests.push(new URL(request.url()).pathname))
  const shows = (selector, text) => page.locator(selector).getByText(text, { exact: true }).waitFor()

  await page.goto(server.url)
  await shows('[data-id=app] [data-id=cart]', 'cart')
  const markup = '<img src=x onerror="document.title=1"><b>Basket</b>'
  project.title('cart', markup)
  await shows('[data-id=cart]', markup)
  assert.equal(await page.locator('img, b').count(), 0)
  project.title('search', 'Search')
  await shows('[data-id=app] [data-id=search]', 'Search')
  rmSync(join(project.root, '.spec/app/login'), { recursive: true })
  await page.locator('[data-id=login]').waitFor({ state: 'detached' })
  assert.deepEqual(requests.filter((path) => path === '/' || path.startsWith('/api')), ['/', '/api/graph/stream'])

  server.child.kill()
  await shows('body', 'Reconnecting…')
  await server.ended
  project.title('cart', 'While away')
  await serve(t, project, new URL(server.url).port)
  await shows('[data-id=cart]', 'While away')
  assert.deepEqual(errors, [])
})
