// Tables as CSV files, made here so that they need no Python. The groups' columns are export.py's.

import {h} from "popviz/dom.js"

// As in readers/formulas.py: an apostrophe goes before text that a spreadsheet would run.
const FORMULA = /^'*\s*[-=+@]/

export function csv(rows) {
  const cell = (value) => {
    const text = typeof value === "string" && FORMULA.test(value) ? `'${value}` : `${value ?? ""}`
    return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text
  }
  // Without the byte order mark, Excel takes the file for a legacy encoding.
  return `\ufeff${rows.map((row) => `${row.map(cell).join()}\r\n`).join("")}`
}

export function download(name, rows) {
  const href = URL.createObjectURL(new Blob([csv(rows)], {type: "text/csv"}))
  h("a", {href, download: `${name}.csv`}).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}

/** @param {Store} store */
export const fileName = (store, what) => `${what}_${store.state.method}_K${store.state.k}`

// The header, a row for each of `samples`, and one for each {id, reason, passport} of `leftOut`.
/** @param {Store} store */
export function groupRows(store, samples, level, leftOut = []) {
  const partition = store.partition()
  const {k, labels, shares} = partition
  const groups = [...partition.sizes.keys()]
  const named = groups.some((group) => store.givenName(group))
  /** @type {[string, (sample: number) => any][]} */
  const columns = [["group", (i) => labels[i] + 1]]
  if (named) columns.push(["group_name", (i) => store.name(labels[i])])
  for (const g of shares ? groups : []) columns.push([`Q${g + 1}`, (i) => shares[i * k + g] / store.whole])
  columns.push(["mixed", (i) => (store.isMixed(i, partition) ? "yes" : "no")])

  const own = ["id", ...columns.map(([name]) => name), "method", "K", "level", "left_out"]
  const free = ({name}) => (own.some((one) => one.toLowerCase() === name.toLowerCase()) ? `passport_${name}` : name)
  const cut = [store.method().name, k, level]
  const typed = (text, column) => (store.passport[column].numeric && isFinite(parseFloat(text)) ? +text : text)
  return [
    [...own, ...store.passport.map(free)],
    ...samples.map((i) => [store.ids[i], ...columns.map(([, value]) => value(i)), ...cut, "",
      ...store.passport.map(({values, codes}) => values[codes[i]]).map(typed)]),
    ...leftOut.map(({id, reason, passport}) => [id, ...columns.map(() => ""), ...cut, reason, ...passport.map(typed)]),
  ]
}
