// A list whose rows each stand for some samples. Rows are added as they are scrolled to.

import {h} from "popviz/dom.js"
import {download, fileName} from "popviz/export.js"

const BATCH = 60

/** @param {Context} context */
export default function ({store, el, data: {rows, samples}, on}) {
  const [scroller, body] = [".table", "tbody"].map((s) => el.querySelector(s))
  let order = [...rows.keys()]
  let [anchor, cursor, own] = [0, -1, null]
  const chosen = (row) => Boolean(store.mask && samples[row].length) && samples[row].every((sample) => store.mask[sample])
  const texts = (row) => rows[row].map((cell) => (typeof cell === "number" ? store.name(cell - 1) : cell))

  function grow(size) {
    const start = body.rows.length
    body.append(...order.slice(start, size).map((row, i) =>
      h("tr", {ariaSelected: chosen(row), onclick: (event) => choose(start + i, event)},
        ...texts(row).map((text) => h("td", {title: text}, text)))))
  }

  function mark() {
    for (const [place, line] of [...body.rows].entries()) {
      line.ariaSelected = chosen(order[place])
      line.className = place === cursor ? "cursor" : ""
    }
  }

  function choose(place, {shiftKey, ctrlKey = false, metaKey = false}) {
    cursor = place
    if (!shiftKey) anchor = place
    const run = order.slice(Math.min(anchor, place), Math.max(anchor, place) + 1)
    own = true
    store.select(run.flatMap((row) => samples[row]), {ctrlKey, metaKey})
    own = store.state.selected
    mark()
  }

  scroller.onscroll = () => {
    if (scroller.scrollTop + 2 * scroller.clientHeight > scroller.scrollHeight) grow(body.rows.length + BATCH)
  }
  scroller.onkeydown = (event) => {
    const step = {ArrowUp: -1, ArrowDown: 1}[event.key]
    if (!step) return
    event.preventDefault()
    grow(cursor + BATCH)
    choose(Math.max(0, Math.min(rows.length - 1, cursor + step)), {shiftKey: event.shiftKey})
    body.rows[cursor].style.scrollMarginTop = "26px"
    body.rows[cursor].scrollIntoView({block: "nearest"})
  }
  el.querySelector("[data-all]").onclick = (event) => store.select(samples.flat(), event)
  el.querySelector("[data-all]").hidden = !samples.some((some) => some.length)
  el.querySelector("[data-download]").onclick = () => download(fileName(store, el.dataset.view.toLowerCase()),
    [[...el.querySelectorAll("th")].map((cell) => cell.textContent), ...[...rows.keys()].map(texts)])

  // A selection made in another view comes to the top; one made here moves no rows.
  on(["selected"], () => {
    if (own === true || own === store.state.selected) return mark()
    const all = [...rows.keys()]
    order = [...all.filter(chosen), ...all.filter((row) => !chosen(row))]
    ;[scroller.scrollTop, anchor, cursor] = [0, 0, -1]
    body.replaceChildren()
    grow(BATCH)
  })
  on(["named"], () => {
    const shown = body.rows.length
    body.replaceChildren()
    grow(shown)
  })
}
