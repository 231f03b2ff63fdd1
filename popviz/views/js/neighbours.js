// The neighbour-joining tree. A layout has four points a node: itself, a corner, its parent, a gap.

import {fillMenu} from "popviz/dom.js"
import {extent, padded, points} from "popviz/points.js"

const [LINE, LETTER, MOST_NAMED] = [12, 6.5, 150]

/** @param {Context} context */
export default function ({store, el, data, figures: {tree: figure}, on}) {
  const [layoutMenu, colourMenu] = el.querySelectorAll("select")
  fillMenu(layoutMenu, [["radial", "Radial"], ["rectangular", "Rectangular"]])
  fillMenu(colourMenu, [["group", "Group"], ["passport", "Passport"]])
  const everyone = store.where(() => true)
  const radial = () => layoutMenu.value === "radial"
  const pixel = (i) => [figure.left(data[layoutMenu.value].x[i]), figure.top(data[layoutMenu.value].y[i])]
  const place = () => {
    const {x, y} = data[layoutMenu.value]
    return {x: everyone.map((tip) => x[4 * tip]), y: everyone.map((tip) => y[4 * tip])}
  }

  // A radial tree keeps its angles; a rectangular one, its root and room for names.
  /** @type {(x: number[], y: number[]) => number[][]} */
  function fit([x0, x1], [y0, y1]) {
    if (!radial()) return [[-0.03 * x1, 1.12 * x1], [y0, y1]]
    const {width, height} = figure.frame
    const unit = Math.max((x1 - x0) / width, (y1 - y0) / height) / 2
    const around = (middle, pixels) => [middle - unit * pixels, middle + unit * pixels]
    return [around((x0 + x1) / 2, width), around((y0 + y1) / 2, height)]
  }

  // The inner branch under the pointer, unless a tip is there.
  function branchAt({left, top}) {
    let [best, least] = [null, 5]
    for (let node = 0; node < data.start.length - 1; node++) {
      const [[x0, y0], [x1, y1]] = [pixel(4 * node), pixel(4 * node + 1)]
      const [dx, dy, px, py] = [x1 - x0, y1 - y0, left - x0, top - y0]
      if (node < store.n && Math.hypot(px, py) < 8) return null
      const along = Math.max(0, Math.min(1, (px * dx + py * dy) / (dx * dx + dy * dy) || 0))
      const distance = Math.hypot(px - along * dx, py - along * dy)
      if (node >= store.n && distance < least) [best, least] = [node, distance]
    }
    return best
  }

  // Support, then names once few tips are in sight; each gives way to those before it.
  function label() {
    const labels = []
    /** @type {(text: string, at: number[], side: number) => void} */
    const add = (text, [x, top], side) => {
      const half = (text.length * LETTER) / 2 + 2
      const left = x + side * (half + 4)
      const clash = (other) => Math.abs(other.top - top) < LINE && Math.abs(other.left - left) < other.half + half
      if (figure.frame.contains(x, top) && !labels.some(clash)) labels.push({text, left, top, half})
    }
    for (const node of data.supported) {
      const [[x, y], [fromX, fromY]] = [pixel(4 * node), pixel(4 * node + 1)]
      if (radial()) add(data.support[node].toFixed(0), [(x + fromX) / 2, (y + fromY) / 2], 0)
      else add(data.support[node].toFixed(0), [x, y - LINE / 2], -1)
    }
    const seen = everyone.filter((tip) => figure.frame.contains(...pixel(4 * tip)))
    for (const tip of seen.length <= MOST_NAMED ? seen : []) {
      const [at, from] = [pixel(4 * tip), pixel(4 * tip + 1)]
      add(store.ids[tip], at, at[0] < from[0] ? -1 : 1)
    }
    figure.label(labels)
  }

  const drawPoints = points(el, store, figure, place, fit)
  const draw = () => [drawPoints(colourMenu.value === "passport"), label()]
  figure.onClick((point, event) => {
    const node = branchAt(point)
    if (node !== null) store.select([...data.order.slice(data.start[node], data.stop[node])], event)
  })
  figure.fill("branches", data.radial)
  layoutMenu.onchange = () => {
    figure.fill("branches", data[layoutMenu.value])
    const [x, y] = Object.values(place()).map((values) => padded(extent(values, everyone)))
    ;[figure.xRange, figure.yRange] = fit(x, y)
    draw()
  }
  colourMenu.onchange = draw
  on(["color_by"], () => (colourMenu.hidden = !store.column))
  on(["method", "k", "color_by", "selected", "mixed"], draw)
}
