/** A reading as the exported page shows it. The page stands alone, so the evidence goes into it. */
import { setImmediate as nextTurn } from 'node:timers/promises'

import type { ImpactKind, Reading } from '../../types/generated.js'
import type { SessionHost } from '../host.js'

type Evidence = { kind: 'none' | 'miss' } | { kind: 'image' | 'video'; dataUri: string } | { kind: 'data' | 'transcript'; text: string }

function indented(json: string): string {
  try {
    return JSON.stringify(JSON.parse(json), null, 2)
  } catch {
    return json
  }
}

async function evidenceOf(host: SessionHost, { blob, blobState }: Reading): Promise<Evidence> {
  if (blobState !== 'present' || !blob) return { kind: blobState === 'miss' ? 'miss' : 'none' }
  // The file is read on the event loop, so other requests get a turn before each one.
  await nextTurn()
  const file = host.readBlobByHash(blob)
  if (!file.ok) return { kind: 'miss' }
  const [kind] = file.mime.split('/')
  if (kind === 'image' || kind === 'video') return { kind, dataUri: `data:${file.mime};base64,${file.bytes.toString('base64')}` }
  const text = file.bytes.toString()
  return file.mime.startsWith('application/json') ? { kind: 'data', text: indented(text) } : { kind: 'transcript', text }
}

export async function exportedReading(host: SessionHost, reading: Reading, impact: readonly ImpactKind[]) {
  const { scenario, expected, verdict, fresh, staleAxes, evaluator, ts = '' } = reading
  const score = host.nodeScore(true, [reading], 1)
  return { scenario, expected, impact, verdict, fresh, staleAxes, score, evaluator, ts, evidence: await evidenceOf(host, reading) }
}
