/** What the adapter needs of a SpexCode backend. The names are the backend's own. */
import type { Forge, HostRow, Review } from '../types/generated.js'

export interface Host {
  repoRoot(): string
  requireGitWorkspace(root: string): void
  publishReviewSnapshot(review: Review): void
  readToken(query: string, name: string): string
  listSessions(): Promise<HostRow[]>
  hotSignature(): Promise<string>
  warmSignature(): Promise<string>
  SessionEvalUnavailableError: new (message: string) => Error
  resolveForgeHost(): string
  residentForgeState(): Pick<Forge, 'issues' | 'prs'>
  residentForgeRevision(): number
}

/** Where each is found, as the backend's own modules would import it. */
export const HOST_MODULES: Record<string, (keyof Host)[]> = {
  '@spexcode/spec-core': ['repoRoot', 'requireGitWorkspace', 'publishReviewSnapshot'],
  '@spexcode/spec-core/review': ['readToken'],
  './sessions.js': ['listSessions', 'hotSignature', 'warmSignature'],
  '@spexcode/spec-eval/sessioneval': ['SessionEvalUnavailableError'],
  '@spexcode/spec-forge/drivers': ['resolveForgeHost'],
  '@spexcode/spec-forge/resident': ['residentForgeState', 'residentForgeRevision'],
}
