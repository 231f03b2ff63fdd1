// The size of the selection, and the buttons that analyse it again and lead back up.

import {count} from "popviz/dom.js"

/** @param {Context} context */
export default function ({store, el, data, on}) {
  const [up, down, clear] = ["up", "down", "clear"].map((name) => el.querySelector(`[data-${name}]`))
  const alert = el.querySelector("[role=alert]")

  // When all goes well, Python answers with a whole new page.
  function go(button, direction) {
    const text = button.textContent
    Object.assign(button, {disabled: true, textContent: direction === "down" ? "Analysing…" : text})
    store.link.request({go: direction}, (problem) => {
      Object.assign(alert, {textContent: problem, hidden: false})
      Object.assign(button, {disabled: false, textContent: text})
    })
  }

  up.onclick = () => go(up, "up")
  down.onclick = () => go(down, "down")
  clear.onclick = () => store.select([])
  on(["selected"], () => {
    const size = store.state.selected.length
    el.querySelector("[role=status]").textContent = size ? `${count(size)} selected` : ""
    clear.hidden = !size
    down.hidden = !data.divisible || size < 3 || size === store.n
    alert.hidden = true
  })
}
