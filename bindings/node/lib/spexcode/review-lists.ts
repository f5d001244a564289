/**
 * The pages of the project's issues and evals. SpexCode's functions make the items, and filter and page them. A page's
 * `revision` is a hash of the whole list's JSON, so that is kept here, and only the items that change are serialised.
 */
import { createHash } from 'node:crypto'
import { setImmediate } from 'node:timers/promises'

import { joinList } from '../json-list.js'
import { mapInSlices } from '../slices.js'
import type { Review } from '../types/generated.js'
import type { Bytes } from '../types/host.js'
import type { EvalItem, FilterModel, ListHost } from './host.js'

type Issue = Review['issues'][number]
type NodeRows = Review['evalNodes'][number]

export interface ListRequest {
  query: string | undefined
  page: string | undefined
  sessions: readonly { id: string }[]
}

interface Entry<Item> {
  item: Item
  json: Bytes
}

interface Listing<Item> {
  items: Item[]
  json: Bytes
}

/** The order has to be the backend's, which depends on its locale. */
function collate(a: unknown, b: unknown): number {
  return String(a ?? '').localeCompare(String(b ?? ''))
}

function issueOrder(a: Issue, b: Issue): number {
  return collate(b.created, a.created) || collate(a.id, b.id)
}

function evalOrder(a: EvalItem, b: EvalItem): number {
  const [first, second] = [a.filterKind === 'result', b.filterKind === 'result']
  if (first !== second) return first ? -1 : 1
  return collate(b.ts, a.ts) || collate(a.node, b.node) || collate(a.scenario, b.scenario)
}

/** Sources are frozen, and the cache gives the same object for as long as one is unchanged. */
class SortedList<Source extends object, Item> {
  readonly #itemsOf: (source: Source) => Item[]
  readonly #order: (a: Item, b: Item) => number
  readonly #entries = new WeakMap<Source, Entry<Item>[]>()
  #last?: { sources: readonly Source[]; listing: Promise<Listing<Item>> }

  constructor(itemsOf: (source: Source) => Item[], order: (a: Item, b: Item) => number) {
    this.#itemsOf = itemsOf
    this.#order = order
  }

  of(sources: readonly Source[]): Promise<Listing<Item>> {
    if (this.#last?.sources !== sources) this.#last = { sources, listing: this.#list(sources) }
    return this.#last.listing
  }

  async #list(sources: readonly Source[]): Promise<Listing<Item>> {
    const entries = (await mapInSlices(sources, (source) => this.#entriesOf(source))).flat()
    entries.sort((a, b) => this.#order(a.item, b.item))
    const joined = joinList(entries.map(({ json }) => json))
    // So that there is one copy of the text.
    for (const [place, entry] of entries.entries()) entry.json = joined.items[place]
    return { items: entries.map(({ item }) => item), json: joined.bytes }
  }

  #entriesOf(source: Source): Entry<Item>[] {
    const entries = this.#entries.get(source) ?? this.#itemsOf(source).map((item) => ({ item, json: Buffer.from(JSON.stringify(item)) }))
    this.#entries.set(source, entries)
    return entries
  }
}

export class ReviewLists {
  readonly #host: ListHost
  readonly #issues = new SortedList<Issue, Issue>((issue) => [issue], issueOrder)
  readonly #evals: SortedList<NodeRows, EvalItem>
  #hasPaged = false

  constructor(host: ListHost) {
    this.#host = host
    this.#evals = new SortedList((node) => host.trunkEvalReviewItems([node]), evalOrder)
  }

  /** Does all the work that does not depend on a request. */
  async prepare({ issues, evalNodes }: Review): Promise<void> {
    await this.#issues.of(issues)
    await this.#evals.of(evalNodes)
    if (this.#hasPaged) return
    this.#hasPaged = true
    // The backend's filters are several times slower until V8 has compiled them.
    const request = { query: undefined, page: undefined, sessions: [] }
    await setImmediate()
    await this.issuesPage(issues, request)
    await setImmediate()
    await this.evalsPage(evalNodes, request)
  }

  async issuesPage(issues: Review['issues'], request: ListRequest): Promise<object> {
    const [host, listing] = [this.#host, await this.#issues.of(issues)]
    const filter = host.tokenFilterState(request.query?.trim() || host.ISSUE_QUERY_DEFAULT, 'issue')
    const model = host.issueFilterModel(listing.items, filter, { sessions: request.sessions })
    return { enabled: host.issuesEnabled(), stores: host.issueStores(), ...this.#page('"domain":"issues","issues":', listing, model, request) }
  }

  async evalsPage(nodes: Review['evalNodes'], request: ListRequest): Promise<object> {
    const [host, listing] = [this.#host, await this.#evals.of(nodes)]
    const filter = host.tokenFilterState(request.query?.trim() || host.EVAL_QUERY_DEFAULT, 'eval')
    const model = host.evalFilterModel(listing.items, filter, { sessions: request.sessions })
    return { scope: null, gates: [], unknown: 0, ...this.#page('"domain":"evals","items":', listing, model, request) }
  }

  /** `opening` is what precedes the list in the `source` that the backend hashes. */
  #page(opening: string, { items, json }: Listing<object>, model: FilterModel, request: ListRequest): object {
    const paged = this.#host.paginateReview(items, model.shown, model, request.page, null)
    const ids = JSON.stringify(request.sessions.map(({ id }) => id))
    const hash = createHash('sha256').update(`{"page":${paged.page},"source":{${opening}`).update(json).update(`,"sessions":${ids}}}`)
    return { ...paged, revision: hash.digest('hex') }
  }
}
