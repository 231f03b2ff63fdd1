// The map: a pie of groups, or of passport values, wherever there are accessions.

import {accessions, count, fillMenu, h} from "popviz/dom.js"
import {zoomButton} from "popviz/figure.js"
import {gather} from "popviz/pies.js"
import {extent, inside, padded} from "popviz/points.js"

// Degrees of latitude that the closest automatic zoom still shows.
const CLOSEST = 4

/** @param {Context} context */
export default function ({store, el, data, figures: {map: figure}, on, keep}) {
  const {x, y, country, countries, exact, borders} = data
  const placed = store.where((i) => !isNaN(x[i]))
  const spots = [...Map.groupBy(placed, (i) => `${x[i]} ${y[i]} ${country[i]}`).values()]
  const [countryMenu, colourMenu] = el.querySelectorAll("select")
  let [pies, framed, size] = [[], "", ""]

  // The world three times over, so that any stretch of longitude has its coasts.
  const copies = (axis, turn) => [-1, 0, 1].flatMap((copy) =>
    Array.from({length: borders.length / 2}, (_, i) => borders[2 * i + axis] + copy * turn))
  figure.fill("borders", {x: Float32Array.from(copies(0, 360)), y: Float32Array.from(copies(1, 0))})

  // Ranges around some samples in which a kilometre is as long across as it is up, at the middle.
  function fit(samples) {
    const shown = samples?.filter((i) => !isNaN(x[i]))
    const [[west, east], [south, north]] = [x, y].map((v) => padded(extent(v, shown?.length ? shown : placed), 0.1))
    const [across, up] = [(west + east) / 2, (south + north) / 2]
    const shape = figure.frame.width / figure.frame.height / Math.max(0.3, Math.cos((up * Math.PI) / 180))
    const half = Math.max(CLOSEST, north - south, (east - west) / shape) / 2
    return [[across - half * shape, across + half * shape], [up - half, up + half]]
  }
  const zoom = zoomButton(el, store, [figure], fit)

  function place() {
    const {width, height} = figure.frame
    if (size !== (size = `${width} ${height}`)) [figure.xRange, figure.yRange] = fit(null)
    if (framed === (framed = `${size} ${figure.xRange} ${figure.yRange}`)) return
    const inSight = spots
      .map((samples) => ({samples, country: country[samples[0]], left: figure.left(x[samples[0]]), top: figure.top(y[samples[0]])}))
      .filter(({left, top}) => figure.frame.contains(left, top))
    // Large pies suit a few countries, but would swallow their neighbours among many collecting sites.
    const crowding = Math.min(3, Math.max(1, Math.sqrt(inSight.length / 25)))
    pies = gather(inSight, placed.length, Math.min(width / 16, height / 7) / crowding)
  }

  // What the pies are divided into: names, colours, and how much of each some samples hold.
  function slices() {
    const [partition, {column}] = [store.partition(), store]
    const passport = colourMenu.value === "passport" && column?.scale
    const {k, shares, labels, colours} = partition
    const names = passport ? passport.names : colours.map((_, group) => store.name(group))
    function amounts(samples) {
      const sums = names.map(() => 0)
      for (const i of samples) {
        if (passport || !shares) sums[(passport ? passport.classes : labels)[i]]++
        else for (let g = 0; g < k; g++) sums[g] += shares[i * k + g] / store.whole
      }
      return sums
    }
    return {names, colours: passport ? passport.colours : colours, amounts}
  }

  function draw() {
    place()
    const [{colours, amounts}, {mask}] = [slices(), store]
    const inks = colours.map((hex) => parseInt(hex.slice(1), 16) * 256)
    const wedges = {x: [], y: [], radius: [], start: [], end: [], colour: []}
    function addPie(samples, [anchor], radius, opacity) {
      const sums = amounts(samples)
      const total = sums.reduce((a, b) => a + b)
      let start = Math.PI / 2
      sums.forEach((sum, slice) => {
        if (!sum) return
        const end = start + (2 * Math.PI * sum) / total
        const wedge = {x: x[anchor], y: y[anchor], radius, start, end, colour: inks[slice] + opacity}
        for (const key in wedge) wedges[key].push(wedge[key])
        start = end
      })
    }
    // The selected accessions of a pie make a smaller pie of their own on top of it.
    for (const {samples, radius} of pies) {
      addPie(samples, samples, radius, mask ? 45 : 235)
      const chosen = mask ? samples.filter((i) => mask[i]) : []
      const inner = Math.max(3.5, radius * Math.sqrt(chosen.length / samples.length))
      if (chosen.length) addPie(chosen, samples, inner, 255)
    }
    figure.fill("wedges", wedges)
    zoom()
  }

  const pieAt = (point) => pies.findLast(({left, top, radius}) =>
    Math.hypot(left - point.left, top - point.top) <= radius + 2)
  const largestFirst = (pairs) => pairs.filter(([, amount]) => amount > 0).sort((a, b) => b[1] - a[1])

  figure.onHover((point) => {
    const samples = pieAt(point)?.samples
    if (!samples) return null
    const byCountry = Map.groupBy(samples.filter((i) => country[i] >= 0), (i) => countries[country[i]])
    const where = largestFirst([...byCountry].map(([name, some]) => [name, some.length])).map(([name]) => name)
    const more = where.length > 3 ? ` and ${where.length - 3} more` : ""
    const origin = where.length ? [where.slice(0, 3).join(", ") + more] : []
    if (samples.length === 1) return [...store.describe(samples[0]), ...origin]
    const {names, amounts} = slices()
    const parts = largestFirst(amounts(samples).map((sum, slice) => [names[slice], sum])).slice(0, 5)
    const lines = parts.map(([name, sum]) => `${name}: ${Math.round((100 * sum) / samples.length)}%`)
    return [accessions(samples.length), ...origin, ...lines]
  })
  figure.onClick((point, event) => store.select(pieAt(point)?.samples ?? [], event))
  figure.onRegion((polygon, event) => {
    const circled = pies.filter(({samples: [i]}) => inside(x[i], y[i], polygon))
    store.select(circled.flatMap((pie) => pie.samples), event)
  })

  fillMenu(colourMenu, [["group", "By group"], ["passport", "By passport"]])
  fillMenu(countryMenu, [[-1, "Country…"], ...countries.entries()])
  countryMenu.hidden = !countries.length
  keep(colourMenu, "pies")
  const ofCountry = () => store.where((i) => country[i] >= 0 && country[i] === +countryMenu.value)
  countryMenu.onchange = () => store.select(ofCountry())

  /** @type {[string, number[]][]} */
  const counts = [
    ["at their coordinates", placed.filter((i) => exact[i])],
    ["in the middle of their country", placed.filter((i) => !exact[i])],
    ["not on the map", store.where((i) => isNaN(x[i]))],
  ]
  el.querySelector("[data-counts]").append(...counts.filter(([, samples]) => samples.length).map(([text, samples]) =>
    h("button", {className: "chip", title: "Select them", onclick: (event) => store.select(samples, event)},
      h("small", {}, `${count(samples.length)} ${text}`))))

  on(["selected"], () => `${ofCountry()}` === `${store.state.selected}` || (countryMenu.value = -1))
  on(["color_by"], () => (colourMenu.hidden = !store.column))
  on(["method", "k", "color_by", "selected", "views.pies"], draw)
}
