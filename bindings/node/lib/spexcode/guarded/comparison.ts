/** Compares our board and review rows with SpexCode's, by value. */
import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'

import type { BoardData, BoardNode, Diagnostic } from '../../types/generated.js'

type Members = Record<string, unknown>
type Item = Members & { id: string }

/** A board's members, with those of its review. */
export type Compared = Members & Record<'nodes' | 'sessions' | 'issues' | 'evalNodes', readonly Item[]>

/** A check proves something only for the kinds of content that its board had. */
export function kindsIn({ nodes, sessions, issuesStamp }: BoardData): string[] {
  const has = {
    'a board': true,
    nodes: nodes.length > 0,
    drift: nodes.some((node) => node.drift > 0),
    evals: nodes.some((node) => node.reviewSummary?.evals),
    issues: !issuesStamp.startsWith('0:0:'),
    sessions: sessions.length > 0,
    overlays: nodes.some((node) => node.overlays.length > 0),
    ghosts: nodes.some((node) => 'ghost' in node),
  }
  return Object.entries(has).flatMap(([kind, isThere]) => (isThere ? kind : []))
}

const isComposite = (value: unknown): value is Members => typeof value === 'object' && value !== null

/** The path of the first member that differs. `ignored` has paths too. */
function firstDifference(ours: unknown, theirs: unknown, ignored: readonly string[], path = ''): string | null {
  if (ignored.includes(path) || isDeepStrictEqual(ours, theirs)) return null
  if (!isComposite(ours) || !isComposite(theirs) || Array.isArray(ours) || Array.isArray(theirs)) return path
  for (const key of new Set([...Object.keys(theirs), ...Object.keys(ours)])) {
    const found = firstDifference(ours[key], theirs[key], ignored, path ? `${path}.${key}` : key)
    if (found !== null) return found
  }
  return null
}

