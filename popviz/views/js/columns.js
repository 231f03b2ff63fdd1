// The columns of the table: id, group, ancestry share where there is one, and the passport.
// Each has a name, text(sample), and key(sample) to sort by: a number, or NaN for a blank.
// A search looks at terms(sample) where there are any, and else at the text.

const collator = new Intl.Collator("en", {numeric: true})
const ranks = new WeakMap()

function rankOf(values) {
  if (!ranks.has(values)) {
    const rank = new Float64Array(values.length)
    const sorted = [...values.keys()].sort((a, b) => collator.compare(values[a], values[b]))
    sorted.forEach((index, place) => (rank[index] = values[index] === "" ? NaN : place))
    ranks.set(values, rank)
  }
  return ranks.get(values)
}

/** @param {Store} store */
export function tableColumns(store) {
  const partition = store.partition()
  const {labels, largest, colours} = partition
  const names = colours.map((_, group) => store.name(group, partition))
  const id = {name: "Accession", text: (i) => store.ids[i], key: (i) => rankOf(store.ids)[i]}
  const group = {
    name: "Genetic group",
    text: (i) => names[labels[i]] + (store.isMixed(i, partition) ? " (mixed)" : ""),
    terms: (i) => [names[labels[i]], `Group ${labels[i] + 1}`, store.isMixed(i, partition) ? "mixed" : ""],
    key: (i) => labels[i],
    colour: (i) => colours[labels[i]],
  }
  const share = largest && {name: "Share", numeric: true, text: (i) => largest[i].toFixed(2), key: (i) => largest[i]}
  const passport = store.passport.map(({name, values, codes, numeric}) => ({
    name,
    numeric,
    text: (i) => values[codes[i]],
    key: (i) => (numeric ? parseFloat(values[codes[i]]) : rankOf(values)[codes[i]]),
  }))
  return [id, group, share, ...passport].filter(Boolean).map((column, i, all) =>
    ({...column, id: i < all.length - passport.length ? column.name : `passport ${column.name}`}))
}
