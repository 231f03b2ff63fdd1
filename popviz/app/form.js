
// The browser's half of upload.py. It follows dom.js, reading.js and line.js in one module.

// Milliseconds between two questions about work in progress.
const POLL = 150
const SILENT = {
  served: "popviz is not answering yet. The page will go on when it does.",
  notebook: "Python is not answering. If another cell is running, wait for it. If the kernel was restarted, " +
    "choose Run > Run All Cells, and then your files again.",
}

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
  const {html, css, fields, demos, served, limit, piece} = model.setup
  const page = h("div", {className: "popviz upload", innerHTML: html})
  const absent = h("p", {className: "popviz"}, "Opening…")
  el.replaceChildren(h("style", {}, css), absent)
  const one = (selector) => page.querySelector(selector)
  const all = (selector) => [...page.querySelectorAll(selector)]

  // `sending` describes an upload under way; Python describes all other work.
  let [status, sending, shownFilters, shownProblem] = [null, null, null, null]
  let [queue, queued, stops] = [Promise.resolve(), 0, 0]

  function notify(text) {
    Object.assign(one(".notice"), {hidden: !text, textContent: text})
    if (text) one(".notice").scrollIntoView({block: "nearest"})
  }

  const {ask, greet} = openLine(model, {
    served,
    dialog: one("dialog"),
    hear(reply, asked) {
      if (!reply.status) return
      status = reply.status
      draw()
      if (reply.note || Object.values(SILENT).includes(one(".notice").textContent)) notify(reply.note ?? "")
      if (reply.file && asked) download(reply.file)
    },
    silent() {
      notify((absent.textContent = SILENT[served ? "served" : "notebook"]))
      one(".busy").hidden = true
    },
  })

  // Does one thing at a time, and follows the work that it starts to its end. Stop drops what is queued.
  function work(start) {
    const stopsBefore = stops
    if (!queued) notify("")
    page.ariaBusy = ++queued > 0
    queue = queue.then(async () => {
      if (stops === stopsBefore) await start()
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
    await ask("begin", {slot, sizes: files.map(({name, size}) => [name, size])})
    sending = {label: "Uploading", share: 0}
    try {
      for (const file of files) {
        for (let offset = 0; offset < file.size && sending && status.receiving; offset += piece) {
          const part = file.slice(offset, offset + piece)
          sending.share += part.size / total
          await ask("piece", {slot, name: file.name, offset, piece: await asBase64(part)})
        }
      }
    } catch {
      // The browser could not read the file; Python will say that it is incomplete.
    }
    const complete = sending && status.receiving
    sending = null
    await ask(complete ? "finish" : "status", {slot})
  }

  function drawProblem({problem, remedies, answers, loaded, unread, current}) {
    one(".problem").hidden = !problem
    if (shownProblem === (shownProblem = JSON.stringify([problem, remedies, answers, loaded, unread]))) return
    one("[role=alert]").textContent = problem
    const offers = remedies.map(({label, answers: more}) => [label, {...answers, ...more}])
    if (!current && Object.keys(answers).length) offers.push(["automatic settings", {}])
    one(".remedies").hidden = !offers.length
    one(".remedies").replaceChildren("Read it with", ...offers.map(([label, answers]) =>
      h("button", {onclick: () => run("override", {answers})}, label)))
    one("[data-kept]").hidden = !loaded || !unread
    one("[data-kept] span").textContent = `Still loaded: ${loaded}`
    if (problem) one(".problem").scrollIntoView({block: "nearest"})
  }

  function drawFilters({filters: chosen, filtered, kind, removed, busy}) {
    one(".filters").hidden = kind === "distances"
    one("[data-snps]").hidden = kind !== "snp"
    one("[data-pending]").hidden = filtered || Boolean(busy)
    for (const list of all(".removed")) {
      list.hidden = !removed.length
      list.replaceChildren(...removed.map(({topic, value}) => h("p", {title: value}, `${topic}: ${value}`)))
    }
    // An answer must not undo what has been typed since the question.
    if (shownFilters === (shownFilters = JSON.stringify(chosen)) || one(".filters").matches(":focus-within")) return
    for (const input of all(".filters input")) {
      if (input.type === "checkbox") input.checked = input.name in chosen
      else input.value = chosen[input.name] ?? ""
    }
  }

  // Python always knows what the form says, so no step can overlook a filter that was not applied.
  function chooseFilters() {
    const filters = Object.fromEntries([...new FormData(one(".filters"))].filter(([, text]) => text))
    if (status.step === "quality" && one(".filters").checkValidity()) run("choose", {filters})
  }

  const drawReading = readingCard(one(".reading"), fields, (answers) => run("override", {answers}))

  function draw() {
    const {step, loaded, current, unread, analysed, outdated} = status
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
    one("section[data-in=groups]").hidden ||= !outdated && !unread
    one("section .outdated span").textContent = `These groups are of ${analysed}, from before your last change.`
    one("section .outdated button").hidden = !outdated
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

  // Returns what to call with files that are dropped.
  function offer(slot, button, picker) {
    const take = ([...files]) => files.length && work(() => send(slot, picker.multiple ? files : [files[0]]))
    button.onclick = () => picker.click()
    picker.onchange = () => {
      take(picker.files)
      picker.value = ""
    }
    return take
  }

  offer("new", one("[data-place]"), one("[data-place] + input"))
  for (const box of all("[data-slot]")) {
    const [{slot}, form] = [box.dataset, box.querySelector("form")]
    const take = offer(slot, box.querySelector("[data-choose]"), box.querySelector("[type=file]"))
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
    if (served) form.remove()
  }
  one("[data-limit]").textContent = `Drop files on a box, or choose them; up to ${count(limit / 1e6)} MB.`
  one(".demos").append(...demos.map(([name, title]) => h("button", {onclick: () => run("demo", {name})}, title)))
  one("[data-remove]").onclick = () => run("remove")
  one("[data-revert]").onclick = () => run("revert")
  for (const button of all("[data-step], [data-next]")) {
    const {step, next} = button.dataset
    const analyse = () => next === "groups" || (step === "groups" && !(status.analysed && status.filtered))
    button.onclick = () => {
      if (status.step === "quality" && !one(".filters").reportValidity()) return
      chooseFilters()
      work(() => (analyse() ? ask("analyse") : ask("open", {step: step ?? next})))
    }
  }
  for (const button of all("[data-download]")) button.onclick = () => run("download", {name: button.dataset.download})
  one(".filters").onchange = chooseFilters
  one(".filters").onsubmit = (event) => {
    event.preventDefault()
    chooseFilters()
    run("open", {step: "quality"})
  }
  one("[data-stop]").onclick = () => {
    sending = null
    stops++
    ask("stop")
  }
  // The second click of a double click would land on whatever the first has put under the pointer.
  page.addEventListener("click", (event) => {
    if (event.detail < 2 || !event.target.closest("button:not([data-stop])")) return
    event.preventDefault()
    event.stopPropagation()
  }, {capture: true})
  // JupyterLab keeps Enter from submitting a form.
  page.onkeydown = (event) => {
    if (event.key !== "Enter" || !event.target.matches("form input")) return
    event.preventDefault()
    event.stopPropagation()
    event.target.form.requestSubmit()
  }
  work(greet)
}
