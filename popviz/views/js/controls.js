// The method picker, the K slider and the passport menu.

import {fillMenu, h} from "popviz/dom.js"

/** @param {Context} context */
export default function ({store, el, on}) {
  const name = `method-${Math.random()}`
  const radios = store.methods.map(({key}) =>
    h("input", {type: "radio", name, value: key, onchange: () => store.set({method: key})}))
  el.querySelector(".segments").append(
    ...radios.map((radio, i) => h("label", {}, radio, h("span", {}, store.methods[i].name))))

  // The slider moves over the places in the list of K, which may have gaps.
  const slider = el.querySelector("[type=range]")
  slider.oninput = () => store.set({k: store.ks()[slider.value - 1]})
  on(["method", "k"], () => {
    const {method, k} = store.state
    for (const radio of radios) radio.checked = radio.value === method
    Object.assign(slider, {min: 1, max: store.ks().length})
    slider.value = store.ks().indexOf(k) + 1
    slider.ariaValueText = el.querySelector("output").value = `K = ${k}`
  })

  const menu = el.querySelector("select")
  el.querySelector("[data-passport]").hidden = !store.passport.length
  fillMenu(menu, [[-1, "(none)"], ...store.passport.map((column, i) => [i, column.name])])
  menu.onchange = () => store.set({color_by: store.passport[menu.value]?.name ?? null})
  on(["color_by"], () => (menu.value = store.passport.indexOf(store.column)))
}
