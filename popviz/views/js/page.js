// Puts the drawings from page.py on screen, each as it comes into sight, and runs their scripts.
// A view's script is called once, with the `Context` of types.d.ts.

import {h} from "popviz/dom.js"
import {Figure} from "popviz/figure.js"
import {WAITING} from "popviz/link.js"
import {Store, same} from "popviz/store.js"

// Views that are out of sight wait this many milliseconds, so those in sight are painted first.
const LATER = 200
// After a reload, what is sent before JupyterLab has found the kernel is lost; so hello is repeated,
// with pauses that grow from the first of these to the last, in milliseconds.
const FIRST_PAUSE = 400, LAST_PAUSE = 30_000

/** @param {Store} store */
function savedFor(store, {drawn_for: {method, k}, variants}) {
  const columns = [...new Set(variants?.map((one) => one.drawn_for.color_by))].filter(Boolean)
  if (columns.length) return `This file has it only for the passport's ${columns.join(", ")}`
  const moved = (method && method !== store.state.method) || (k && k !== store.state.k)
  const settings = [method && store.method(method).name, k && `K = ${k}`].filter(Boolean).join(", ")
  return moved ? `This file has it only for ${settings}` : "As it was when the file was saved"
}

export class Page {
  // `send` takes a message to Python, and is absent in a saved file. `load` imports a module.
  constructor(host, content, send, load = (name) => import(name)) {
    this.store = Store.of(content)
    this.send = send
    this.load = load
    this.drawings = {}
    this.parts = new Map()
    this.el = h("div", {className: "popviz"})
    this.el.onkeydown = (event) => {
      if (event.key === "Escape" && !event.target.matches("input")) this.store.select([])
    }
    // JupyterLab would otherwise take keys pressed on a control for notebook shortcuts.
    host.getRootNode().host?.setAttribute("data-lm-suppress-shortcuts", "")
    // A page that replaces another holds its height while it fills, so the notebook stays put.
    this.el.style.minHeight = `${host.querySelector(".popviz")?.offsetHeight ?? 0}px`
    setTimeout(() => (this.el.style.minHeight = ""), 1000)
    host.replaceChildren(h("style", {}, content.css), this.el)
    const [body, notice] = [h("div"), h("p", {className: "notice", ariaLive: "polite"})]
    this.el.append(body, notice)
    this.watcher = () => {
      notice.textContent = this.store.link.notice
      for (const part of this.parts.values()) part.refresh()
    }
    this.store.link.watchers.add(this.watcher)
    if (send) this.greet(FIRST_PAUSE)
    else this.el.classList.add("saved")
    this.add(content)
    new Part(this, "", body)
  }

  // Python answers with its current settings, which may be newer than the ones in the page.
  greet(pause) {
    this.send({hello: true, token: this.store.token})
    if (pause < LAST_PAUSE) this.greeting = setTimeout(() => this.greet(1.4 * pause), pause)
  }

  answered() {
    if (this.connected) return
    this.connected = true
    clearTimeout(this.greeting)
    this.store.link.join(this.send)
    for (const part of this.parts.values()) part.refresh()
  }

  add(content) {
    for (const [path, drawing] of Object.entries(content.drawings)) {
      this.drawings[path] = drawing
      this.parts.get(path)?.arrived()
    }
  }

  remove() {
    clearTimeout(this.greeting)
    for (const part of this.parts.values()) part.remove()
    this.store.link.leave(this.send)
    this.store.link.watchers.delete(this.watcher)
    if (!this.store.listeners.size) globalThis.popvizStores.delete(this.store.token)
  }
}

class Part {
  constructor(page, path, el) {
    /** @type {Page} */
    this.page = page
    this.store = this.page.store
    this.path = path
    this.el = el
    this.drawing = null
    this.updates = []
    this.figures = {}
    page.parts.get(path)?.remove()
    page.parts.set(path, this)
    this.listener = (changed) => this.changed(changed)
    this.store.listeners.add(this.listener)
    this.sight = new IntersectionObserver((entries) => {
      this.visible = entries.at(-1).isIntersecting
      this.refresh()
    })
    this.sight.observe(el)
    this.refresh()
  }

