// The least that has the shape of SpexCode's functions for its lists. A page holds one item.
export const ISSUE_QUERY_DEFAULT = 'is:issue'
export const EVAL_QUERY_DEFAULT = 'is:eval'
export const issuesEnabled = () => true
export const issueStores = () => []

export const tokenFilterState = (query) => ({ words: query.split(' ').filter((word) => !word.startsWith('is:')) })

let filterings = 0
export const filterCount = () => filterings

function filterModel(items, { words }) {
  filterings++
  return { shown: items.filter((item) => words.every((word) => Object.values(item).includes(word))) }
}
export const issueFilterModel = filterModel
export const evalFilterModel = filterModel

export const trunkEvalReviewItems = (nodes) => nodes.flatMap(({ id, evals }) => evals.map((reading) => ({ ...reading, node: id, filterKind: 'result' })))

export function paginateReview(_items, shown, _model, page = '1') {
  return { items: shown.slice(page - 1, page), page: Number(page), revision: '', total: shown.length }
}
