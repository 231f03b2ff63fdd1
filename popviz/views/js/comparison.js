// The same points coloured by two methods, with the confusion matrix between them.

import {accessions, count, fillMenu, h, inkOn} from "popviz/dom.js"
import {points} from "popviz/points.js"

// Pixels that the matrix may take across, where there are as many.
const ROOM = 400

// A group that is mostly one of ours, and most of it, takes its colour; no other group keeps that.
function matchedColours(ours, other) {
  const shared = other.sizes.map(() => ours.sizes.map(() => 0))
  other.labels.forEach((group, sample) => shared[group][ours.labels[sample]]++)
  const matched = shared.map((row, group) =>
    ours.colours[row.findIndex((both, i) => 2 * both > Math.max(ours.sizes[i], other.sizes[group]))])
  const free = other.colours.filter((colour, group) => matched[group] && !matched.includes(colour))
  return other.colours.map((colour, group) => matched[group] ?? (matched.includes(colour) ? free.pop() : colour))
}

/** @param {Context} context */
export default function ({store, el, data, figures, on}) {
  const [menu, matrix, status] = ["select", ".matrix", "[role=status]"].map((s) => el.querySelector(s))
  const [leftSide, rightSide] = el.querySelectorAll("[data-side]")
  let cells = []

  // The other method at this K, or at the nearest that it has, in colours that mean the same here.
  let painted
  function theirs() {
    const [ours, other] = [store.partition(), store.partition(menu.value, store.nearest(menu.value, store.state.k))]
    if (painted?.ours !== ours || painted.other !== other) {
      painted = {ours, other, partition: {...other, colours: matchedColours(ours, other)}}
    }
    return painted.partition
  }

  const asOther = Object.assign(Object.create(store), {partition: theirs, select: store.select.bind(store)})
  const dots = [points(leftSide, store, figures.left, () => data), points(rightSide, asOther, figures.right, () => data)]

  function badge(partition, group) {
    const background = partition.colours[group]
    return h("b", {title: store.name(group, partition), style: {background, color: inkOn(background)}}, `${group + 1}`)
  }

  function drawMatrix() {
    const [rows, columns] = [store.partition(), theirs()]
    const [ours, other] = [rows, columns].map(({method}) => store.method(method).name)
    const members = rows.sizes.map(() => columns.sizes.map(() => []))
    rows.labels.forEach((group, sample) => members[group][columns.labels[sample]].push(sample))
    // Each column goes under the row that holds most of it, so agreement lies along the diagonal.
    const home = columns.sizes.map((_, c) => members.reduce((best, row, r) => (row[c].length > members[best][c].length ? r : best), 0))
    const across = [...home.keys()].sort((a, b) => home[a] - home[b] || columns.sizes[b] - columns.sizes[a])

    cells = members.flatMap((row, r) => across.map((c) => {
      const samples = row[c]
      const share = samples.length / rows.sizes[r] || 0
      const title = `${ours} ${store.name(r, rows)}, ${other} ${store.name(c, columns)}: ${accessions(samples.length)}`
      const background = samples.length ? `color-mix(in srgb, var(--accent) ${15 + 85 * share}%, transparent)` : "var(--wash)"
      const button = h("button", {title, ariaLabel: title, tabIndex: -1, onclick: (event) => store.select(samples, event),
        style: {background, color: share > 0.7 ? "#fff" : ""}}, samples.length ? `${samples.length}` : "")
      return {button, samples}
    }))
    cells[0].button.tabIndex = 0
    const size = Math.min(46, Math.floor((Math.min(ROOM, el.clientWidth - 20) - 36) / columns.k) - 1)
    Object.assign(matrix.style, {
      gridTemplateColumns: `16px 20px repeat(${columns.k}, ${size}px)`,
      gridTemplateRows: `16px 18px repeat(${rows.k}, ${Math.min(size, Math.max(16, Math.floor(290 / rows.k)))}px)`,
      fontSize: size < 30 ? "9px" : "",
    })
    matrix.replaceChildren(
      h("span", {style: {gridArea: "1 / 1 / 3 / 3"}}),
      h("small", {style: {gridArea: "1 / 3 / 2 / -1"}}, other),
      h("small", {style: {gridArea: "3 / 1 / -1 / 2", writingMode: "vertical-rl", rotate: "180deg"}}, ours),
      ...across.map((c) => badge(columns, c)),
      ...members.flatMap((_, r) => [badge(rows, r), ...cells.slice(r * columns.k, (r + 1) * columns.k).map((cell) => cell.button)]))

    const [matched, rand] = data.agreement[`${rows.method} ${columns.method} ${rows.k}`] ?? []
    status.textContent = matched === undefined
      ? `${other} has no K = ${rows.k}; this is its K = ${columns.k}.`
      : `They agree on ${count(Math.round(matched * store.n))} of ${accessions(store.n)}.\nAdjusted Rand index: ${rand.toFixed(2)}.`
    leftSide.querySelector("h3").textContent = ours
  }

  function drawSelection() {
    const {mask} = store
    for (const {button, samples} of cells) {
      button.ariaPressed = Boolean(mask) && samples.length > 0 && samples.every((sample) => mask[sample])
    }
    for (const draw of dots) draw()
  }

  matrix.onkeydown = (event) => {
    const step = {ArrowLeft: -1, ArrowRight: 1, ArrowUp: -theirs().k, ArrowDown: theirs().k}[event.key]
    const next = step && cells[cells.findIndex(({button}) => button === event.target) + step]?.button
    if (!next) return
    event.preventDefault()
    ;[event.target.tabIndex, next.tabIndex] = [-1, 0]
    next.focus()
  }
  menu.onchange = () => store.choose("other", menu.value)
  on(["method", "views.other"], () => {
    const wish = store.choice("other") ?? data.other
    const others = store.methods.filter(({key}) => key !== store.state.method)
    fillMenu(menu, others.map(({key, name}) => [key, name]))
    menu.value = (others.find(({key}) => key === wish) ?? others.at(-1)).key
  })
  on(["method", "k", "named", "views.other"], drawMatrix)
  on(["method", "k", "named", "selected", "mixed", "views.other"], drawSelection)
}
