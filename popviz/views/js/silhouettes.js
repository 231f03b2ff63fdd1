// Each sample's silhouette as a bar, group by group, from the best fit to the worst.

import {extent} from "popviz/points.js"
import {alongSamples, image, inks, runs, show} from "popviz/raster.js"
import {sectionLabels} from "popviz/sections.js"

/** @param {Context} context */
export default function ({store, el, data, figures: {silhouettes: figure}, on}) {
  const hint = el.querySelector(".hint")
  let order, widths

  function arrange() {
    const {method, k, labels} = store.partition()
    const packed = data.widths[method][k]
    widths = Float32Array.from(labels, (_, sample) => (packed ? packed[sample] / data.steps - 1 : 0))
    order = Int32Array.from(labels.keys()).sort((a, b) => labels[a] - labels[b] || widths[b] - widths[a])
    const [low, high] = extent(widths, order)
    const mean = widths.reduce((sum, width) => sum + width) / store.n
    figure.yRange = [Math.min(low, 0) - 0.02, Math.max(high, 0.05) + 0.02]
    figure.model("mean").location = mean
    hint.textContent = packed ? `Mean ${mean.toFixed(2)}, dashed` : "Needs two groups or more"
  }

  function draw() {
    const {labels, colours} = store.partition()
    const ink = inks(colours)
    const [low, high] = figure.yRange
    show(figure, "bars", [image(figure, order, store.mask, [low, high], (samples, shade, fill, rows) => {
      const row = (value) => Math.round((rows * (value - low)) / (high - low))
      for (const sample of [samples[0], samples.at(-1)]) {
        fill(row(Math.min(0, widths[sample])), row(Math.max(0, widths[sample])), ink[shade][labels[sample]])
      }
    })])
    const nameOf = (group) => store.givenName(group) ?? `${group + 1}`
    figure.label(sectionLabels(figure, runs(order, labels), nameOf))
    zoom()
  }

  const zoom = alongSamples(el, store, [figure], () => order)
  const sampleAt = ({x}) => order[Math.min(Math.floor(x), store.n - 1)]
  figure.onClick((point, event) => store.select([sampleAt(point)], event))
  figure.onHover((point) => [...store.describe(sampleAt(point)), `Silhouette: ${widths[sampleAt(point)].toFixed(2)}`])
  on(["method", "k"], arrange)
  on(["method", "k", "selected", "named"], draw)
}
