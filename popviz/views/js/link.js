// Keeps a store equal to the state in Python, through whichever outputs are open.

export const WAITING = "Waiting for Python. If the kernel has been restarted, run this cell again."

export class Link {
  /** @param {Store} store */
  constructor(store) {
    this.store = store
    this.senders = []
    this.browser = Math.random().toString(36).slice(2)
    this.edits = 0
    this.lastEdit = {}
    this.revision = 0
  }

  // An output that Python has answered can carry edits and requests, first any made in the meantime.
  join(send) {
    this.senders.push(send)
    if (this.senders.length > 1) return
    const edited = Object.keys(this.lastEdit).map((name) => [name, this.store.state[name]])
    if (edited.length) this.tell(Object.fromEntries(edited))
    if (this.early) this.ask(this.early)
    this.early = null
  }

  leave(send) {
    this.senders = this.senders.filter((other) => other !== send)
  }

  tell(settings) {
    const edit = ++this.edits
    for (const name in settings) this.lastEdit[name] = edit
    this.ask({browser: this.browser, edit, settings})
  }

  // Edits and requests that depend on them take the same route, and so arrive in order.
  ask(message) {
    this.senders.at(-1)?.({token: this.store.token, ...message})
  }

  // `report` is told of any problem that Python meets.
  request(message, report) {
    this.report = report
    if (this.senders.length) return this.ask(message)
    this.early = message
    report(WAITING)
  }

  // A setting edited here since Python spoke keeps its newer value, so a slider never jumps back.
  hear({token, revision, heard, settings, problem}) {
    if (problem) return this.report?.(problem)
    if (token !== this.store.token || revision <= this.revision) return
    this.revision = revision
    const known = (name) => (this.lastEdit[name] ?? 0) <= (heard[this.browser] ?? 0)
    this.store.apply(Object.fromEntries(Object.entries(settings).filter(([name]) => known(name))))
  }
}
