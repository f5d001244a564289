// Shows the tree, and keeps it current from the change stream. The project's text only ever becomes text nodes.

import { followBoard } from 'boardcache/client'

/** @typedef {import('boardcache/client').BoardNode} BoardNode */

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

/** @param {import('boardcache/client').BoardData} board */
function render({ nodes, identity }) {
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
  document.title = byId('project').textContent = identity.title
  byId('state').textContent = `Live: ${nodes.length} nodes`
}

function onDisconnect() {
  byId('state').textContent = 'Reconnecting…'
}

for await (const board of followBoard('api/graph/stream', { onDisconnect })) render(board)
