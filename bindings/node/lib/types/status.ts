/** What a cache reports about itself. */

/** What a cache has done since it was opened. All are totals, except where a member says "now". */
export interface Stats {
  /** Refreshes that derived part of the board's structure anew. */
  builds: number
  /** Refreshes that listed the sessions and left the structure as it was. */
  splices: number
  /** Checks of the structure that found nothing moved. */
  discharges: number
  /** Times a new snapshot became the one that reads return. */
  publications: number
  /** Refreshes that failed or were cancelled by the watchdog. */
  failures: number
  /** Changes that the patrol found and nothing had announced. */
  repairs: number
  /** Files and folders whose metadata was sampled. */
  filesChecked: number
  /** Files whose bytes were read. */
  filesRead: number
  /** Git objects that were read. */
  objectsRead: number
  /** Texts that were parsed: specs, evals, sidecars, issues, records, config and source files. */
  parses: number
  /** Of those, source files. */
  sourceParses: number
  /** Memoised values that were derived. */
  derivations: number
  /** Units of the board that were serialised. */
  unitsSerialised: number
  /** Times the whole JSON text was joined. */
  boardsJoined: number
  /** Nodes whose review rows were derived. */
  reviewNodes: number
  /** Commits whose changes are needed and were not known. */
  commitsWanted: number
  /** Of those, the ones that have been compared with their parents. */
  commitsCompared: number
  /** Folders that are watched now. */
  watches: number
  /** Subscriptions that are open now. */
  subscribers: number
  /** Microseconds spent comparing the record with the disk. */
  checkUs: number
  /** Microseconds spent reading history. */
  historyUs: number
  /** Microseconds spent on specs, drift and the inputs of evals. */
  nodesUs: number
  /** Microseconds spent on freshness, selectors included. */
  evalsUs: number
  /** Microseconds spent on worktrees. */
  worktreesUs: number
  /** Microseconds spent listing sessions, the host's provider included. */
  sessionsUs: number
  /** Microseconds spent laying sessions over the structure and serialising. */
  publishUs: number
  /** Microseconds spent on review rows. */
  reviewUs: number
  /** Microseconds spent loading and writing the index. */
  indexUs: number
}

export type IndexAction = 'status' | 'integrity-check' | 'update' | 'rebuild'

export interface IndexStatus {
  /** The index file. */
  path: string
  /** `ready`, `absent`, `stale`, `degraded`, `damaged`, `newer`, `foreign`, `busy` or `unreadable`. */
  state: string
  /** The index is complete, and was written at the workspace's HEAD. */
  indexMatchesWorkspace: boolean
  /** A newer release wrote it, so this one neither reads nor writes it. */
  indexNewerThanReader: boolean
  /** Whether this process may write it. */
  writable: boolean
  /** The size of the file. */
  sizeBytes: number
  /** The bitmap in `PRAGMA user_version`. */
  readinessBits: number
  /** Each kind of facts. */
  features: FeatureStatus[]
  /** The release that last wrote it. */
  writerVersion: string | null
  /** This release. */
  readerVersion: string
  /** HEAD when it was last written. */
  indexedHead: string | null
  /** HEAD now. */
  workspaceHead: string | null
  /** The damage that a writer last found and mended. */
  lastRepair: string | null
  /** What is wrong. The board is right regardless. */
  problems: string[]
  /** What to do about it. */
  remedies: string[]
}

export interface FeatureStatus {
  /** `commits`, `facts` or `syntax`. */
  name: string
  /** Its readiness bit is set. */
  ready: boolean
  /** The contract version that the index holds. */
  contractVersion: number | null
  /** The contract version of this library. */
  readerContractVersion: number
}
