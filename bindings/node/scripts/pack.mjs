// Packs the npm packages of a release into the folder OUT.
//   pack.mjs OUT                  the main package, which has no addon
//   pack.mjs OUT PLATFORM ADDON   the package with the addon for one platform, such as linux-x64-gnu
import { execFileSync } from 'node:child_process'
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'

import { compile } from './compile.mjs'

const PLATFORMS = ['linux-x64-gnu', 'linux-arm64-gnu', 'linux-x64-musl']
const source = fileURLToPath(new URL('..', import.meta.url))
const manifest = JSON.parse(readFileSync(join(source, 'package.json'), 'utf8'))

/**
 * @param {string} folder
 * @returns {object} the package's manifest
 */
function fillMainPackage(folder) {
  compile(join(folder, 'dist'))
  copyFileSync(join(source, 'README.md'), join(folder, 'README.md'))
  // The manifest in the repository cannot list these: `npm ci` would look for them before they are published.
  const optionalDependencies = Object.fromEntries(PLATFORMS.map((platform) => [`boardcache-${platform}`, manifest.version]))
  return { ...manifest, scripts: undefined, devDependencies: undefined, optionalDependencies }
}

/**
 * @param {string} folder
 * @param {string} platform
 * @param {string} addon
 * @returns {object} the package's manifest
 */
function fillPlatformPackage(folder, platform, addon) {
  if (!PLATFORMS.includes(platform)) throw new Error(`${platform} is not one of ${PLATFORMS.join(', ')}`)
  const [os, cpu, libc] = platform.split('-')
  const { version, license, engines } = manifest
  const name = `boardcache-${platform}`
  const description = `The compiled part of boardcache for ${platform}`
  copyFileSync(addon, join(folder, 'boardcache.node'))
  writeFileSync(join(folder, 'README.md'), `# ${name}\n\n${description}. Import \`boardcache\`, which loads this package.\n`)
  return { name, version, description, license, engines, main: 'boardcache.node', os: [os], cpu: [cpu], libc: [libc === 'gnu' ? 'glibc' : libc] }
}

const [out, platform, addon] = process.argv.slice(2)
const folder = mkdtempSync(join(tmpdir(), 'boardcache-pack-'))
try {
  const packed = platform ? fillPlatformPackage(folder, platform, addon) : fillMainPackage(folder)
  writeFileSync(join(folder, 'package.json'), `${JSON.stringify(packed, null, 2)}\n`)
  for (const name of ['LICENSE', 'NOTICES.md']) copyFileSync(join(source, '..', '..', name), join(folder, name))
  execFileSync('npm', ['pack', '--loglevel=error', '--pack-destination', resolve(out)], { cwd: folder, stdio: 'inherit' })
} finally {
  rmSync(folder, { recursive: true })
}
