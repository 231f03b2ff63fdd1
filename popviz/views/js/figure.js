// A Bokeh figure on the page, with what scripts need: data, ranges, gestures, tooltips and labels.

import {h} from "popviz/dom.js"

// A pointer that moves no more than this many pixels has clicked, not dragged.
const SLIP = 4

export class Figure {
  // `reframed` is called when the frame's size or ranges have changed.
  static async embed(el, {item, height}, reframed) {
    if (height) el.style.height = `${height}px`
    const views = await Bokeh.embed.embed_item(item, el)
    const view = views.get_by_id(item.root_id)
    await view.ready
    return new Figure(el, view, reframed)
  }

  constructor(el, view, reframed) {
    this.el = el
    this.view = view
    this.plot = view.model
    this.overlay = h("div", {className: "labels"})
    el.append(this.overlay)
    // A finger that moves up or down scrolls the page.
    view.canvas_view.events_el.style.touchAction = "pan-y pinch-zoom"
    let last
    view.repainted?.connect(() => {
      const {left, top, width, height} = this.frame
      const now = [left, top, width, height, ...this.xRange, ...this.yRange].join()
      if (now !== last && width > 0) queueMicrotask(reframed)
      last = now
    })
  }

  remove() {
    this.view.remove()
    this.plot.document.clear()
  }

  // The Bokeh model with this name.
  model(name) {
    return this.plot.document.get_model_by_name(name)
  }

  // Replaces the columns of the data source with this name.
  fill(name, columns) {
    this.model(name).data = columns
  }

  // The same, from a list of rows.
  fillRows(name, rows) {
    const column = (key) => [key, rows.map((row) => row[key])]
    this.fill(name, Object.fromEntries(this.model(name).columns().map(column)))
  }

  get frame() { return this.view.frame.bbox }
  get xRange() { return [this.plot.x_range.start, this.plot.x_range.end] }
  get yRange() { return [this.plot.y_range.start, this.plot.y_range.end] }
  /** @param {number[]} range */
  set xRange([start, end]) { this.plot.x_range.setv({start, end}) }
  /** @param {number[]} range */
  set yRange([start, end]) { this.plot.y_range.setv({start, end}) }

  // From data to pixels within the element, and back.
  left(x) { return this.frame.left + this.frame.width * share(x, this.xRange) }
  x(left) { return between(this.xRange, (left - this.frame.left) / this.frame.width) }
  top(y) { return this.frame.bottom - this.frame.height * share(y, this.yRange) }

  at({clientX, clientY}) {
    const box = this.el.getBoundingClientRect()
    const [left, top] = [clientX - box.left, clientY - box.top]
    const y = between(this.yRange, (this.frame.bottom - top) / this.frame.height)
    return {x: this.x(left), y, left, top}
  }

  // Writes over the figure: {text, left, top, className, style}, centred on the point by default.
  label(labels) {
    this.overlay.replaceChildren(...labels.map(({text, left, top, className = "", style}) =>
      h("span", {className, style: {left: `${left}px`, top: `${top}px`, ...style}}, text)))
  }

  // `describe({x, y, left, top})` gives the lines of a tooltip, or nothing.
  onHover(describe) {
    const tip = h("div", {className: "tip", hidden: true})
    this.el.append(tip)
    this.el.addEventListener("pointerleave", () => (tip.hidden = true))
    this.el.addEventListener("pointermove", (event) => {
      const point = this.at(event)
      const free = !event.buttons && event.target.role !== "slider"
      const lines = free && this.frame.contains(point.left, point.top) && describe(point)
      tip.hidden = !lines
      if (!lines) return
      tip.replaceChildren(...lines.map((line) => h("div", {}, line)))
      const room = this.el.clientWidth - point.left - 14 > tip.offsetWidth
      tip.style.left = `${room ? point.left + 14 : Math.max(0, point.left - tip.offsetWidth - 14)}px`
      tip.style.top = `${Math.min(point.top + 10, this.el.clientHeight - tip.offsetHeight)}px`
    })
  }

  // `act(point, event)` on a click that is not the end of a drag.
  onClick(act) {
    let down
    this.el.addEventListener("pointerdown", (event) => (down = event), true)
    this.el.addEventListener("pointermove", ({clientX, clientY}) => {
      if (down && Math.hypot(clientX - down.clientX, clientY - down.clientY) > SLIP) down = null
    }, true)
    this.el.addEventListener("click", (event) => {
      const point = this.at(event)
      const inside = this.frame.contains(point.left, point.top)
      if (down && inside && down.target.role !== "slider") act(point, event)
    })
  }

  // `act({x, y}, event)` with the points of a drag, when it is let go. It is drawn as a lasso, or as
  // a `band` from its first x to its last, and may begin or end outside the axes.
  onRegion(act, band = false) {
    const shape = h("div", {className: "region", hidden: true})
    this.el.append(shape)
    let down, path
    this.el.addEventListener("pointerdown", (event) => {
      down = event.button || event.target.closest("[role=slider]") ? null : event
      path = [this.at(event)]
    }, true)
    this.el.addEventListener("pointermove", (event) => {
      if (!down || !event.buttons) return
      const [first, last] = [path[0], this.at(event)]
      path.push(last)
      if (shape.hidden && Math.hypot(last.left - first.left, last.top - first.top) <= SLIP) return
      this.el.setPointerCapture(event.pointerId)
      const {top, bottom} = this.frame
      const corners = band
        ? [[first.left, top], [last.left, top], [last.left, bottom], [first.left, bottom]]
        : path.map(({left, top}) => [left, top])
      shape.hidden = false
      shape.style.clipPath = `polygon(evenodd, ${corners.map(([x, y]) => `${x}px ${y}px`)})`
    }, true)
    const end = ({type}) => {
      if (type === "pointerup" && !shape.hidden) act({x: path.map(({x}) => x), y: path.map(({y}) => y)}, down)
      ;[down, shape.hidden] = [null, true]
    }
    for (const type of ["pointerup", "pointercancel"]) this.el.addEventListener(type, end, true)
  }
}

/** @type {(value: number, range: number[]) => number} */
const share = (value, [start, end]) => (value - start) / (end - start)
/** @type {(range: number[], part: number) => number} */
const between = ([start, end], part) => start + part * (end - start)

// Runs a view's [data-zoom] button. `ranges(samples)` gives the [x, y] ranges that fit some samples,
// or all of them for null; y is left out where it never changes. Returns what to call on updates.
/** @param {Store} store */
export function zoomButton(el, store, figures, ranges) {
  const button = el.querySelector("[data-zoom]")
  const show = (samples) => {
    const [x, y] = ranges(samples)
    for (const figure of figures) {
      figure.xRange = x
      if (y) figure.yRange = y
    }
  }
  const zoomed = () => {
    const [[start, end]] = ranges(null)
    return figures.some(({xRange}) => Math.abs(xRange[1] - xRange[0] - (end - start)) > (end - start) / 1e3)
  }
  button.onclick = () => show(zoomed() ? null : store.state.selected)
  show(null)
  return () => {
    button.hidden = !zoomed() && !store.mask
    button.textContent = zoomed() ? "Show all" : "Zoom in"
    button.title = zoomed() ? "" : "Zoom to the selection. Ctrl and the wheel zoom too."
  }
}
