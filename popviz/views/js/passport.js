// The legend of the passport column: its values, and the ramp if they are numbers.

import {accessions, h, swatch} from "popviz/dom.js"

/** @param {Context} context */
export default function ({store, el, on}) {
  on(["color_by"], () => {
    const legend = el.querySelector(".legend")
    const {column} = store
    el.classList.toggle("empty", !column)
    if (!column) return legend.replaceChildren()
    const {names, colours, classes, shades, limits} = column.scale
    const chips = names.map((name, code) => {
      const members = store.where((sample) => classes[sample] === code)
      const title = `${name}: ${accessions(members.length)}`
      const onclick = (event) => store.select(members, event)
      return h("button", {className: "chip", title, onclick}, swatch(colours[code]), h("span", {}, name))
    })
    const short = (number) => `${+number.toPrecision(6)}`
    const gradient = limits && `linear-gradient(to right, ${shades.slice(0, -1)})`
    const ramp = limits && h("span", {className: "ramp"}, short(limits[0]), swatch(gradient), short(limits[1]))
    legend.replaceChildren(...(ramp ? [ramp] : []), ...chips)
  })
}
