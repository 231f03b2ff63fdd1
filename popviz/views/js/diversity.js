// Puts the groups' names in the table that Python drew.

import {download, fileName} from "popviz/export.js"

/** @param {Context} context */
export default function ({store, el, on}) {
  on(["named"], () => el.querySelectorAll("[data-group]").forEach((cell, group) => (cell.textContent = store.name(group))))
  el.querySelector("[data-download]").onclick = () => download(fileName(store, "diversity"),
    [...el.querySelectorAll("tr")].map((row) => [...row.cells].map((cell) => cell.textContent)))
}
