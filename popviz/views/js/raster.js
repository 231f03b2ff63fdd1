// Rows of samples as images no wider than the screen, so 10,000 paint as quickly as 500.
// Where samples share a column of pixels, it shows their average, or only the selected ones.

import {rgbOf} from "popviz/dom.js"
import {zoomButton} from "popviz/figure.js"

const FADED = 56

// One pixel for each colour, in full and faded.
export function inks(colours) {
  const ink = (alpha) => colours.map((colour) => {
    const [red, green, blue] = rgbOf(colour)
    return ((alpha << 24) | (blue << 16) | (green << 8) | red) >>> 0
  })
  return {full: ink(255), faded: ink(FADED)}
}

// An image of the samples now in the frame, between two y values. For each column of pixels,
// `paint(samples, shade, fill, rows)` calls `fill(fromRow, toRow, inks[shade][i])`.
export function image(figure, order, mask, [bottom, top], paint) {
  const start = Math.max(0, Math.floor(figure.xRange[0]))
  const stop = Math.max(start + 1, Math.min(order.length, Math.ceil(figure.xRange[1])))
  const width = Math.max(1, Math.min(stop - start, Math.round(figure.frame.width)))
  const rows = Math.max(1, Math.round(figure.top(bottom) - figure.top(top)) || 1)
  const {Uint32NDArray} = Bokeh.require("core/util/ndarray")
  const pixels = new Uint32NDArray(width * rows, [rows, width])
  const step = (stop - start) / width
  for (let column = 0; column < width; column++) {
    const all = order.subarray(start + Math.round(column * step), start + Math.round((column + 1) * step))
    const chosen = mask ? all.filter((sample) => mask[sample]) : all
    const fill = (from, to, ink) => {
      for (let row = Math.max(0, from); row < Math.min(rows, to); row++) pixels[row * width + column] = ink
    }
    paint(chosen.length ? chosen : all, chosen.length ? "full" : "faded", fill, rows)
  }
  return {image: pixels, x: start, y: bottom, dw: stop - start, dh: top - bottom}
}

// One colour a sample: `colours[codes[sample]]`.
export function strip(figure, order, mask, span, codes, colours) {
  const ink = inks(colours)
  return image(figure, order, mask, span, (samples, shade, fill, rows) =>
    fill(0, rows, ink[shade][codes[samples[samples.length >> 1]]]))
}

// Each sample's ancestry shares, stacked; or its group's colour, for a method that only assigns.
export function stack(figure, order, mask, span, {k, labels, shares, colours}) {
  if (!shares) return strip(figure, order, mask, span, labels, colours)
  const ink = inks(colours)
  const sums = new Float64Array(k)
  return image(figure, order, mask, span, (samples, shade, fill, rows) => {
    sums.fill(0)
    for (const sample of samples) for (let g = 0; g < k; g++) sums[g] += shares[sample * k + g]
    const scale = rows / sums.reduce((total, sum) => total + sum)
    for (let g = 0, below = 0; g < k; below += sums[g++]) {
      fill(Math.round(below * scale), Math.round((below + sums[g]) * scale), ink[shade][g])
    }
  })
}

export const show = (figure, name, images) => figure.fillRows(name, images)

// The stretches of equal code along an order, as {code, start, stop}.
export function runs(order, codes) {
  const found = []
  order.forEach((sample, place) => {
    if (found.at(-1)?.code === codes[sample]) found.at(-1).stop++
    else found.push({code: codes[sample], start: place, stop: place + 1})
  })
  return found
}

// The middle and width, in pixels, of what the frame shows of a stretch.
export function seen(figure, {start, stop}) {
  const from = Math.max(figure.left(start), figure.frame.left)
  const to = Math.min(figure.left(stop), figure.frame.right)
  return {left: (from + to) / 2, width: to - from}
}

// Dragging across figures selects samples, and the zoom button fits them. `order()` is the current
// order of the samples. Returns what to call on updates.
/** @param {Store} store */
export function alongSamples(el, store, figures, order) {
  for (const figure of figures) {
    figure.plot.x_range.setv({bounds: [0, store.n], min_interval: Math.min(8, store.n)})
    figure.onRegion(({x}, event) => {
      const [left, right] = figure.xRange
      const [from, to] = [x[0], x.at(-1)].map((end) => Math.min(right, Math.max(left, end))).sort((a, b) => a - b)
      store.select(order().subarray(Math.max(0, Math.floor(from)), Math.ceil(to)), event)
    }, true)
  }
  return zoomButton(el, store, figures, (samples) => {
    if (!samples) return [[0, store.n]]
    const first = order().findIndex((sample) => store.mask[sample])
    const last = order().findLastIndex((sample) => store.mask[sample])
    const margin = Math.max(4, (last - first) / 20)
    return [[Math.max(0, first - margin), Math.min(store.n, last + 1 + margin)]]
  })
}
