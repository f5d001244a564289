/** The review rows' JSON. */
import type { Frozen } from './board.js'

export type Review = Frozen<{ issues: Issue[]; evalNodes: NodeReview[]; forgeRevision: number }>

export interface Issue {
  id: string
  /** `local`, or the forge's name. */
  store: string
  concern: string
  by: string
  status: string
  nodes: string[]
  evidence: string[]
  created: string
  body: string
  replies: Reply[]
  labels: Label[]
  url?: string
}

export interface Label {
  name: string
  color?: string
}

/** One with a `rid` is a remark. */
export interface Reply {
  by: string
  at: string
  body: string
  rid?: string
  targetCodeSha?: string
  resolved?: boolean
  resolvedBy?: string
  resolvedAt?: string
}

export interface NodeReview {
  id: string
  hue?: number | null
  scenarios: Scenario[]
  /** The latest reading of each scenario. */
  evals: Reading[]
  readings: Reading[]
}

export interface Scenario {
  name: string
  expected: string
  code?: string[]
  tags?: string[]
  test?: { path: string; name?: string }
}

export interface Reading {
  scenario: string
  expected: string
  codeSha: string
  ts?: string
  by?: string
  evaluator?: string
  verdict?: { status: string; note?: string }
  fresh: boolean
  staleAxes: ('code' | 'anchor' | 'scenario' | 'remark')[]
  codeDrift?: { file: string; behind: number }[]
  blob: string | null
  blobKind?: string
  blobState: 'present' | 'miss' | 'none'
  timelineBlob?: string
  evidence?: { hash: string; kind?: string; state: 'present' | 'miss' }[]
  humanOk?: { by?: string; ts?: string }
  remarks?: (Reply & { ref: string; dangling: boolean })[]
  thread?: Issue
}
