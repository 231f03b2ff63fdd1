// The distance matrix in tree order, with strips of group and passport under it.

import {h, swatch} from "popviz/dom.js"
import {alongSamples, inks, show, strip} from "popviz/raster.js"

const STRIP = 12
const GAP = 2

/** @param {Context} context */
export default function ({store, el, data, figures: {distances: figure}, on}) {
  const {side, step, limits: [near, far], shades} = data
  const order = () => store.leaves[store.method().tree]
  const zoom = alongSamples(el, store, [figure], order)
  const ink = inks(shades)
  const runOf = (place) => Math.floor((place * side) / store.n)
  const cell = (cells, a, b) => (a > b ? cell(cells, b, a) : cells[a * side - (a * (a + 1)) / 2 + b])
  const digits = (distance) => `${+distance.toPrecision(2)}`
  let [matrix, painted] = [null, []]

  const inFrame = () => [Math.max(0, Math.floor(figure.xRange[0])), Math.min(store.n, Math.ceil(figure.xRange[1]))]

  // The samples in the frame against themselves, no finer than the screen; the first is top left.
  function paint() {
    const [[start, stop], cells, leaves, {mask}] = [inFrame(), data.trees[store.method().tree], order(), store]
    const size = Math.max(1, Math.min(stop - start, Math.round(figure.frame.height)))
    const edge = (i) => start + Math.round((i * (stop - start)) / size)
    const lines = Array.from({length: size}, (_, i) => ({
      from: runOf(edge(i)),
      to: runOf(edge(i + 1) - 1),
      lit: !mask || leaves.subarray(edge(i), edge(i + 1)).some((sample) => mask[sample]),
    }))
    const {Uint32NDArray} = Bokeh.require("core/util/ndarray")
    const image = new Uint32NDArray(size * size, [size, size])
    for (let i = 0; i < size; i++) {
      for (let j = i; j < size; j++) {
        const [row, column] = [lines[i], lines[j]]
        let sum = 0
        for (let a = row.from; a <= row.to; a++) for (let b = column.from; b <= column.to; b++) sum += cell(cells, a, b)
        const mean = (step * sum) / (row.to - row.from + 1) / (column.to - column.from + 1)
        const shade = Math.round(Math.max(0, Math.min(1, (mean - near) / (far - near) || 0)) * (shades.length - 1))
        image[(size - 1 - i) * size + j] = image[(size - 1 - j) * size + i] =
          (row.lit || column.lit ? ink.full : ink.faded)[shade]
      }
    }
    return {image, x: start, y: 0, dw: stop - start, dh: 1}
  }

  function draw() {
    const [partition, {column, mask}, {frame}] = [store.partition(), store, figure]
    const below = (STRIP + GAP) * (column ? 2 : 1)
    const pixel = 1 / (frame.height - below)
    figure.yRange = [-below * pixel, 1]
    const band = (i) => [-(STRIP + GAP) * (i + 1) * pixel, -((STRIP + GAP) * i + GAP) * pixel]
    const wanted = [order(), mask, frame.height, ...inFrame()]
    if (wanted.some((one, i) => one !== painted[i])) [matrix, painted] = [paint(), wanted]
    const strips = [["Group", partition.labels, partition.colours]]
    if (column) strips.push([column.name, column.scale.shade, column.scale.shades])
    show(figure, "cells", [matrix, ...strips.map(([, ...codes], i) => strip(figure, order(), mask, band(i), ...codes))])

    const [start, stop] = inFrame()
    const along = `Accessions along the ${store.method(store.method().tree).name} tree`
    const beside = (text, y) =>
      ({text, left: frame.left, top: figure.top(y), className: "side", style: {maxWidth: `${frame.left - 6}px`}})
    const rows = (stop - start) * 12 * pixel <= 1
      ? Array.from(order().subarray(start, stop), (i, row) => beside(store.ids[i], 1 - (row + 0.5) / (stop - start)))
      : [{text: "The same, from the top down", left: frame.left - 12, top: figure.top(0.5), style: {rotate: "-90deg"}}]
    figure.label([
      ...rows,
      ...strips.map(([name], i) => beside(name, band(i)[0] + (STRIP / 2) * pixel)),
      {text: along, left: frame.left + frame.width / 2, top: frame.bottom + 10},
    ])
    zoom()
  }

  // The places along the tree of the two samples at a point; only one on the strips.
  function placesAt({x, y}) {
    const [start, stop] = inFrame()
    const places = y > 0 ? [x, start + (1 - y) * (stop - start)] : [x]
    return [...new Set(places.map((place) => Math.min(stop - 1, Math.floor(place))))]
  }

  // A click comes in whole pixels and a cell can be smaller, so it takes the pair in the tooltip.
  let hovered
  figure.onClick((point, event) => {
    const same = Math.hypot(point.left - hovered?.left, point.top - hovered?.top) < 2
    store.select(placesAt(same ? hovered : point).map((place) => order()[place]), event)
  })
  figure.onHover((point) => {
    hovered = point
    const places = placesAt(point)
    const samples = places.map((place) => order()[place])
    if (samples.length === 1) return store.describe(samples[0])
    const distance = step * cell(data.trees[store.method().tree], ...places.map(runOf))
    const what = side < store.n ? "Mean distance here" : "Distance"
    return [`${what}: about ${digits(distance)}`,
      ...samples.map((i) => `${store.ids[i]} (${store.name(store.partition().labels[i])})`)]
  })

  el.querySelector("[data-scale]").append(h("small", {className: "ramp", style: {margin: "0 auto"}},
    `Distance ≤ ${digits(near)}`, swatch(`linear-gradient(to right, ${shades})`), `≥ ${digits(far)}`))
  on(["method", "k", "color_by", "selected"], draw)
}
