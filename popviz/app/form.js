
// The browser's half of upload.py. It follows dom.js and reading.js in one module.

// Milliseconds between two questions about work in progress.
const POLL = 150
// And between two attempts to reach Python at all.
const GREET = 3000

const asBase64 = (blob) => new Promise((resolve, reject) => {
  const reader = new FileReader()
  reader.onload = () => resolve(String(reader.result).split(",").at(-1))
  reader.onerror = () => reject(reader.error)
  reader.readAsDataURL(blob)
})

function download({name, bytes}) {
  const href = URL.createObjectURL(new Blob([Uint8Array.from(atob(bytes), (char) => char.charCodeAt(0))]))
  h("a", {href, download: name}).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}

export function render({model, el}) {
  const {html, css, fields, demos, paths, limit, piece} = model.setup
  const page = h("div", {className: "popviz upload", innerHTML: html})
  const absent = h("p", {className: "popviz"}, "Waiting for Python. If this stays, run the cell again.")
  el.replaceChildren(h("style", {}, css), absent)
  const one = (selector) => page.querySelector(selector)
  const all = (selector) => [...page.querySelectorAll(selector)]

  const waiting = new Map()
  // `sending` describes an upload under way; Python describes all other work.
  let [status, sending, shownFilters] = [null, null, null]
  let [queue, queued] = [Promise.resolve(), 0]

  function ask(action, details) {
    const ticket = Math.random()
    model.send_msg({ticket, action, ...details})
    return new Promise((resolve) => waiting.set(ticket, resolve))
  }

  model.on("msg:custom", (reply) => {
    status = reply.status
    draw()
    if (reply.file && waiting.has(reply.ticket)) download(reply.file)
    waiting.get(reply.ticket)?.()
    waiting.delete(reply.ticket)
  })

  // Does one thing at a time, and follows the work that it starts to its end.
  function work(start) {
    page.ariaBusy = ++queued > 0
    queue = queue.then(async () => {
      await start()
      while (status.busy) {
        await new Promise((resolve) => setTimeout(resolve, POLL))
        await ask("status")
      }
    }).catch(reportError).finally(() => (page.ariaBusy = --queued > 0))
  }
  const run = (action, details) => work(() => ask(action, details))

  // Each piece waits for the answer to the last, so no message is large and none pile up.
  async function send(slot, files) {
    const total = files.reduce((sum, file) => sum + file.size, 0)
    await ask("begin", {sizes: files.map(({name, size}) => [name, size])})
    sending = {label: "Uploading", share: 0}
    try {
      for (const file of files) {
        for (let offset = 0; offset < file.size && sending && !status.problem; offset += piece) {
          const part = file.slice(offset, offset + piece)
          sending.share += part.size / total
          await ask("piece", {name: file.name, offset, piece: await asBase64(part)})
        }
      }
    } catch {
      // The browser could not read the file; Python will say that it is incomplete.
    }
    const complete = sending && !status.problem
    sending = null
    await ask(complete ? "finish" : "status", {slot})
  }

  function drawProblem({problem, remedies, answers, loaded, current}) {
    one(".problem").hidden = !problem
    if (one("[role=alert]").textContent === problem) return
    one("[role=alert]").textContent = problem
    one(".remedies").hidden = !remedies.length
    one(".remedies").replaceChildren("Read it with", ...remedies.map(({label, answers: more}) =>
      h("button", {onclick: () => run("override", {answers: {...answers, ...more}})}, label)))
    one("[data-kept]").hidden = !loaded || current
    one("[data-kept]").textContent = `Still loaded: ${loaded}`
  }

  function drawFilters({filters: applied, kind, removed}) {
    one(".filters").hidden = kind === "distances"
    one("[data-snps]").hidden = one("[name=r2]").disabled = kind !== "snp"
    one(".removed").hidden = !removed.length
    one(".removed").replaceChildren(...removed.map(({topic, value}) => h("p", {title: value}, `${topic}: ${value}`)))
    if (shownFilters === (shownFilters = JSON.stringify([applied, status.readings]))) return
    for (const input of all(".filters input")) {
      if (input.type === "checkbox") input.checked = input.name in applied
      else input.value = applied[input.name] ?? ""
    }
  }

  const filters = () => Object.fromEntries([...new FormData(one(".filters"))].filter(([, text]) => text))
  const drawReading = readingCard(one(".reading"), fields, (answers) => run("override", {answers}))

  function draw() {
    const {step, loaded, current, outdated} = status
    const busy = sending ?? status.busy
    if (absent.parentNode) absent.replaceWith(page)
    // JupyterLab would otherwise take keys pressed on a control for notebook shortcuts.
    for (let {host} = el.getRootNode(); host; host = host.getRootNode().host) host.dataset.lmSuppressShortcuts = ""
    for (const part of all("[data-in]")) part.hidden = part.dataset.in !== step
    for (const button of all("[data-step]")) {
      button.ariaCurrent = button.dataset.step === step ? "step" : null
      button.disabled = !loaded && button.dataset.step !== "files"
    }
    one("[data-next=quality]").disabled = !loaded || !current
    one("section[data-in=groups]").hidden ||= !outdated
    one(".busy").hidden = !busy
    one(".busy span").textContent = busy?.label ?? ""
    if (busy?.share) one("progress").value = busy.share
    else one("progress").removeAttribute("value")
    for (const slot of all("[data-slot]")) slot.querySelector("b").textContent = status[slot.dataset.slot].join(", ")
    one("[data-remove]").hidden = !status.passport.length
    drawProblem(status)
    drawReading(status)
    drawFilters(status)
  }

  for (const box of all("[data-slot]")) {
    const [{slot}, picker, form] = [box.dataset, box.querySelector("[type=file]"), box.querySelector("form")]
    const take = ([...files]) => files.length && work(() => send(slot, picker.multiple ? files : [files[0]]))
    box.querySelector("[data-choose]").onclick = () => picker.click()
    picker.onchange = () => {
      take(picker.files)
      picker.value = ""
    }
    box.ondragover = box.ondragleave = box.ondrop = (event) => {
      event.preventDefault()
      event.stopPropagation()
      box.classList.toggle("over", event.type === "dragover")
      if (event.type === "drop") take(event.dataTransfer.files)
    }
    form.onsubmit = (event) => {
      event.preventDefault()
      run("path", {slot, path: form.querySelector("input").value})
    }
    if (!paths) form.remove()
  }
  one("[data-limit]").textContent = `Drop files on a box, or choose them; up to ${count(limit / 1e6)} MB.`
  one(".demos").append(...demos.map(([name, title]) => h("button", {onclick: () => run("demo", {name})}, title)))
  one("[data-remove]").onclick = () => run("remove")
  for (const button of all("[data-step], [data-next]")) {
    const {step, next} = button.dataset
    const analyse = () => next === "groups" || (step === "groups" && !status.analysed)
    button.onclick = () => {
      if (analyse() && !one(".filters").reportValidity()) return
      work(() => (analyse() ? ask("analyse", {answers: filters()}) : ask("open", {step: step ?? next})))
    }
  }
  for (const button of all("[data-download]")) button.onclick = () => run("download", {name: button.dataset.download})
  one(".filters").onsubmit = (event) => {
    event.preventDefault()
    run("filter", {answers: filters()})
  }
  one("[data-stop]").onclick = () => {
    sending = null
    ask("stop")
  }
  // JupyterLab keeps Enter from submitting a form.
  page.onkeydown = (event) => {
    if (event.key !== "Enter" || !event.target.matches("form input")) return
    event.preventDefault()
    event.stopPropagation()
    event.target.form.requestSubmit()
  }
  model.document?.on_event("connection_lost", () => {
    Object.assign(status, {problem: "The connection to popviz is lost. Reload the page to start again.", remedies: [], busy: null})
    draw()
  })

  // After a reload the kernel may not be connected yet, and an early message is lost.
  let greeting
  model.on("remove", () => clearInterval(greeting))
  work(() => new Promise((resolve) => {
    const greet = () => ask("hello").then(resolve)
    greeting = setInterval(greet, GREET)
    greet()
  }).then(() => clearInterval(greeting)))
}
