// Histograms of the samples, in which the selected ones stand out.

import {accessions} from "popviz/dom.js"

/** @param {Context} context */
export default function ({store, data, figures, on}) {
  for (const [name, figure] of Object.entries(figures)) {
    const {edges, bins} = data[name]
    const members = edges.slice(1).map((_, bin) => store.where((sample) => bins[sample] === bin))
    const tallest = Math.max(1, ...members.map((samples) => samples.length))
    const binAt = (x) => Math.max(0, Math.min(members.length - 1, Math.floor(x / edges[1])))
    figure.xRange = [0, edges.at(-1)]
    figure.yRange = [0, tallest * 1.05]

    figure.onHover(({x}) => [accessions(members[binAt(x)].length), `${edges[binAt(x)]}% to ${edges[binAt(x) + 1]}%`])
    figure.onClick(({x}, event) => store.select(members[binAt(x)], event))
    figure.onRegion(({x}, event) => {
      const ends = [binAt(x[0]), binAt(x.at(-1))]
      store.select(members.slice(Math.min(...ends), Math.max(...ends) + 1).flat(), event)
    }, true)

    on(["selected"], () => {
      const {mask} = store
      const layers = mask ? [[members, 0.25], [members.map((all) => all.filter((i) => mask[i])), 1]] : [[members, 1]]
      // One odd accession among thousands is what the eye is looking for, so no bar is too low to see.
      const top = ({length}) => length && Math.max(length, tallest / 60)
      const column = (value) => layers.flatMap(([bars, alpha]) => bars.map((samples, bin) => value(bin, samples, alpha)))
      figure.fill("bars", {
        left: column((bin) => edges[bin]),
        right: column((bin) => edges[bin + 1]),
        top: column((_, samples) => top(samples)),
        alpha: column((_, __, alpha) => alpha),
      })
    })
  }
}
