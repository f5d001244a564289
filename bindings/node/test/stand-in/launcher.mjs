#!/usr/bin/env node
// It is installed as spec-cli/bin/spex.mjs. As with SpexCode's, the status is 0 if a signal ends the command.
import { spawnSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'

const command = fileURLToPath(new URL('../dist/cli.js', import.meta.url))
process.exit(spawnSync(process.execPath, [command, ...process.argv.slice(2)], { stdio: 'inherit' }).status ?? 0)
