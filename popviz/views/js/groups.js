// The legend of the groups. It never gets lower again, so what is below does not jump to and fro with K.

import {accessions, count, h, inkOn, refill} from "popviz/dom.js"

/** @param {Context} context */
export default function ({store, el, on}) {
  const legend = el.querySelector(".legend")
  const rename = el.querySelector("[data-rename]")
  let naming = false

  const badge = ({colours}, group) =>
    h("b", {style: {background: colours[group], color: inkOn(colours[group])}}, `${group + 1}`)

  function field(partition, group) {
    const input = h("input", {value: store.givenName(group) ?? "", placeholder: `Group ${group + 1}`})
    input.ariaLabel = `Name of group ${group + 1}`
    input.oninput = () => {
      const named = {...store.state.named, [partition.keys[group]]: input.value.trim()}
      store.set({named: Object.fromEntries(Object.entries(named).filter(([, name]) => name))})
    }
    input.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== "Escape") return
      event.preventDefault()
      toggle()
    }
    return h("label", {className: "chip"}, badge(partition, group), input)
  }

  function chip(partition, group) {
    const size = partition.sizes[group]
    const name = partition.k <= 6 ? store.name(group) : store.givenName(group)
    const title = `${store.name(group)}: ${accessions(size)}`
    const onclick = (event) => store.select(store.where((i) => partition.labels[i] === group), event)
    return h("button", {className: "chip", title, ariaLabel: title, onclick},
      badge(partition, group),
      name && h("span", {}, name),
      h("small", {}, count(size)))
  }

  function draw() {
    const partition = store.partition()
    refill(legend, partition.sizes.map((_, group) => (naming ? field : chip)(partition, group)))
    legend.style.minHeight = naming ? "" : `${legend.offsetHeight}px`
    rename.textContent = naming ? "Done" : "Name groups"
  }

  function toggle() {
    naming = !naming
    legend.style.minHeight = ""
    draw()
    ;(naming ? legend.querySelector("input") : rename).focus()
  }

  rename.onclick = toggle
  on(["method", "k"], draw)
  on(["named"], () => naming || draw())
}
