// Shows the tree, and keeps it current from the change stream. The project's text only ever becomes text nodes.

/** @typedef {import('boardcache').Frozen<import('boardcache').BoardNode>} BoardNode */

const RECONNECT_MS = 1000

/** @type {Map<string, unknown>} The board, under the keys that patches use. */
let units = new Map()
/** @type {BoardNode[]} */
let nodes = []
let tag = ''

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id))

/** @param {string} name @param {...(string | Node)} children */
function element(name, ...children) {
  const made = document.createElement(name)
  made.append(...children)
  return made
}

/** @param {BoardNode} node */
function notes({ status, version, ghost, drift, overlays, reviewSummary }) {
  const { evals, issues } = reviewSummary ?? {}
  return [
    ghost ? 'proposed' : `${status} v${version}`,
    drift > 0 && `drift ${drift}`,
    evals && `evals ${evals.pass}/${evals.total}`,
    issues?.open && `issues ${issues.open}`,
    ...overlays.map(({ op, label }) => `${op} by ${label}`),
  ].filter(Boolean)
}

function render() {
  const rows = nodes.map((node) => {
    const children = element('ul')
    const item = element('li', element('span', node.title), element('small', notes(node).join(' · ')), children)
    Object.assign(item.dataset, { id: node.id, status: node.status })
    return { node, item, children }
  })
  const lists = new Map(rows.map(({ node, children }) => [node.id, children]))
  byId('tree').replaceChildren()
  for (const { node, item } of rows) {
    const list = node.parent === null ? undefined : lists.get(node.parent)
    const place = list && !item.contains(list) ? list : byId('tree')
    place.append(item)
  }
  const { identity } = /** @type {import('boardcache').BoardData} */ (units.get('meta'))
  document.title = byId('project').textContent = identity.title
  byId('state').textContent = `Live: ${nodes.length} nodes`
}

/** @param {import('boardcache').FullData} frame */
function replace({ to, graph }) {
  nodes = [...graph.nodes]
  units = new Map(nodes.map((node) => [`node:${node.id}`, node]))
  units.set('meta', graph).set('nodes#order', nodes.map(({ id }) => id))
  tag = to
  render()
}

/** @param {import('boardcache').DeltaData} frame */
function patch({ to, set, del }) {
  for (const key of del) units.delete(key)
  for (const [key, value] of Object.entries(set)) units.set(key, value)
  const order = /** @type {string[]} */ (units.get('nodes#order'))
  nodes = order.map((id) => /** @type {BoardNode} */ (units.get(`node:${id}`)))
  tag = to
  render()
}

function connect() {
  const stream = new EventSource('api/graph/stream?mode=delta')
  const reconnect = () => {
    byId('state').textContent = 'Reconnecting…'
    stream.close()
    setTimeout(connect, RECONNECT_MS)
  }
  stream.addEventListener('error', reconnect)
  stream.addEventListener('ready', () => {
    byId('state').textContent = "Waiting for the board. If it cannot be built, the server's log says why."
  })
  stream.addEventListener('graph-full', ({ data }) => replace(JSON.parse(data)))
  stream.addEventListener('graph-delta', ({ data }) => {
    const frame = JSON.parse(data)
    if (frame.from === tag) patch(frame)
    else reconnect()
  })
}

connect()
