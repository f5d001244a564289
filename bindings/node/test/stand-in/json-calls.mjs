// Counts the JSON that the process parses and writes.
const counts = {}

/** From now on, counts the texts that hold `marker`. */
export function countJson(marker) {
  const { parse, stringify } = JSON
  Object.assign(counts, { parsed: 0, written: 0 })
  JSON.parse = (text, ...rest) => {
    if (String(text).includes(marker)) counts.parsed++
    return parse(text, ...rest)
  }
  JSON.stringify = (...args) => {
    const text = stringify(...args)
    if (text?.includes(marker)) counts.written++
    return text
  }
}

export const jsonCounts = () => counts
