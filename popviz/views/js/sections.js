// The sections of a row of samples: their order, the gaps between them and the names under them.

import {textWidth} from "popviz/dom.js"
import {seen} from "popviz/raster.js"

const LINE = 14
// A gap is left only between sections this many pixels wide, so that it never hides one.
const WIDE = 6

// The sections of the passport column, from left to right. `wish` is "name", "size", "group", or a
// list of names to come first.
export function sectionOrder({scale: {sections, section}}, wish, {k, labels}) {
  const counts = sections.map(() => new Array(k).fill(0))
  section.forEach((code, sample) => counts[code][labels[sample]]++)
  const sizes = counts.map((row) => row.reduce((a, b) => a + b))
  const rank = (code) => {
    const most = Math.max(...counts[code])
    if (wish === "size") return -sizes[code]
    if (wish === "group") return counts[code].indexOf(most) - most / sizes[code] / 2
    return Array.isArray(wish) && wish.includes(sections[code]) ? wish.indexOf(sections[code]) - wish.length : 0
  }
  const ranks = sections.map((_, code) => rank(code))
  return [...sections.keys()].sort((a, b) => ranks[a] - ranks[b])
}

export function dividers(figure, stretches) {
  const {top, height} = figure.frame
  const wide = (run) => seen(figure, run).width >= WIDE
  return stretches.filter((run, i) => i && wide(run) && wide(stretches[i - 1]))
    .map(({start}) => ({left: figure.left(start), top, className: "divider", style: {height: `${height}px`}}))
}

// Names on two lines, each under the middle of its own stretch, which a bracket marks. Where they
// would collide, the wider stretch wins.
export function sectionLabels(figure, stretches, nameOf) {
  const [lines, marks] = [[[], []], []]
  const {bottom} = figure.frame
  const widest = stretches.map((run) => ({...seen(figure, run), text: nameOf(run.code)}))
    .filter(({width}) => width > 2)
    .sort((a, b) => b.width - a.width)
  for (const {text, left: middle, width} of widest) {
    const fits = [Math.max(width, 96), Math.max(width, 54)].flatMap((most) => {
      const half = Math.min(textWidth(text), most) / 2 + 3
      const left = Math.max(half, Math.min(middle, figure.el.clientWidth + 3 - half))
      return lines.map((line) => ({line, half, left}))
    })
    const {line, half, left} = fits.find(({line, half, left}) =>
      line.every((other) => Math.abs(other.left - left) > other.half + half) &&
      // The stem of a name on the second line runs through the first.
      (line === lines[0]
        ? lines[1].every((other) => Math.abs(other.middle - left) > half)
        : lines[0].every((other) => Math.abs(other.left - middle) > other.half))) ?? {}
    if (!line) continue
    const drop = LINE * lines.indexOf(line)
    line.push({text, left, middle, half, top: bottom + 12 + drop, style: {maxWidth: `${2 * half - 2}px`}})
    marks.push({left: middle, top: bottom + 2, className: "mark", style: {width: `${Math.max(1, width - 3)}px`}},
      {left: middle, top: bottom + 2, className: "mark", style: {height: `${4 + drop}px`}})
  }
  return [...lines.flat(), ...marks]
}
