// A column of groups for each K, with bands for the samples that pass from one to the next.

import {accessions, inkOn} from "popviz/dom.js"

const HALF = 0.15
// The share of the height left between groups at the largest K.
const GAPS = 0.16
const EASE = Array.from({length: 11}, (_, i) => [i / 10, (1 - Math.cos((Math.PI * i) / 10)) / 2])

// Stacks each K's groups, ordered by where their samples stood in the column before.
/** @param {Store} store */
function layOut(store, partitions) {
  const gap = GAPS / partitions.at(-1).k
  const unit = (1 - GAPS) / store.n
  let places = new Float64Array(store.n)
  return partitions.map((partition) => {
    const boxes = partition.sizes.map((_, group) => ({partition, group, samples: [], pull: 0}))
    partition.labels.forEach((group, sample) => {
      boxes[group].samples.push(sample)
      boxes[group].pull += places[sample] / partition.sizes[group]
    })
    let top = (GAPS - gap * (partition.k - 1)) / 2
    for (const box of boxes.toSorted((a, b) => a.pull - b.pull)) {
      Object.assign(box, {top, height: box.samples.length * unit, out: top, into: top})
      top += box.height + gap
    }
    places = Float64Array.from(partition.labels, (group) => boxes[group].top + boxes[group].height / 2)
    return boxes
  })
}

function bands(before, after) {
  const downward = (boxes) => boxes.toSorted((a, b) => a.top - b.top)
  return downward(before).flatMap((from) => {
    const parts = Object.groupBy(from.samples, (sample) => after[0].partition.labels[sample])
    return downward(after).filter(({group}) => parts[group]).map((to) => {
      const samples = parts[to.group]
      const height = (from.height * samples.length) / from.samples.length
      const band = {from, to, samples, height, tops: [from.out, to.into]}
      from.out += height
      to.into += height
      return {...band, span: [from.partition.k + HALF, to.partition.k - HALF]}
    })
  })
}

const topAt = ({tops: [a, b]}, eased) => a + (b - a) * eased

/** @param {Context} context */
export default function ({store, figures: {splits: figure}, on}) {
  let method, shapes

  function arrange() {
    method = store.state.method
    const columns = layOut(store, store.method().partitions)
    const boxes = columns.flat().map((box) =>
      ({...box, to: box, tops: [box.top, box.top], span: [box.partition.k - HALF, box.partition.k + HALF]}))
    shapes = [...columns.slice(1).flatMap((after, i) => bands(columns[i], after)), ...boxes]
    figure.xRange = [0.7, store.ks().at(-1) + 0.3]
    figure.yRange = [1, 0]
  }

  on(["method", "selected"], () => {
    if (method !== store.state.method) arrange()
    figure.fillRows("shapes", shapes.map((shape) => {
      const {span: [left, right], from, to, samples, height} = shape
      const xs = EASE.map(([along]) => left + (right - left) * along)
      const ys = EASE.map(([, eased]) => topAt(shape, eased))
      const chosen = store.mask ? samples.filter((i) => store.mask[i]).length / samples.length : 1
      return {
        xs: [...xs, ...xs.toReversed()],
        ys: [...ys, ...ys.toReversed().map((y) => y + height)],
        colour: to.partition.colours[to.group],
        alpha: (from ? 0.42 : 1) * (0.18 + 0.82 * chosen),
      }
    }))
  })
  on(["method", "k"], () => {
    const {k, colours} = store.partition()
    const {top, height} = figure.frame
    const width = `${figure.left(2 * HALF) - figure.left(0) + 8}px`
    const numbers = shapes.filter((shape) => shape.partition?.k === k && shape.height * height > 11)
      .map(({group, top: y, height: size}) => ({text: `${group + 1}`, left: figure.left(k),
        top: figure.top(y + size / 2), className: "on", style: {color: inkOn(colours[group])}}))
    figure.label([{left: figure.left(k), top, className: "ring", style: {height: `${height}px`, width}}, ...numbers])
  })

  const shapeAt = ({x, y}) => shapes.findLast((shape) => {
    const along = (x - shape.span[0]) / (shape.span[1] - shape.span[0])
    const top = topAt(shape, (1 - Math.cos(Math.PI * along)) / 2)
    return along >= 0 && along <= 1 && y >= top && y <= top + shape.height
  })
  const named = ({group, partition}) => `${store.name(group, partition)} at K = ${partition.k}`
  figure.onHover((point) => {
    const {from, to, samples} = shapeAt(point) ?? {}
    return to && [accessions(samples.length), ...(from ? [`from ${named(from)}`, `to ${named(to)}`] : [named(to)])]
  })
  figure.onClick((point, event) => {
    const shape = shapeAt(point)
    if (shape && !shape.from) store.set({k: shape.partition.k})
    store.select(shape?.samples ?? [], event)
  })
}
