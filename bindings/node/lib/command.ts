#!/usr/bin/env node
// The `boardcache` command. Hooks start it on every commit, so it loads the addon and none of the library around it.
// It must not touch `process.stdout`: Node would make a pipe non-blocking, and the addon's writes would then fail.
import { addon } from './native.js'

process.exitCode = addon.runCommand(process.argv.slice(2))
