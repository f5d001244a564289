import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { test } from 'node:test'

import { Reviews } from '../dist/spexcode/reviews.js'
import { startBackend } from './stand-in/start.mjs'
import { Project, until } from './support/project.mjs'

const digest = (algorithm, text) => createHash(algorithm).update(text).digest('hex')

test("a page has the backend's order, revision and ETag", async (t) => {
  const { project, run, get } = await startBackend(t)
  for (const [id, created] of Object.entries({ old: '2020', Twin: '2021', 'a-twin': '2021' })) {
    project.write(`.spec/.issues/${id}.md`, `---\nconcern: “${id}”\ncreated: ${created}\n---\n`)
  }
  const lists = { issues: ['issues', 4, 'id', ['a-twin', 'Twin', 'old', 'slow']], evals: ['items', 2, 'node', ['cart', 'login']] }
  for (const [domain, [member, total, key, order]] of Object.entries(lists)) {
    const pages = await Promise.all(Array.from({ length: total }, (_, place) => get(`/api/${domain}?page=${place + 1}`)))
    const items = pages.flatMap((page) => page.items)
    assert.deepEqual(items.map((item) => item[key]), order)
    const hashed = { page: 2, source: { domain, [member]: items, sessions: ['s1', 's2'] } }
    assert.equal(pages[1].revision, digest('sha256', JSON.stringify(hashed)))
    assert.equal((await get(`/api/${domain}?q=${order[1]}`)).items[0][key], order[1])

    const response = await fetch(`${run.url}/api/${domain}`)
    const etag = response.headers.get('etag')
    assert.equal(etag, `"${digest('sha1', await response.text())}"`)
    assert.equal((await fetch(`${run.url}/api/${domain}`, { headers: { 'if-none-match': etag } })).status, 304)
  }
})

test('an issue or a reading that has not changed is parsed and serialised once', async (t) => {
  const { project, get, call } = await startBackend(t)
  project.issue('unseen', 'Unchanged')
  const reading = { scenario: 'runs', codeSha: project.git('rev-parse', 'HEAD'), by: 'Unchanged' }
  project.write('.spec/app/login/evals.ndjson', `${JSON.stringify(reading)}\n`)
  await call('countJson', 'Unchanged')
  for (const [concern, status] of [['First', 'pass'], ['Second', 'fail'], ['Third', 'pass']]) {
    project.issue('slow', concern)
    project.reading('cart', status)
    assert.equal((await get('/api/issues')).items[0].concern, concern)
    assert.equal((await get('/api/evals')).items[0].verdict.status, status)
    assert.deepEqual(await call('jsonCounts'), { parsed: 2, written: 2 })
  }
})

test('the lists are serialised before they are asked for, and the nodes of the board are not parsed for them', async (t) => {
  const { project, get, call, subscribe } = await startBackend(t)
  project.issue('unseen', 'Marked')
  await call('countJson', 'Marked')
  await subscribe()
  await until(async () => (await call('jsonCounts')).written === 1)
  await call('countJson', '"reviewSummary"')
  await until(async () => (await call('reviewSessions'))[0].source)
  for (const path of ['/api/issues', '/api/evals']) await get(path)
  assert.equal((await call('jsonCounts')).parsed, 0)
})

test("each of the backend's filters has run once before the first request, and runs for no later change", async (t) => {
  const { project, call, subscribe } = await startBackend(t)
  await subscribe()
  await until(async () => (await call('filterCount')) === 2)
  await call('countJson', '"concern":"Added"')
  project.issue('new', 'Added')
  await until(async () => (await call('jsonCounts')).written > 0)
  assert.equal(await call('filterCount'), 2)
})

test('the first review rows are not put off, and later ones are', async (t) => {
  const board = await new Project().open(t).getBoard()
  t.mock.timers.enable({ apis: ['setTimeout'] })
  const read = t.mock.fn(async () => board)
  let reviews
  const published = new Promise((resolve) => (reviews = new Reviews(resolve, assert.fail)))
  reviews.publishSoon(read)
  t.mock.timers.tick(1)
  assert.equal(read.mock.callCount(), 1)
  await published
  reviews.publishSoon(read)
  t.mock.timers.tick(1)
  assert.equal(read.mock.callCount(), 1)
})
