/** What the adapter needs of a SpexCode backend. The names are the backend's own. */
import type { EvalSummary, Forge, HostRow, Review } from '../types/generated.js'

export interface Host {
  repoRoot(): string
  requireGitWorkspace(root: string): void
  publishReviewSnapshot(review: Review): void
  listSessions(): Promise<HostRow[]>
  hotSignature(): Promise<string>
  warmSignature(): Promise<string>
  sessionEvalProjections(rows: HostRow[]): Map<string, EvalSummary>
  invalidateSessionEvalProjections(target: 'all' | { id: string }): unknown
  holdSessionEvalProjectionObserver(observer: string, target: 'all'): unknown
  setSessionEvalProjectionNotify(notify: () => void): void
  setSessionEvalProjectionWarmup(enabled: boolean): void
  resolveForgeHost(): string
  residentForgeState(): Pick<Forge, 'issues' | 'prs'>
  residentForgeRevision(): number
}

/** Where each is found, as the backend's own modules would import it. */
export const HOST_MODULES: Record<string, (keyof Host)[]> = {
  '@spexcode/spec-core': ['repoRoot', 'requireGitWorkspace', 'publishReviewSnapshot'],
  './sessions.js': ['listSessions', 'hotSignature', 'warmSignature'],
  '@spexcode/spec-eval/sessioneval': [
    'sessionEvalProjections',
    'invalidateSessionEvalProjections',
    'holdSessionEvalProjectionObserver',
    'setSessionEvalProjectionNotify',
    'setSessionEvalProjectionWarmup',
  ],
  '@spexcode/spec-forge/drivers': ['resolveForgeHost'],
  '@spexcode/spec-forge/resident': ['residentForgeState', 'residentForgeRevision'],
}
