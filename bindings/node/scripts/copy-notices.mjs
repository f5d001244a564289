// Puts the repository's licence and third-party notices where `npm pack` finds them.
import { copyFileSync, existsSync } from 'node:fs'

for (const name of ['LICENSE', 'NOTICES.md']) {
  const source = new URL(`../../../${name}`, import.meta.url)
  if (existsSync(source)) copyFileSync(source, new URL(`../${name}`, import.meta.url))
}
