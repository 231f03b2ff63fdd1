// The page's line to Python: questions, their answers, and what to do when none comes.
// It follows dom.js in one module.

// Milliseconds between two attempts to reach Python at all.
const GREET = 3000
// How long an answer may take before the page says so; a piece of a file has a slow network to cross.
const PATIENCE = {usual: 8000, piece: 30_000}

// The key to this tab's visit on the server. A browser may refuse storage; then a reload starts afresh.
function remembered(key) {
  try {
    if (key) sessionStorage.popvizVisit = key
    return sessionStorage.popvizVisit ?? null
  } catch {
    return null
  }
}

// The visit waits on the server, so loading the page again is all that it takes to go on.
function reloadOnceReachable(dialog) {
  if (dialog.open) return
  dialog.showModal()
  setInterval(async () => {
    const response = await fetch(location.href).catch(() => null)
    if (response && response.status < 500) location.reload()
  }, GREET)
}

// `hear(reply, asked)` gets every answer, and `silent()` is called when one is overdue.
export function openLine(model, {served, dialog, hear, silent}) {
  const waiting = new Map()
  function ask(action, details) {
    const ticket = Math.random()
    return new Promise((resolve) => {
      waiting.set(ticket, {resolve, timer: setTimeout(silent, PATIENCE[action] ?? PATIENCE.usual)})
      model.send_msg({ticket, action, ...details})
    })
  }
  model.on("msg:custom", (reply) => {
    for (const {timer} of waiting.values()) clearTimeout(timer)
    if (reply.visit) remembered(reply.visit)
    hear(reply, waiting.has(reply.ticket))
    waiting.get(reply.ticket)?.resolve()
    waiting.delete(reply.ticket)
  })
  if (served) {
    model.document.on_event("connection_lost", () => reloadOnceReachable(dialog))
    addEventListener("pagehide", () => ask("leave"))
    addEventListener("pageshow", ({persisted}) => persisted && location.reload())
  }

  // After a reload the kernel may not be connected yet, and an early message is lost.
  function greet() {
    let greeting
    model.on("remove", () => clearInterval(greeting))
    return new Promise((resolve) => {
      const hello = () => ask("hello", {visit: served ? remembered() : null}).then(resolve)
      greeting = setInterval(hello, GREET)
      hello()
    }).then(() => clearInterval(greeting))
  }
  return {ask, greet}
}
