// The cut line over a tree: a slider that the pointer or the arrow keys can move.

import {h} from "popviz/dom.js"

// `tree()` gives the tree on show. Returns the function that puts the line at the current K.
/** @param {Store} store */
export function cutter(figure, store, tree) {
  const handle = h("span")
  const line = h("div", {className: "cut", role: "slider", tabIndex: 0}, handle)
  Object.assign(line, {ariaLabel: "Cut line", ariaOrientation: "vertical"})
  figure.el.append(line)
  let held = null

  function place() {
    const {left, width} = figure.frame
    const {k} = store.state
    const top = figure.top(held ?? tree().cuts[k])
    line.hidden = held === null && top < figure.frame.top
    Object.assign(line.style, {left: `${left}px`, width: `${width}px`, top: `${top}px`})
    Object.assign(line, {ariaValueMin: 1, ariaValueMax: store.ks().at(-1), ariaValueNow: k})
    handle.textContent = `↕ K = ${k}`
  }

  line.onpointerdown = (event) => line.setPointerCapture(event.pointerId)
  line.onpointermove = (event) => {
    if (!line.hasPointerCapture(event.pointerId)) return
    const {height, cuts} = tree()
    held = Math.min(Math.max(figure.at(event).y, cuts[store.ks().at(-1)]), cuts[1])
    let k = 1
    while (k < store.n && height[height.length - k] > held) k++
    store.set({k})
    place()
  }
  line.onlostpointercapture = () => {
    held = null
    place()
  }
  line.onkeydown = (event) => {
    const step = {ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1}[event.key]
    if (!step) return
    event.preventDefault()
    const ks = store.ks()
    store.set({k: ks[ks.indexOf(store.state.k) + step] ?? store.state.k})
  }
  return place
}
