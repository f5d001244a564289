// The ratios to the reference, as bars on a logarithmic scale.
import { rounded } from './report.mjs'

const [LEFT, DECADE, ROW, TOP] = [290, 100, 22, 44]

/** @param {import('./report.mjs').Results} results */
export function chart(results) {
  const bars = Object.keys(results.samples).flatMap((work) => {
    const name = /frame$|GET|304|health/.test(work) ? 'http' : 'crate'
    const ratio = results.ratio(name, work)
    return ratio && work !== 'quiet read' ? [{ label: name === 'http' ? `HTTP: ${work}` : work, ratio }] : []
  })
  const decades = Math.ceil(Math.log10(Math.max(10, ...bars.map((bar) => bar.ratio))))
  const [width, bottom] = [LEFT + decades * DECADE + 70, TOP + bars.length * ROW]
  const x = (/** @type {number} */ ratio) => Math.round(LEFT + Math.max(0, Math.log10(ratio)) * DECADE)
  const grid = Array.from({ length: decades + 1 }, (_, decade) => 10 ** decade).map((ratio) =>
    `<path d="M${x(ratio)} ${TOP - 4}V${bottom}" stroke="#ddd"/><text x="${x(ratio)}" y="${bottom + 16}" text-anchor="middle" fill="#666">${rounded(ratio)}×</text>`)
  const rows = bars.map(({ label, ratio }, index) => {
    const y = TOP + index * ROW
    const name = `<text x="${LEFT - 8}" y="${y + 12}" text-anchor="end">${label}</text>`
    return `${name}<rect x="${LEFT}" y="${y}" width="${x(ratio) - LEFT}" height="15" fill="#2f6f9f"/><text x="${x(ratio) + 5}" y="${y + 12}">${rounded(ratio)}×</text>`
  })
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${bottom + 26}" width="${width}" font-family="sans-serif" font-size="12">`,
    `<rect width="100%" height="100%" fill="#fff"/><text x="12" y="22" font-size="14" font-weight="bold">The reference's cost over boardcache's (log scale)</text>`,
    ...grid, ...rows, '</svg>\n',
  ].join('\n')
}
