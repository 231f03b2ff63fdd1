// Names under a row of samples, on two lines. Where they would collide, the wider stretch wins.

import {textWidth} from "popviz/dom.js"
import {seen} from "popviz/raster.js"

const LINE = 14
// How far a name may slide aside to find room, in halves of its own width.
const SHIFTS = [0, -0.3, 0.3, -0.6, 0.6, -0.85, 0.85]

export function sectionLabels(figure, stretches, nameOf) {
  const lines = [[], []]
  const widest = stretches.map((run) => ({...seen(figure, run), text: nameOf(run.code)}))
    .filter(({width}) => width > 2)
    .sort((a, b) => b.width - a.width)
  for (const {text, left: middle, width} of widest) {
    const fits = [Math.max(width, 96), Math.max(width, 54)].flatMap((most) => {
      const half = Math.min(textWidth(text), most) / 2 + 3
      return SHIFTS.flatMap((shift) => lines.map((line) => ({line, half, left: middle + shift * half})))
    })
    const {line, half, left} = fits.find(({line, half, left}) =>
      left >= half && left + half <= figure.el.clientWidth + 3 &&
      line.every((other) => Math.abs(other.left - left) > other.half + half)) ?? {}
    const top = figure.frame.bottom + 10 + LINE * lines.indexOf(line)
    line?.push({text, left, half, top, style: {maxWidth: `${2 * half - 2}px`}})
  }
  return lines.flat()
}
