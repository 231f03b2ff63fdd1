// The passport table. Only the rows in sight exist, so its length costs nothing.

import {tableColumns} from "popviz/columns.js"
import {count, h, refill, swatch, textWidth} from "popviz/dom.js"

const ROW = 24
const widthOf = (name) => Math.min(220, Math.max(110, 1.25 * textWidth(name) + 44))

/** @param {Context} context */
export default function ({store, el, on}) {
  const [scroller, table, head, body] = [".table", "table", "thead", "tbody"].map((s) => el.querySelector(s))
  const [search, found] = [el.querySelector("[type=search]"), el.querySelector("[data-found]")]
  let columns = []
  let rows = []
  let sort = {id: null, sign: 1}
  let [anchor, cursor] = [0, -1]
  // The selection that comes first. One made in the table itself moves no rows.
  let [first, ownSelection] = [null, null]

  function arrange() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean)
    rows = store.where((sample) => {
      const text = words.length ? columns.map((column) => column.text(sample)).join("\n").toLowerCase() : ""
      return words.every((word) => text.includes(word))
    })
    const key = columns.find((column) => column.id === sort.id)?.key
    if (key) rows.sort((a, b) => +isNaN(key(a)) - +isNaN(key(b)) || sort.sign * (key(a) - key(b)) || 0)
    if (first) rows = [...rows.filter((i) => first[i]), ...rows.filter((i) => !first[i])]
    found.hidden = !words.length || !rows.length
    el.querySelector("[role=status]").textContent = words.length ? `${count(rows.length)} found` : ""
    table.ariaRowCount = rows.length + 1
    drawRows()
  }

  function drawHead() {
    refill(head, [h("tr", {}, ...columns.map(({id, name, numeric}) => {
      const sign = sort.id === id ? sort.sign : 0
      const onclick = () => {
        sort = {id, sign: sign > 0 ? -1 : 1}
        drawHead()
        arrange()
      }
      const ariaSort = ["descending", "none", "ascending"][sign + 1]
      const style = {width: `${widthOf(name)}px`}
      return h("th", {ariaSort, style, className: numeric ? "number" : ""}, h("button", {onclick, title: name}, name))
    }))])
  }

  function drawRows() {
    const start = Math.max(0, Math.min(Math.floor(scroller.scrollTop / ROW), rows.length) - 4)
    const stop = Math.min(rows.length, start + Math.ceil(parseInt(scroller.style.height) / ROW) + 8)
    const spacer = (size) => h("tr", {ariaHidden: true, style: {height: `${size * ROW}px`}})
    const line = (sample, i) => h("tr", {
      ariaSelected: Boolean(store.mask?.[sample]),
      ariaRowIndex: start + i + 2,
      className: start + i === cursor ? "cursor" : "",
      onclick: (event) => choose(start + i, event),
    }, ...columns.map(({text, colour, numeric}) =>
      h("td", {title: text(sample), className: numeric ? "number" : ""}, colour && swatch(colour(sample)), text(sample))))
    body.replaceChildren(spacer(start), ...rows.slice(start, stop).map(line), spacer(rows.length - stop))
  }

  function select(samples, event) {
    ownSelection = true
    store.select(samples, event)
    ownSelection = store.state.selected
  }

  function choose(row, {shiftKey, ctrlKey = false, metaKey = false}) {
    cursor = row
    if (!shiftKey) anchor = row
    select(rows.slice(Math.min(anchor, row), Math.max(anchor, row) + 1), {ctrlKey, metaKey})
    drawRows()
  }

  scroller.onscroll = drawRows
  scroller.onkeydown = (event) => {
    const step = {ArrowUp: -1, ArrowDown: 1}[event.key]
    if (!step || !rows.length) return
    event.preventDefault()
    choose(Math.max(0, Math.min(rows.length - 1, cursor + step)), {shiftKey: event.shiftKey})
    const lowest = (cursor + 2) * ROW + 2 - scroller.clientHeight
    scroller.scrollTop = Math.min(cursor * ROW, Math.max(scroller.scrollTop, lowest))
  }
  search.oninput = () => {
    [scroller.scrollTop, anchor, cursor] = [0, 0, -1]
    arrange()
  }
  search.onkeydown = ({key}) => {
    if (key === "Enter") select(rows)
  }
  found.onclick = (event) => select(rows, event)

  on(["method", "k", "named", "mixed"], () => {
    columns = tableColumns(store)
    drawHead()
    arrange()
  })
  on(["selected"], () => {
    if (ownSelection === true || ownSelection === store.state.selected) return drawRows()
    first = store.mask
    ;[scroller.scrollTop, anchor, cursor] = [0, 0, -1]
    arrange()
  })
}