  changed(changed) {
    for (const update of this.updates) update.due ||= update.names.some((name) => name in changed)
    clearTimeout(this.timer)
    if (this.visible) this.refresh()
    else this.timer = setTimeout(() => this.refresh(), LATER)
  }

  arrived() {
    this.asked = false
    this.refresh()
  }

  // The next change of settings tries again.
  failed(why) {
    this.asked = false
    this.el.dataset.why = why
  }

  refresh() {
    if (this.mounting || this.removed || !this.el.isConnected || this.el.closest("[hidden]")) return
    const fits = (one) => Object.entries(one.drawn_for).every(([name, value]) => same(this.store.state[name], value))
    const sent = this.page.drawings[this.path]
    const drawing = sent?.variants?.find(fits) ?? sent
    if (drawing && drawing !== this.drawing) return void this.mount(drawing)
    const stale = !drawing || !fits(drawing)
    this.el.classList.toggle("stale", stale)
    if (stale && !this.page.send) this.el.dataset.why = savedFor(this.store, sent)
    else if (stale) this.el.dataset.why = this.page.connected && !this.store.link.silent ? "Drawing…" : WAITING
    if (stale && this.page.connected && !this.asked) {
      this.asked = true
      this.store.link.expect()
      this.page.send({token: this.store.token, draw: this.path})
    }
    // A drawing made for other settings must not take this cut's names.
    for (const update of stale ? [] : this.updates.filter((update) => update.due)) {
      update.due = false
      update.run()
    }
  }

  async mount(drawing) {
    const {el, page, store} = this
    this.clear()
    Object.assign(this, {drawing, mounting: true})
    el.dataset.view = drawing.kind
    el.innerHTML = drawing.html
    const instead = el.firstElementChild?.hasAttribute("data-instead")
    if (drawing.title) {
      const hint = instead ? "" : drawing.hint
      el.classList.add("card")
      el.prepend(h("header", {}, h("h3", {}, drawing.title),
        h("span", {className: "hint", title: hint}, hint),
        h("div", {className: "tools", innerHTML: drawing.tools})))
    }
    const hosts = [...el.querySelectorAll("[data-figure]")]
    for (const slot of el.querySelectorAll("[data-part]")) {
      new Part(page, `${this.path}/${slot.dataset.part}`, slot)
    }
    const reframed = () => {
      for (const update of this.updates) update.due = true
      this.refresh()
    }
    const embed = async (host) =>
      [host.dataset.figure, await Figure.embed(host, drawing.figures[host.dataset.figure], reframed)]
    const script = drawing.script && !instead ? await page.load(`popviz/${drawing.script}`) : null
    const embedded = await Promise.allSettled(hosts.map(embed))
    this.figures = Object.fromEntries(embedded.filter((one) => one.status === "fulfilled").map((one) => one.value))
    // Bokeh refuses an element that left the page meanwhile; should it return, it is mounted anew.
    if (this.removed || !el.isConnected) {
      Object.assign(this, {drawing: null, mounting: false})
      return this.clear()
    }
    for (const one of embedded) if (one.status === "rejected") throw one.reason
    const on = (names, run) => this.updates.push({names, run, due: true})
    const keep = (menu, key) => {
      const first = menu.value
      const show = () => {
        menu.value = store.choice(key) ?? first
        if (menu.selectedIndex < 0) menu.value = first
      }
      menu.oninput = () => store.choose(key, menu.value)
      show()
      on([`views.${key}`], show)
    }
    script?.default({store, el, data: drawing.data, figures: this.figures, on, keep})
    this.mounting = false
    this.refresh()
    // What the view was given, for tests and for looking around in the browser's console.
    el.popviz = {store, figures: this.figures}
  }

  clear() {
    for (const figure of Object.values(this.figures)) figure.remove()
    this.figures = {}
    this.updates = []
  }

  remove() {
    this.removed = true
    clearTimeout(this.timer)
    this.clear()
    this.sight.disconnect()
    this.store.listeners.delete(this.listener)
  }
}
