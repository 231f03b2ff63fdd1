// The tree: branches in their group's colour, with strips of group and passport under the leaves.

import {cutter} from "popviz/cutter.js"
import {accessions, inkOn, textWidth} from "popviz/dom.js"
import {alongSamples, runs, seen, show, strip} from "popviz/raster.js"

const STRIP = 14
const GAP = 2
// A branch narrower than this many pixels is drawn as one line.
const FINEST = 2.5

/** @param {Context} context */
export default function ({store, el, data, figures: {tree: figure}, on}) {
  const tree = () => data.trees[store.method().tree]
  const zoom = alongSamples(el, store, [figure], () => tree().order)
  const placeCut = cutter(figure, store, tree)
  let drawn = []

  // Running totals along the leaves, from which any branch's total is one subtraction.
  function totals(amount) {
    const sums = new Int32Array(store.n + 1)
    tree().order.forEach((sample, place) => (sums[place + 1] = sums[place] + amount(sample, place)))
    return sums
  }

  function drawBranches({labels, colours}) {
    const {x, height, parent, start, stop, order} = tree()
    const [from, to] = figure.xRange
    const finest = (FINEST * (to - from)) / figure.frame.width
    const changes = totals((sample, place) => place > 0 && labels[sample] !== labels[order[place - 1]])
    const chosen = store.mask && totals((sample) => store.mask[sample])
    const paths = new Map()
    drawn = []
    for (let node = 0; node < x.length - 1; node++) {
      const above = parent[node]
      if (stop[above] - start[above] < finest || stop[above] < from || start[above] > to) continue
      const size = stop[node] - start[node]
      const pure = changes[stop[node]] === changes[start[node] + 1]
      const colour = pure ? colours[labels[order[start[node]]]] : store.neutral
      const inside = chosen ? chosen[stop[node]] - chosen[start[node]] : size
      const alpha = inside === size || (inside && size < finest) ? 1 : 0.35
      const key = colour + alpha
      if (!paths.has(key)) paths.set(key, {xs: [], ys: [], colour, alpha})
      paths.get(key).xs.push(x[node], x[node], x[above], NaN)
      paths.get(key).ys.push(size < finest ? 0 : height[node], height[above], height[above], NaN)
      drawn.push(node)
    }
    figure.fillRows("branches", [...paths.values()])
  }

  function draw() {
    const {order, height, start, stop} = tree()
    const [partition, {column, mask}] = [store.partition(), store]
    // Zoomed in, the tallest branch that is wholly in sight fills the frame.
    const [from, to] = figure.xRange
    const tallest = height.findLast((_, node) => start[node] >= from - 1 && stop[node] <= to + 1)
    const ceiling = (tallest || height.at(-1)) * 1.1 || 1
    const below = (STRIP + GAP) * (column ? 2 : 1)
    const pixel = ceiling / (figure.frame.height - below)
    figure.yRange = [-below * pixel, ceiling]
    figure.plot.left[0].bounds = [0, ceiling]
    const band = (i) => [-(STRIP + GAP) * (i + 1) * pixel, -((STRIP + GAP) * i + GAP) * pixel]
    const middle = (i) => figure.top(band(i)[0]) - STRIP / 2

    drawBranches(partition)
    const strips = [strip(figure, order, mask, band(0), partition.labels, partition.colours)]
    const labels = []
    if (column) {
      strips.push(strip(figure, order, mask, band(1), column.scale.shade, column.scale.shades))
      labels.push({text: column.name, left: figure.frame.left, top: middle(1), className: "side"})
    }
    show(figure, "strips", strips)
    for (const run of runs(order, partition.labels)) {
      const {left, width} = seen(figure, run)
      if (width < 14) continue
      const name = store.givenName(run.code)
      const text = name && textWidth(name) + 6 < width ? name : `${run.code + 1}`
      const faded = mask && !mask[order[Math.floor(figure.x(left))]]
      const color = faded ? "inherit" : inkOn(partition.colours[run.code])
      labels.push({text, left, top: middle(0), className: "on", style: {color}})
    }
    figure.label(labels)
    placeCut()
    zoom()
    const {key, name, tree: shown} = store.method()
    el.querySelector("h3").textContent =
      `${store.method(shown).name} tree${key === shown ? "" : `, coloured by ${name}`}`
  }

  // The branch within a few pixels of the pointer, or else the leaf above or below it.
  function pick(point) {
    const {x, height, parent, start, stop, order} = tree()
    const outside = (value, a, b) => Math.max(0, Math.min(a, b) - value, value - Math.max(a, b))
    let [best, nearest] = [null, 6]
    for (const node of point.y > 0 ? drawn : []) {
      const [left, top] = [figure.left(x[node]), figure.top(height[parent[node]])]
      const upright = Math.hypot(point.left - left, outside(point.top, top, figure.top(height[node])))
      const level = Math.hypot(point.top - top, outside(point.left, left, figure.left(x[parent[node]])))
      if (Math.min(upright, level) < nearest) [best, nearest] = [node, Math.min(upright, level)]
    }
    if (best !== null) return order.subarray(start[best], stop[best])
    const place = Math.min(Math.floor(point.x), store.n - 1)
    return point.y > height[parent[order[place]]] ? [] : [order[place]]
  }

  figure.onClick((point, event) => store.select(pick(point), event))
  figure.onHover((point) => {
    const samples = pick(point)
    if (samples.length === 1) return store.describe(samples[0])
    const names = Array.from(samples.slice(0, 3), (sample) => store.ids[sample]).join(", ")
    const more = samples.length > 3 ? ", …" : ""
    return samples.length ? [`Branch of ${accessions(samples.length)}`, names + more] : null
  })
  on(["method", "k", "color_by", "selected", "named"], draw)
}
