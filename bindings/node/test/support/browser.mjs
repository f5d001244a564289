import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'

import { chromium } from 'playwright-core'

function browserPath() {
  const names = ['chromium', 'chromium-browser', 'google-chrome']
  const found = process.env.CHROMIUM ?? process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name))).find(existsSync)
  assert.ok(found, 'this test needs Chromium: put it on PATH, or name it in CHROMIUM')
  return found
}

export async function launchBrowser(t) {
  const browser = await chromium.launch({ executablePath: browserPath() })
  t.after(() => browser.close())
  return browser
}
