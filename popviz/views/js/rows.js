// What the two kinds of bar chart share: a row for each K and a panel for each method.

// The partitions of one panel, from the top; undefined where its method lacks that K.
/** @param {Store} store */
export function rowsOf(store, {ks, methods}, panel) {
  return (ks ?? [store.state.k]).map((k) => store.partition(methods?.[panel], k))
}

// K beside each row, which is one unit high, and the method above a panel that is tied to one.
/** @param {Store} store */
export function rowLabels(figure, store, {ks, methods}, rows) {
  const {left, width} = figure.frame
  const labels = (ks ?? [store.state.k]).map((k, row) =>
    ({text: `K = ${k}`, left, top: figure.top(rows.length - row - 0.5), className: "side"}))
  const method = (ks || methods) && rows.find(Boolean)?.method
  if (method) labels.push({text: store.method(method).name, left: left + width / 2, top: 9, className: "head"})
  return labels
}
