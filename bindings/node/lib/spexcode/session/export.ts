/** The data of the page that exports a session's evals: its changed files and affected scenarios, by node. SpexCode renders it. */
import { posix } from 'node:path'

import type { SessionEvals, SessionNode } from '../../types/generated.js'
import type { SessionHost } from '../host.js'
import { type ExportedFile, exportedFiles } from './export-files.js'
import { exportedReading } from './export-readings.js'
import { type SessionReview, sessionRecord } from './review.js'

/** A node as the session's worktree has it. */
export interface NodeOutline extends Pick<SessionNode, 'id' | 'title' | 'hue' | 'desc' | 'hasEvalFile'> {
  folder: string
  code: string[]
}

/** A file belongs to the nearest node above it, or else to one that governs it: the session's own, if that does. */
function nodeFinder(host: SessionHost, nodes: NodeOutline[], ownId: string | null): (path: string) => NodeOutline | undefined {
  const byFolder = new Map(nodes.map((node) => [node.folder, node]))
  const ownFirst = [...nodes.filter(({ id }) => id === ownId), ...nodes]
  const above = (path: string): NodeOutline | undefined => byFolder.get(path) ?? (path.includes('/') ? above(posix.dirname(path)) : undefined)
  return (path) => above(path) ?? ownFirst.find(({ code }) => code.some((claim) => host.relationClaimsPath(claim, path)))
}

function sum<T>(items: T[], count: (item: T) => number): number {
  return items.reduce((total, item) => total + count(item), 0)
}

/** `affected` is the node in the session's model. A node that only has changed files is not in that. */
async function exportedNode(host: SessionHost, node: NodeOutline, affected: SessionNode | undefined, files: ExportedFile[]) {
  const scenarios = affected?.scenarios ?? []
  const newest = new Map(affected?.evals.toReversed().map((reading) => [reading.scenario, reading]))
  const readings = []
  for (const { name, impact } of scenarios) {
    const reading = newest.get(name)
    if (reading) readings.push(await exportedReading(host, reading, impact))
  }
  const { id, title, hue, desc, hasEvalFile } = node
  return {
    id,
    title,
    hue,
    desc,
    files,
    additions: sum(files, (file) => file.additions),
    deletions: sum(files, (file) => file.deletions),
    hasEvalFile,
    uncoveredFrontend: affected?.uncoveredFrontend ?? false,
    affectedScenarios: scenarios.length,
    score: host.nodeScore(hasEvalFile, readings, scenarios.length),
    readings,
    unmeasured: scenarios.filter(({ name }) => !newest.has(name)).map(({ name, expected, impact }) => ({ scenario: name, expected, impact })),
  }
}

/** The words are those of `spex session review`. */
function gatesOf({ gates: { lint, conflictsWithMain }, ahead, dirtyNonRuntime: dirty }: SessionReview) {
  return [
    { label: 'lint', ok: lint.errorCount === 0, detail: `${lint.errorCount} error(s), ${lint.warningCount} warning(s)` },
    { label: 'merge', ok: !conflictsWithMain, detail: conflictsWithMain ? 'conflicts with main' : 'no conflict' },
    { label: 'ahead', ok: ahead > 0, detail: `${ahead} commit(s) ahead of main` },
    { label: 'committed', ok: dirty === 0, detail: dirty === 0 ? 'nothing uncommitted' : `${dirty} uncommitted file(s)` },
  ]
}

/** Those with changed files come first, in the order of the files, and then the other affected ones, by id. */
function groupByNode(host: SessionHost, model: SessionEvals['model'], outline: NodeOutline[], files: ExportedFile[]) {
  const nodeOf = nodeFinder(host, outline, model.node)
  const groups = new Map<NodeOutline | undefined, ExportedFile[]>()
  for (const file of files) {
    const node = nodeOf(file.path)
    if (!groups.has(node)) groups.set(node, [])
    groups.get(node)!.push(file)
  }
  const byId = new Map(outline.map((node) => [node.id, node]))
  for (const affected of model.nodes.toSorted((a, b) => (a.id < b.id ? -1 : 1))) {
    // The model is read from the disk, so it can have a node that git ignores.
    const node = byId.get(affected.id) ?? { ...affected, folder: '', code: [] }
    if (!groups.has(node)) groups.set(node, [])
  }
  return groups
}

export async function sessionExport(host: SessionHost, review: SessionReview, evals: SessionEvals, outline: NodeOutline[]): Promise<object> {
  const { model, summary, impactRevision } = evals
  const groups = groupByNode(host, model, outline, await exportedFiles(sessionRecord(host, review.id).worktreePath, model.impact, review.diff))
  const affected = new Map(model.nodes.map((node) => [node.id, node]))
  const nodes = []
  for (const [node, files] of groups) if (node) nodes.push(await exportedNode(host, node, affected.get(node.id), files))
  nodes.sort((a, b) => b.affectedScenarios - a.affectedScenarios || b.additions + b.deletions - a.additions - a.deletions)
  const { id, node, branch, ahead, dirtyNonRuntime } = review
  return {
    id,
    node,
    branch,
    title: model.title,
    generatedAt: new Date().toISOString(),
    ahead,
    dirtyNonRuntime,
    gates: gatesOf(review),
    score: { passed: summary.pass, total: summary.total, fresh: sum(nodes, ({ readings }) => readings.filter(({ fresh }) => fresh).length) },
    impact: { ...model.impact, revision: impactRevision },
    nodes,
    otherFiles: groups.get(undefined) ?? [],
  }
}
