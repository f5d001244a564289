import { callback, json } from './arguments.js'
import { describe } from './errors.js'
import type * as native from './native.js'
import { type Listener, listen, newId } from './port.js'
import type { LogRecord } from './types/generated.js'
import type { CacheOptions } from './types/host.js'

type Name = 'log' | 'provider' | 'summariser'

/** Listens through a weak reference: a callback often refers to its own cache, which could then never be collected. */
function listenWeakly(id: number, name: Name, target: WeakRef<Callbacks>): () => void {
  const listener: Listener<never> = (_error, value) => void target.deref()?.[name](value)
  return listen(id, listener)
}

/** Runs the host's callbacks on the event loop. Nothing that they throw gets further than this. */
export class Callbacks {
  /** Where the addon sends each callback's messages. */
  readonly ids: Record<string, number> = {}
  /** Each ends the listening for one callback. */
  readonly stops: (() => void)[] = []
  /** A read that the provider waits for would itself wait for the provider. */
  isInProvider = false
  readonly #given: Pick<CacheOptions, Name>

  constructor(given: Pick<CacheOptions, Name>) {
    this.#given = given
    const names = (['log', 'provider', 'summariser'] as const).filter((name) => given[name] != null)
    for (const name of names) callback(name, given[name])
    for (const name of names) this.ids[name] = newId()
  }

  start(): void {
    for (const [name, id] of Object.entries(this.ids)) this.stops.push(listenWeakly(id, name as Name, new WeakRef(this)))
  }

  async log(record: LogRecord): Promise<void> {
    try {
      await this.#given.log?.(record)
    } catch (error) {
      process.emitWarning(`the log callback threw: ${describe(error)}`, 'BoardCacheWarning')
    }
  }

  provider(request: native.Request): Promise<void> {
    this.isInProvider = true
    const answered = respond(request, this.#given.provider!)
    this.isInProvider = false
    return answered
  }

  summariser(request: native.Request): Promise<void> {
    return respond(request, this.#given.summariser!)
  }
}

async function respond(request: native.Request, responder: (question: never) => unknown): Promise<void> {
  if (request.isCancelled()) return
  try {
    const question = Object.defineProperty(JSON.parse(request.json()), 'cancelled', { get: () => request.isCancelled() })
    request.answer(json('the answer', (await responder(question as never)) ?? {}))
  } catch (error) {
    request.fail(describe(error))
  }
}
