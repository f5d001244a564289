function freeze(value: unknown): void {
  const pending = [value]
  while (pending.length > 0) {
    const next = pending.pop()
    if (typeof next !== 'object' || next === null) continue
    for (const member of Object.values(Object.freeze(next))) if (typeof member === 'object') pending.push(member)
  }
}

/** Later boards are made of these objects, so a caller's change to one would make them wrong. */
export function parseFrozen<T>(json: string): T {
  const value = JSON.parse(json)
  freeze(value)
  return value
}

/** Parses a report of the core's, whose keys are in snake_case. */
export function parseCamelCase<T>(json: string): T {
  const renamed = ([key, value]: [string, unknown]) => [key.replace(/_(.)/g, (_, letter) => letter.toUpperCase()), value]
  return JSON.parse(json, (_key, value) => {
    const isRecord = typeof value === 'object' && value !== null && !Array.isArray(value)
    return isRecord ? Object.fromEntries(Object.entries(value).map(renamed)) : value
  })
}
