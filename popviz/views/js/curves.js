// Support and indices against K. The band marks the current K, a ring the best and a diamond a level
// of the verdict; a click sets K.

import {h} from "popviz/dom.js"
import {extent, padded} from "popviz/points.js"

const DASHES = [[7, 3], [2, 2], [], [8, 2, 2, 2], [3, 6], [14, 3]]

function dashed(pattern) {
  let at = 0
  const stops = pattern.map((length, i) => `${i % 2 ? "transparent" : "currentColor"} ${at}px ${(at += length)}px`)
  return pattern.length ? `repeating-linear-gradient(to right, ${stops})` : "currentColor"
}

// The label that marks K, if it is in the frame.
function band(figure, k) {
  const {top, height, left, right} = figure.frame
  const x = figure.left(k)
  return x >= left && x <= right ? [{left: x, top, className: "band", style: {height: `${height}px`}}] : []
}

/** @param {Store} store */
function drawSupport(figure, {k: ks, value: values, levels, advised}, store, on) {
  const at = (k) => values[ks.indexOf(k)]
  const known = (k) => ks.includes(k)
  figure.xRange = padded(extent(ks, ks.keys()), 0.06)
  // Always the whole scale, so that a low peak looks low; the room above it is for a label.
  figure.yRange = [-0.05, 1.3]
  figure.fill("curve", {k: ks, value: values})
  figure.fillRows("levels", levels.filter(known).map((k) => ({k, value: at(k)})))
  on(["k"], () => {
    const {left, right} = figure.frame
    const advice = [advised].filter(known).map((k) => ({
      text: "advised",
      left: Math.min(Math.max(figure.left(k), left + 24), right - 22),
      top: figure.top(at(k)) - 14,
    }))
    figure.label([...band(figure, store.state.k), ...advice])
  })
  figure.onHover(({x}) => {
    const k = Math.round(x)
    if (!known(k)) return null
    const role = k === advised ? "The verdict advises this K." : levels.includes(k) && "A level of the structure."
    const meaning = `How reproducibly the samples fall into ${k} groups, from 0 to 1.`
    return [`Support at K = ${k}: ${at(k).toFixed(2)}`, meaning, role].filter(Boolean)
  })
}

/** @param {Context} context */
export default function ({store, el, data, figures, on}) {
  const dashOf = (key) => DASHES[store.methods.indexOf(store.method(key)) % DASHES.length]
  on(["method"], () => el.querySelector(".legend")?.replaceChildren(
    ...store.methods.map(({key, name}) => h("span", {className: "key"}, key === store.state.method
      ? h("i", {className: "current"})
      : h("i", {style: {background: dashed(dashOf(key))}}), name)),
    h("span", {className: "key"}, h("i", {className: "best"}), "best"),
    ...(data.support?.levels.length ? [h("span", {className: "key"}, h("i", {className: "level"}), "verdict's levels")] : [])))

  if (data.support) drawSupport(figures.support, data.support, store, on)
  for (const figure of Object.values(figures)) {
    figure.el.style.cursor = "pointer"
    figure.onClick(({x}) => store.set({k: Math.round(x)}))
  }

  for (const [index, {name, better, curves}] of Object.entries(data.indices)) {
    const figure = figures[index]
    const scored = Object.keys(curves).filter((method) => curves[method].value.some(Number.isFinite))
    // An index that only ancestry has stays on show whatever the method.
    const method = () => (scored.includes(store.state.method) ? store.state.method : scored[0])
    const shown = () => (data.all ? scored : [method()])
    const range = (key, share) => {
      const values = shown().flatMap((one) => [...curves[one][key]]).filter(Number.isFinite)
      return padded(extent(values, values.keys()), share)
    }

    on(["method"], () => {
      figure.xRange = range("k", 0.06)
      figure.yRange = range("value", 0.12)
      const {k, value} = curves[method()]
      const others = shown().filter((other) => other !== method())
      const [low, high] = extent(value, value.keys())
      const best = value.indexOf(better === "lower" ? low : high)
      figure.fillRows("others", others.map((one) => ({xs: curves[one].k, ys: curves[one].value, dash: dashOf(one)})))
      figure.fill("current", {k, value})
      figure.fillRows("best", [{k: k[best], value: value[best]}])
    })
    on(["k", "method"], () => {
      const owner = {text: store.method(method()).name, left: figure.frame.right, top: 10, className: "corner"}
      const elsewhere = method() !== store.state.method
      figure.label([...band(figure, store.state.k), elsewhere && owner].filter(Boolean))
    })

    figure.onHover(({x}) => {
      const k = Math.round(x)
      const lines = scored.flatMap((one) => {
        const value = curves[one].value[curves[one].k.indexOf(k)]
        return Number.isFinite(value) ? [`${store.method(one).name}: ${+value.toPrecision(4)}`] : []
      })
      return lines.length ? [`${name} at K = ${k}`, ...lines, `${better} is better`] : null
    })
  }
}
