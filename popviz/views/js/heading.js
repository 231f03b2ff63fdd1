// The size of the selection, and the buttons that analyse it again and lead back up, and Export.

import {count} from "popviz/dom.js"
import {download, fileName, groupRows} from "popviz/export.js"

/** @param {Context} context */
export default function ({store, el, data, on}) {
  const [up, down, clear, all, some] = ["up", "down", "clear", "export", "selection"].map((name) => el.querySelector(`[data-${name}]`))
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
  all.onclick = () => download(fileName(store, "groups"), groupRows(store, store.where(() => true), data.level, data.left_out))
  some.onclick = () => download(fileName(store, "selection"), groupRows(store, store.state.selected, data.level))
  on(["selected"], () => {
    const size = store.state.selected.length
    el.querySelector("[role=status]").textContent = size ? `${count(size)} selected` : ""
    clear.hidden = some.hidden = !size
    down.hidden = !data.divisible || size < 3 || size === store.n
    alert.hidden = true
  })
}
