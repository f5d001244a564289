// Samples a server's `/health` from a thread of its own, so that the benchmark's other requests do not count against it.
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { Worker, isMainThread, parentPort, workerData } from 'node:worker_threads'

import { Client } from './client.mjs'

/** The slowest answer, in ms, while `work` runs. @param {number} port @param {() => Promise<void>} work */
export async function worstHealthDuring(port, work) {
  const worker = new Worker(new URL(import.meta.url), { workerData: port })
  try {
    await once(worker, 'message')
    await work()
    worker.postMessage('stop', [])
    return { value: (await once(worker, 'message'))[0] }
  } finally {
    await worker.terminate()
  }
}

if (!isMainThread && parentPort) {
  const client = new Client(workerData)
  const sampling = { isOn: true, worst: 0 }
  parentPort.once('message', () => (sampling.isOn = false))
  await client.get('/health')
  parentPort.postMessage('ready', [])
  do {
    sampling.worst = Math.max(sampling.worst, (await client.get('/health')).value)
    await sleep(5)
  } while (sampling.isOn)
  parentPort.postMessage(sampling.worst, [])
}
