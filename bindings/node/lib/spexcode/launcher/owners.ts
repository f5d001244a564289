/** `spex spec owner` and `spex internal spec-governors`, which an agent's hooks run as it reads and edits files. */
import type { PathOwners } from '../../types/generated.js'
import { printable } from '../printable.js'
import type { Answer } from './answer.js'
import { ask } from './ask.js'

type Owner = PathOwners['governors'][number]

/** To us a final `:12` is a line, and to SpexCode it is a part of the name. */
function isPlainPath(word: string | undefined): word is string {
  return !!word && !word.startsWith('-') && !/:\d+$/.test(word)
}

/** Only the answer for a file that is referenced and not governed names scenarios, and they take as long again to read. */
function ownersOf(path: string, mayNameScenarios: boolean): Promise<PathOwners & { maxOwners: number }> {
  return ask(async (cache, signal) => {
    const { maxOwners, paths: [found] } = await cache.owners([path], { scenarios: false, signal })
    const needsScenarios = mayNameScenarios && found.governors.length === 0 && found.references.length > 0
    return { ...(needsScenarios ? (await cache.owners([path], { signal })).paths[0] : found), maxOwners }
  })
}

export async function specGovernors([path, ...more]: string[]): Promise<Answer | null> {
  if (!isPlainPath(path) || more.length > 0) return null
  const { governors } = await ownersOf(path, false)
  return { status: 0, stdout: governors.map(({ node, spec }) => `${printable(node)}\t${printable(spec)}`) }
}

const governorNames = (owners: Owner[]): string => owners.map(({ node, selectors }) => `'${node}'${selectors.length > 0 ? ' (scoped)' : ''}`).join(', ')
const referenceNames = (owners: Owner[]): string => owners.map(({ node }) => `'${node}'`).join(', ')

/** What an agent should act on, if anything. */
function fault(shown: string, { governors, references, maxOwners }: PathOwners & { maxOwners: number }): string | null {
  if (governors.length + references.length === 0) {
    return `${shown} — no spec claims this yet (uncovered). If your change matters, list the file under \`code\` or \`related\` in a spec.`
  }
  const whole = governors.filter(({ selectors }) => selectors.length === 0).length
  if (whole <= maxOwners) return null
  const remedy = 'Split the file so that each spec has its own, merge the specs, or keep one governor and list the file under `related` in the others.'
  return `${shown} is governed whole-file by ${whole} specs (all claims: ${governorNames(governors)}) — the limit is ${maxOwners}. ${remedy}`
}

function governed(shown: string, governors: Owner[]): string {
  const about = governors.length === 1 ? `— ${governors[0].desc}` : '(shared, fine).'
  return `${shown} is governed by ${governorNames(governors)} ${about} Follow the spec, and if your change alters what it intends, update it in the same commit.`
}

function onlyReferenced(shown: string, { references, scenarios }: PathOwners): string {
  const names = scenarios.filter(({ inherited }) => !inherited).map(({ node, scenario }) => `'${node}' scenario '${scenario}'`)
  const effect = names.length > 0 ? `A change to it makes the readings of ${names.join(', ')} stale, but no spec drifts` : 'Nothing tracks its drift'
  const opening = `${shown} — not governed (no code: claim), but referenced by ${referenceNames(references)} (related: coverage only).`
  return `${opening} ${effect}. If your change matters, give the file a spec that governs it.`
}

export async function specOwner(words: string[]): Promise<Answer | null> {
  const [word, ...more] = words.filter((given) => given !== '--actionable')
  // SpexCode lets a path be written as a mention.
  const path = word?.replace(/^\[\[(.*)\]\]$|^@/, '$1')
  if (!isPlainPath(path) || more.length > 0) return null
  const onlyFaults = words.includes('--actionable')
  const owners = await ownersOf(path, !onlyFaults)
  const { governors, references } = owners
  const shown = path.startsWith(`${process.cwd()}/`) ? path.slice(process.cwd().length + 1) : path
  const found = fault(shown, owners)
  if (!found && onlyFaults) return { status: 0 }
  const lines = [found ?? (governors.length > 0 ? governed(shown, governors) : onlyReferenced(shown, owners))]
  if (governors.length > 0 && references.length > 0) lines.push(`  also referenced by ${referenceNames(references)} (related: coverage only)`)
  return { status: 0, stdout: lines.map(printable) }
}