/** A byte order mark, UTF-16, or a carriage return. */
const ENCODING = /^\xEF\xBB\xBF|[\0\r]/
/** In a header: quotes, a list in brackets, a block of text, a comment, an empty item, or a path that is not plain. */
const YAML = /^\s*(?:(?!desc:)[\w-]+:|-)\s*(?:["'[]|\.\/|.*(?:\s#\s|\\|\/\/))|^[\w-]+:\s*[>|]|^\s*(?:#|-\s*$)/m
const SELECTOR = /\.\w+#[\w$]/
const FROM_HEADER = ['title', 'status', 'fmStatus', 'hue', 'desc', 'session', 'code', 'related', 'codeScoped', 'relatedScoped', 'codeEntries', 'relatedEntries', 'relationProblems']
const FROM_DRIFT = ['status', 'drift', 'driftFiles', 'relatedDriftFiles']
const FRESHNESS = ['fresh', 'staleAxes', 'codeDrift']

const isStaleByCode = ({ staleAxes }: Members): boolean => Array.isArray(staleAxes) && staleAxes.includes('code')

/** The inputs that SpexCode reads wrongly. docs/spexcode.md lists them, under "Where the board differs". */
class Fixes {
  readonly #root: string
  readonly #isShallow: boolean

  constructor(root: string, diagnostics: readonly Diagnostic[]) {
    this.#root = root
    this.#isShallow = diagnostics.some(({ code }) => code === 'history-shallow')
  }

  #hasFixedHeader({ path }: BoardNode): boolean {
    const text = this.#read(path)
    return ENCODING.test(text) || YAML.test(/^---\n([^]*?)\n---/.exec(text)?.[1] ?? '')
  }

  /** Whether anything about its evals may differ. */
  #hasFixedEvals(node: BoardNode): boolean {
    return this.#isShallow || this.#hasFixedHeader(node) || ENCODING.test(this.#scenariosOf(node))
  }

  /** SpexCode cannot parse some valid sources, and then calls the readings that select parts of them stale. */
  #hasSelectors(node: BoardNode): boolean {
    return SELECTOR.test(this.#scenariosOf(node)) || ('codeScoped' in node && node.codeScoped.length > 0)
  }

  #scenariosOf({ path }: BoardNode): string {
    return this.#read(join(dirname(path), 'eval.md'))
  }

  /** The members that may differ. The counts of evals follow from the review rows, which are compared more closely. */
  ofNode(node: BoardNode): string[] {
    const ofHeader = this.#hasFixedHeader(node) ? [...FROM_HEADER, ...FROM_DRIFT] : []
    const ofSelectors = this.#hasSelectors(node) ? ['pass', 'fail', 'stalePass', 'staleFail'].map((count) => `reviewSummary.evals.${count}`) : []
    return [...ofHeader, ...ofSelectors, ...(this.#isShallow ? FROM_DRIFT : []), ...(this.#hasFixedEvals(node) ? ['reviewSummary.evals'] : [])]
  }

  /** The same for the node's review rows. */
  ofReview(node: BoardNode, ours: Item, theirs: Item): string[] {
    if (this.#hasFixedEvals(node)) return ['hue', 'scenarios', 'evals', 'readings']
    const isOnlyStaler = (our: Members, their: Members): boolean => firstDifference(our, their, isStaleByCode(their) ? FRESHNESS : []) === null
    const lists = (name: string): Members[][] => [ours[name], theirs[name] ?? []] as Members[][]
    return ['evals', 'readings'].filter((name) => {
      const [our, their] = lists(name)
      return this.#hasSelectors(node) && our.length === their.length && our.every((row, place) => isOnlyStaler(row, their[place]))
    })
  }

  isFixedIssue({ id }: Item): boolean {
    return ENCODING.test(this.#read(`.spec/.issues/${id}.md`))
  }

  #read(path: string): string {
    try {
      return readFileSync(join(this.#root, path), 'latin1')
    } catch {
      return ''
    }
  }
}

/** `ignoredIn` is asked only about the items that differ. */
function listDifference(name: string, ours: readonly Item[], theirs: readonly Item[], ignoredIn: (our: Item, their: Item) => string[]): string | null {
  if (!isDeepStrictEqual(ours.map(({ id }) => id), theirs.map(({ id }) => id))) return `the ids of ${name}`
  for (const [place, item] of ours.entries()) {
    const path = isDeepStrictEqual(item, theirs[place]) ? null : firstDifference(item, theirs[place], ignoredIn(item, theirs[place]))
    if (path !== null) return `${path} of ${name}[${place}]`
  }
  return null
}

/** Where the two differ, other than by a fix of ours, or `null` if they do not. It names members, and quotes no value. */
export function difference(ours: Compared, theirs: Compared, root: string, diagnostics: readonly Diagnostic[]): string | null {
  const fixes = new Fixes(root, diagnostics)
  const fixedIssues = ours.issues.filter((issue) => fixes.isFixedIssue(issue))
  const otherIssues = (list: readonly Item[]): Item[] => list.filter(({ id }) => !fixedIssues.some((issue) => issue.id === id))
  const nodes = new Map(ours.nodes.map((node) => [node.id, node as unknown as BoardNode]))
  const ofIssues = ({ id }: Item): string[] => {
    const isNamed = fixedIssues.some((issue) => (issue.nodes as string[]).includes(id))
    return isNamed ? ['reviewSummary.issues', ...(nodes.get(id)!.reviewSummary?.evals ? [] : ['reviewSummary'])] : []
  }
  const found =
    firstDifference(ours, theirs, ['nodes', 'sessions', 'issues', 'evalNodes', ...(fixedIssues.length > 0 ? ['issuesStamp'] : [])]) ??
    listDifference('nodes', ours.nodes, theirs.nodes, (node) => [...fixes.ofNode(nodes.get(node.id)!), ...ofIssues(node)]) ??
    listDifference('sessions', ours.sessions, theirs.sessions, () => []) ??
    listDifference('issues', otherIssues(ours.issues), otherIssues(theirs.issues), () => []) ??
    listDifference('evalNodes', ours.evalNodes, theirs.evalNodes, (our, their) => fixes.ofReview(nodes.get(our.id)!, our, their))
  if (found !== null) return found
  // What was passed over has proved nothing.
  const equal = ours.nodes.filter((node, place) => isDeepStrictEqual(node, theirs.nodes[place]))
  return equal.length * 2 < ours.nodes.length ? 'most of the nodes' : null
}
