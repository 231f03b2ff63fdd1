// Keeps a store equal to the state in Python, through whichever outputs are open.

const inNotebook = Boolean(globalThis.document?.querySelector(".jp-Notebook, .cell"))
const AGAIN = inNotebook ? "If the kernel was restarted, run all cells again." : "If this lasts, reload the page."
export const WAITING = `${inNotebook ? "Python" : "The server"} has not answered; it may be busy. ${AGAIN}`
const NOTICES = {
  silent: `${WAITING} Until it answers, changes are not kept; Export still works.`,
  replaced: "This view's explorer has been made anew, and it is not linked to the new one. Run this cell again.",
  unkept: "Your choices could not be written beside the notebook, and will not outlast the kernel. Export the groups.",
  unstored: "This browser keeps nothing for this page, so names will not outlast a reload. Export the groups.",
}
// Milliseconds to wait for an answer, and for the end of an analysis that Python has begun.
const PATIENCE = 5000, LONG = 30_000

export class Link {
  /** @param {Store} store */
  constructor(store) {
    this.store = store
    this.senders = []
    this.browser = Math.random().toString(36).slice(2)
    this.edits = 0
    this.lastEdit = {}
    this.revision = 0
    // What every output should say about the link, and the functions that make them say it.
    this.notice = ""
    this.watchers = new Set()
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
    this.expect()
    this.senders.at(-1)?.({token: this.store.token, ...message})
  }

  // Nothing tells a page that its kernel has gone, except that no answer comes.
  expect(patience = PATIENCE) {
    this.timer ??= setTimeout(() => {
      this.heard("silent")
      this.report?.(WAITING)
    }, patience)
  }

  heard(notice = null) {
    clearTimeout(this.timer)
    this.timer = null
    if (this.notice === (this.notice = NOTICES[notice] ?? "")) return
    for (const watcher of this.watchers) watcher()
  }

  get silent() { return this.notice === NOTICES.silent }

  // `report` is told of any problem that Python meets.
  request(message, report) {
    this.report = report
    if (this.senders.length) return this.ask(message)
    this.early = message
    report(WAITING)
  }

  // A setting edited here since Python spoke keeps its newer value, so a slider never jumps back.
  hear({token, revision, heard, settings, problem, working}) {
    if (working) return this.expect(LONG)
    if (problem) return this.report?.(problem)
    if (token !== this.store.token || revision <= this.revision) return
    this.revision = revision
    const known = (name) => (this.lastEdit[name] ?? 0) <= (heard[this.browser] ?? 0)
    this.store.apply(Object.fromEntries(Object.entries(settings).filter(([name]) => known(name))))
  }
}
