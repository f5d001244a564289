/** For `NODE_OPTIONS="--import boardcache/spexcode/register"`. */
import { register } from 'node:module'

register('./hooks.mjs', import.meta.url)

// Every Node program that the backend starts inherits NODE_OPTIONS, agents and git hooks too. Node resolves a package
// name from the working folder, so one that starts in a worktree would fail to find us, and die.
if (process.env.NODE_OPTIONS) {
  process.env.NODE_OPTIONS = process.env.NODE_OPTIONS.replace(/(?<=--import[= ]+"?)boardcache\/spexcode\/register\b/g, () => import.meta.url)
}
