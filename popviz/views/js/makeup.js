// A bar for each group, divided among the passport values of its samples.

import {accessions, count, inkOn, textWidth} from "popviz/dom.js"
import {rowLabels, rowsOf} from "popviz/rows.js"

// Pixels under each row, for the groups' numbers and sizes.
const FOOT = 36
// A bar narrower than this many pixels has its number under it, as a name would be cut to nothing.
const NAME_ROOM = 48

/** @param {Context} context */
export default function ({store, el, data, figures, on}) {
  const hint = el.querySelector(".hint")
  const usual = hint.textContent

  Object.keys(figures).sort().forEach((name, panel) => {
    const figure = figures[name]
    let blocks = []

    function addRow(partition, floor, foot, places, labels) {
      const {classes, colours, names} = store.column.scale
      const members = partition.sizes.map(() => names.map(() => []))
      partition.labels.forEach((group, sample) => members[group][classes[sample]].push(sample))
      members.forEach((byClass, group) => {
        const [left, right] = [(group + 0.08) / places, (group + 0.92) / places]
        const size = partition.sizes[group]
        let top = floor + 1
        byClass.forEach((samples, code) => {
          if (!samples.length) return
          const bottom = top - ((1 - foot) * samples.length) / size
          const alpha = !store.mask || samples.some((sample) => store.mask[sample]) ? 1 : 0.2
          const lines = [names[code], `${accessions(samples.length)}, ` +
            `${Math.round((100 * samples.length) / size)}% of ${store.name(group, partition)}`]
          blocks.push({left, right, bottom, top, colour: colours[code], alpha, samples, lines})
          const room = figure.left(right) - figure.left(left) - 6
          if (figure.top(bottom) - figure.top(top) > 16 && room > Math.min(60, textWidth(names[code]))) {
            labels.push({text: names[code], left: figure.left((left + right) / 2),
              top: figure.top((top + bottom) / 2),
              style: {color: alpha < 1 ? "" : inkOn(colours[code]), maxWidth: `${room}px`}})
          }
          top = bottom
        })
        const [middle, under] = [figure.left((left + right) / 2), figure.top(floor + foot)]
        const colour = partition.colours[group]
        const maxWidth = `${figure.frame.width / places - 2}px`
        const given = figure.frame.width / places > NAME_ROOM && store.givenName(group, partition)
        labels.push(
          {text: given || `${group + 1}`, left: middle, top: under + 11,
            className: "badge", style: {background: colour, color: inkOn(colour), maxWidth}},
          {text: count(size), left: middle, top: under + 26})
      })
    }

    on(["method", "k", "color_by", "selected", "named"], () => {
      hint.textContent = store.column ? usual : "Choose a passport column"
      const rows = store.column ? rowsOf(store, data, panel) : []
      const labels = []
      blocks = []
      figure.yRange = [0, rows.length || 1]
      const places = Math.max(...(data.ks ?? [store.state.k]))
      const foot = (FOOT * rows.length) / figure.frame.height
      rows.forEach((partition, row) => partition && addRow(partition, rows.length - row - 1, foot, places, labels))
      figure.fillRows("blocks", blocks)
      figure.label(rows.length ? [...rowLabels(figure, store, data, rows), ...labels] : [])
    })

    const blockAt = ({x, y}) => blocks.find((b) => x >= b.left && x <= b.right && y >= b.bottom && y <= b.top)
    figure.onHover((point) => blockAt(point)?.lines)
    figure.onClick((point, event) => store.select(blockAt(point)?.samples ?? [], event))
  })
}
