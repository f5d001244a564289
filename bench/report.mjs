// The samples, and their tables in Markdown.

/** Milliseconds, or megabytes for memory. @typedef {{value: number, counts?: Record<string, number>}} Sample */

const COUNTS = ['files_checked', 'files_read', 'objects_read', 'parses', 'derivations', 'units_serialised']

/** @param {number[]} values @param {number} share */
const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1]

/** @param {number} value */
export const rounded = (value) => Number(value.toPrecision(value < 100 ? 2 : 3)).toLocaleString('en', { maximumFractionDigits: 6 })

/** @param {string} name */
export const isServer = (name) => /http$|^adapter$|^guarded$/.test(name)

export class Results {
  /** By work, then by interface. @type {Record<string, Record<string, Sample[]>>} */
  samples = {}

  /** @param {string} name @param {string} work @param {Sample} sample */
  add(name, work, { value, counts }) {
    ;((this.samples[work] ??= {})[name] ??= []).push({ value, counts })
  }

  /** @param {string} name @param {string} work @param {number} share */
  figure(name, work, share = 0.5) {
    return this.samples[work]?.[name] && percentile(this.samples[work][name].map((sample) => sample.value), share)
  }

  /** The reference's median over ours. Frames and requests are compared with those of its server. @param {string} name @param {string} work */
  ratio(name, work) {
    // A command is a new process after each change, so it is compared with a restart.
    const theirWork = name === 'command' && !work.startsWith('first') && this.samples[work].reference ? 'restart' : work
    const [ours, theirs] = [this.figure(name, work), this.figure(isServer(name) || work.endsWith('frame') ? 'reference http' : 'reference', theirWork)]
    // The reference derives all rows in every build, so asking for them takes it no further time.
    return ours && theirs && !name.startsWith('reference') && !/rows after|node's rows/.test(work) ? theirs / ours : undefined
  }
}

/** @param {string[]} head @param {string[][]} rows */
export const table = (head, rows) => [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')

/** @param {Results} results */
export function report(results) {
  const works = Object.keys(results.samples)
  const names = [...new Set(Object.values(results.samples).flatMap(Object.keys))]
  const cell = (/** @type {string} */ name, /** @type {string} */ work) => {
    const [median, ratio] = [results.figure(name, work), results.ratio(name, work)]
    return median === undefined ? '' : `${rounded(median)} (${rounded(results.figure(name, work, 0.95))})${ratio ? ` **${rounded(ratio)}×**` : ''}`
  }
  const counted = works.filter((work) => results.samples[work].crate?.[0].counts && !work.endsWith('frame'))
  const count = (/** @type {string} */ work, /** @type {string} */ key) => String(percentile(results.samples[work].crate.map((sample) => sample.counts?.[key] ?? 0), 0.5))
  return [
    'Median (95th percentile) in ms, and in MB above the idle host for memory. Bold is the ratio to the reference.',
    table(['work', ...names], works.map((work) => [work, ...names.map((name) => cell(name, work))])),
    ...(counted.length ? ['Median counts, through the crate.', table(['work', ...COUNTS], counted.map((work) => [work, ...COUNTS.map((key) => count(work, key))]))] : []),
  ].join('\n\n')
}
