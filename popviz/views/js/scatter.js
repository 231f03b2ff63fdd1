// The principal coordinates: two axes at a time, coloured by group or by passport.

import {fillMenu} from "popviz/dom.js"
import {extent, padded, points} from "popviz/points.js"

/** @param {Context} context */
export default function ({store, el, data: {axes}, figures: {scatter: figure}, on, keep}) {
  const flat = {name: "", values: new Float32Array(store.n)}
  const pairs = [[0, 1], [0, 2], [1, 2], [2, 3], [4, 5], [6, 7], [8, 9]]
    .filter(([, y], i) => i === 0 || y < axes.length)
  const [axesMenu, colourMenu] = el.querySelectorAll("select")
  fillMenu(axesMenu, pairs.map(([x, y], i) => [i, `${x + 1} × ${y + 1}`]))
  fillMenu(colourMenu, [["group", "Group"], ["passport", "Passport"]])
  keep(axesMenu, "axes")
  keep(colourMenu, "dots")
  const shown = () => pairs[axesMenu.value].map((axis) => axes[axis] ?? flat)

  const drawPoints = points(el, store, figure, () => ({x: shown()[0].values, y: shown()[1].values}))
  const draw = () => drawPoints(colourMenu.value === "passport")

  function turn() {
    const [x, y] = shown()
    figure.plot.below[0].axis_label = x.name
    figure.plot.left[0].axis_label = y.name
    figure.xRange = padded(extent(x.values, x.values.keys()))
    figure.yRange = padded(extent(y.values, y.values.keys()))
  }

  let turned
  on(["views.axes"], () => turned === (turned = axesMenu.value) || turn())
  on(["color_by"], () => (colourMenu.hidden = !store.column))
  on(["method", "k", "color_by", "selected", "mixed", "views.axes", "views.dots"], draw)
}
