// A bar for each sample: a row for each K and a panel for each method, all in one order.

import {count, fillMenu} from "popviz/dom.js"
import {alongSamples, runs, seen, show, stack, strip} from "popviz/raster.js"
import {rowLabels, rowsOf} from "popviz/rows.js"
import {dividers, sectionLabels, sectionOrder} from "popviz/sections.js"

const STRIP = 10
const GAP = 4

/** @param {Context} context */
export default function ({store, el, data, figures, on}) {
  const panels = Object.keys(figures).sort().map((name) => figures[name])
  const menu = el.querySelector("[data-order]")
  const sectionTools = el.querySelector("[data-sections]")
  const [sectionMenu, ...movers] = sectionTools.children
  let order, sorting, places
  const wishes = () => store.choice("sections") ?? {}
  const wish = (order) => store.choose("sections", {...wishes(), [store.column.name]: order})

  // The finest grouping on show sets the order, with ancestry preferred since it ranks within groups.
  function lead() {
    const finest = panels.map((_, i) => rowsOf(store, data, i).findLast(Boolean)).filter(Boolean)
    return finest.find((partition) => partition.shares) ?? finest[0] ?? store.partition()
  }

  function arrange() {
    const {column} = store
    const leaves = store.leaves[store.method(lead().method).tree]
    const offered = [column && ["passport", "passport"], ["group", "genetic group"], leaves && ["tree", "tree"]]
    const choices = offered.filter(Boolean)
    sorting = choices.some(([key]) => key === store.state.order) ? store.state.order : "group"
    order = sorting === "tree" ? leaves : lead().order
    if (sorting === "passport") {
      const {sections, section} = column.scale
      const wished = Object.hasOwn(wishes(), column.name) ? wishes()[column.name] : "name"
      const members = sections.map(() => [])
      for (const sample of order) members[section[sample]].push(sample)
      places = sectionOrder(column, wished, lead())
      order = Int32Array.from(places.flatMap((code) => members[code]))
      sectionMenu.value = Array.isArray(wished) ? "own" : wished
      const picked = new Set(store.state.selected.map((sample) => section[sample]))
      for (const mover of movers) mover.hidden = picked.size !== 1
    }
    sectionTools.hidden = sorting !== "passport"
    if (menu.dataset.choices !== choices.join()) fillMenu(menu, choices)
    Object.assign(menu, {value: sorting}).dataset.choices = choices.join()
  }

  // Each row is one unit high, the first at the top; the passport strip hangs below zero.
  function drawPanel(figure, rows) {
    const {column, mask} = store
    const below = column ? STRIP : 0
    const pixel = rows.length / (figure.frame.height - below)
    figure.yRange = [-below * pixel, rows.length]
    const images = rows.flatMap((partition, row) => {
      const span = [rows.length - row - 1 + GAP * pixel, rows.length - row]
      return partition ? [stack(figure, order, mask, span, partition)] : []
    })
    if (column) {
      images.push(strip(figure, order, mask, [-below * pixel, 0], column.scale.shade, column.scale.shades))
    }
    show(figure, "bars", images)

    const partition = lead()
    const [codes, nameOf] = sorting === "passport"
      ? [column.scale.section, (code) => column.scale.sections[code]]
      : [partition.labels, (code) => store.givenName(code, partition) ?? `${code + 1}`]
    const stretches = sorting === "tree" ? [] : runs(order, codes)
    figure.label([...rowLabels(figure, store, data, rows), ...dividers(figure, stretches), ...footers(figure, stretches, nameOf)])
  }

  // Zoomed far in, the samples' own ids replace the names of the sections.
  function footers(figure, stretches, nameOf) {
    const [from, to] = figure.xRange
    if (figure.frame.width / (to - from) < 30) return sectionLabels(figure, stretches, nameOf)
    const each = Array.from(order, (code, start) => ({code, start, stop: start + 1}))
    return sectionLabels(figure, each.filter((one) => seen(figure, one).width > 0), (i) => store.ids[i])
  }

  const mixed = el.querySelector("[data-mixed]")
  const [mixedButton, threshold] = mixed.children
  function countMixed() {
    const partition = lead()
    const samples = store.where((sample) => store.isMixed(sample, partition))
    mixed.hidden = !partition.shares || data.ks !== null
    mixedButton.textContent = `${count(samples.length)} mixed`
    mixedButton.onclick = (event) => store.select(samples, event)
    threshold.value = store.state.mixed
  }
  threshold.onchange = () => {
    if (threshold.value !== "") store.set({mixed: Math.min(1, Math.max(0, threshold.valueAsNumber))})
    countMixed()
  }
  menu.onchange = () => store.set({order: menu.value})
  sectionMenu.onchange = () => wish(sectionMenu.value)
  movers.forEach((mover, right) => (mover.onclick = () => {
    const {sections, section} = store.column.scale
    const from = places.indexOf(section[store.state.selected[0]])
    const moved = places.toSpliced(from, 1).toSpliced(Math.max(0, from + (right ? 1 : -1)), 0, places[from])
    wish(moved.map((code) => sections[code]))
  }))

  arrange()
  const zoom = alongSamples(el, store, panels, () => order)
  panels.forEach((figure, panel) => {
    const sampleAt = ({x}) => order[Math.min(Math.floor(x), store.n - 1)]
    const rowAt = ({y}) => rowsOf(store, data, panel).at(-1 - Math.max(0, Math.floor(y)))
    figure.onHover((point) => store.describe(sampleAt(point), rowAt(point) ?? lead()))
    figure.onClick((point, event) => {
      const section = store.column?.scale.section
      const alike = (sample) => section[sample] === section[sampleAt(point)]
      store.select(point.y < 0 ? store.where(alike) : [sampleAt(point)], event)
    })
  })
  on(["method", "k", "color_by", "selected", "order", "named", "views.sections"], () => {
    arrange()
    panels.forEach((figure, panel) => drawPanel(figure, rowsOf(store, data, panel)))
    zoom()
  })
  on(["method", "k", "mixed"], countMixed)
}
