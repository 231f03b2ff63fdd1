// The passport table. Only the rows in sight exist, so its length costs nothing.

import {tableColumns} from "popviz/columns.js"
import {count, h, refill, swatch, textWidth} from "popviz/dom.js"
import {search} from "popviz/search.js"

const ROW = 24
const widthOf = (name) => Math.min(220, Math.max(110, 1.25 * textWidth(name) + 44))

/** @param {Context} context */
export default function ({store, el, on, keep}) {
  const [scroller, table, head, body] = [".table", "table", "thead", "tbody"].map((s) => el.querySelector(s))
  const [box, found] = [el.querySelector("[type=search]"), el.querySelector("[data-found]")]
  let columns = []
  let rows = []
  const sorting = () => store.choice("sort") ?? {id: null, sign: 1}
  let [anchor, cursor] = [0, -1]
  // The selection that comes first. One made in the table itself moves no rows.
  let [first, ownSelection] = [null, null]

  function arrange() {
    const [query, sort] = [box.value.trim(), sorting()]
    const cells = (sample) => columns.flatMap(({terms, text}) => (terms ?? text)(sample))
    rows = query ? search(store.ids.map((_, sample) => cells(sample)), query) : store.where(() => true)
    const key = columns.find((column) => column.id === sort.id)?.key
    if (key) rows.sort((a, b) => +isNaN(key(a)) - +isNaN(key(b)) || sort.sign * (key(a) - key(b)) || 0)
    if (first) rows = [...rows.filter((i) => first[i]), ...rows.filter((i) => !first[i])]
    found.hidden = !query || !rows.length
    el.querySelector("[role=status]").textContent = query ? `${count(rows.length)} found` : ""
    table.ariaRowCount = rows.length + 1
    drawRows()
  }

  function drawHead() {
    refill(head, [h("tr", {}, ...columns.map(({id, name, numeric}) => {
      const sign = sorting().id === id ? sorting().sign : 0
      const onclick = () => store.choose("sort", {id, sign: sign > 0 ? -1 : 1})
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
    store.select(samples, event, true)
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
  keep(box, "search")
  box.onkeydown = ({key}) => {
    if (key === "Enter") select(rows)
  }
  found.onclick = (event) => select(rows, event)

  on(["method", "k", "named", "mixed", "views.sort"], () => {
    columns = tableColumns(store)
    drawHead()
    arrange()
  })
  on(["views.search"], () => {
    [scroller.scrollTop, anchor, cursor] = [0, 0, -1]
    arrange()
  })
  on(["selected"], () => {
    if (ownSelection === true || ownSelection === store.state.selected) return drawRows()
    first = store.mask
    ;[scroller.scrollTop, anchor, cursor] = [0, 0, -1]
    arrange()
  })
}
