// A dot for each sample on a figure made with `theme.points` and `theme.lasso`: colours, hover,
// click, lasso and the zoom button. Samples whose x or y is NaN are left out.

import {zoomButton} from "popviz/figure.js"

export function inside(x, y, polygon) {
  let within = false
  for (let i = 0, j = polygon.x.length - 1; i < polygon.x.length; j = i++) {
    const [x0, y0, x1, y1] = [polygon.x[i], polygon.y[i], polygon.x[j], polygon.y[j]]
    if (y0 > y !== y1 > y && x < x0 + ((x1 - x0) * (y - y0)) / (y1 - y0)) within = !within
  }
  return within
}

export function extent(values, samples) {
  let [low, high] = [Infinity, -Infinity]
  for (const sample of samples) {
    if (values[sample] < low) low = values[sample]
    if (values[sample] > high) high = values[sample]
  }
  return [low, high]
}

/** @param {number[]} range */
export function padded([low, high], share = 0.06) {
  if (!(low <= high)) return [0, 1]
  const margin = (high - low) * share || Math.abs(low) * share || 1
  return [low - margin, high + margin]
}

function rareOnTop(samples, classes) {
  const byClass = [...Map.groupBy(samples, (sample) => classes[sample]).values()]
  return byClass.sort((a, b) => b.length - a.length).flat()
}

// `place()` gives {x, y}, an array each. `fit(xRange, yRange)` may adjust the ranges shown.
// Returns draw(byPassport), to call on updates.
/** @param {Store} store */
export function points(el, store, figure, place, fit = (x, y) => [x, y]) {
  const everyone = store.where(() => true)
  // A fixed shuffle, so that no group hides the others just by coming last in the file.
  const scramble = (sample) => Math.imul(sample + 1, 2654435761) >>> 0
  const shuffled = everyone.toSorted((a, b) => scramble(a) - scramble(b))

  function nearest({left, top}) {
    const {x, y} = place()
    const [dx, dy] = [figure.left(0) - left, figure.top(0) - top]
    const [wide, high] = [figure.left(1) - figure.left(0), figure.top(1) - figure.top(0)]
    let [best, least] = [null, 8]
    for (const sample of everyone) {
      const distance = Math.hypot(x[sample] * wide + dx, y[sample] * high + dy)
      if (distance < least) [best, least] = [sample, distance]
    }
    return best
  }

  figure.onHover((point) => {
    const sample = nearest(point)
    return sample !== null && store.describe(sample)
  })
  figure.onClick((point, event) => store.select([nearest(point)].filter((i) => i !== null), event))
  figure.onRegion((polygon, event) => {
    const {x, y} = place()
    store.select(store.where((sample) => inside(x[sample], y[sample], polygon)), event)
  })
  const zoom = zoomButton(el, store, [figure], (samples) => {
    const range = (values) => padded(extent(values, samples ?? everyone))
    return fit(range(place().x), range(place().y))
  })

  return (byPassport = false) => {
    const {x, y} = place()
    const [partition, {mask, column}] = [store.partition(), store]
    const passport = byPassport && column
    const codes = passport ? column.scale.shade : partition.labels
    const inks = [...(passport ? column.scale.shades : partition.colours), store.neutral]
      .map((hex) => parseInt(hex.slice(1), 16) * 256)
    const room = Math.sqrt((figure.frame.width * figure.frame.height) / store.n)
    const size = Math.round(Math.min(8, Math.max(3, room * 0.6)))
    // In a crowd, the unselected fade further and a few selected grow, or they would be lost.
    const faded = Math.round(Math.min(36, Math.max(6, room * 4 - 2)))
    const grown = store.state.selected.length < 200 ? Math.max(size, 6) : size

    const layered = passport ? rareOnTop(shuffled, column.scale.classes) : shuffled
    const order = mask ? [...layered.filter((i) => !mask[i]), ...layered.filter((i) => mask[i])] : layered
    const ink = (i) => (!passport && store.isMixed(i, partition) ? inks.at(-1) : inks[codes[i]])
    const opacity = (i) => (!mask ? 205 : mask[i] ? 255 : faded)
    figure.fill("points", {
      x: Float64Array.from(order, (i) => x[i]),
      y: Float64Array.from(order, (i) => y[i]),
      size: Float32Array.from(order, (i) => (mask?.[i] ? grown : size)),
      colour: order.map((i) => ink(i) + opacity(i)),
    })
    zoom()
  }
}
