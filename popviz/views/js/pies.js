// Gathers points into discs, each sized by how many it holds. Two countries never share one, so their
// discs may overlap; the smaller comes later, to be drawn on top.

const SMALLEST = 4.5

// `spots` are {left, top, country, samples}, in pixels; all `total` samples would have the radius
// `largest`. Gives {left, top, radius, samples}. A disc stays on its fullest spot, never in between.
export function gather(spots, total, largest) {
  const radiusOf = (size) => Math.max(SMALLEST, largest * Math.sqrt(size / total), SMALLEST * size ** 0.2)
  let discs = spots.map((spot) => ({...spot, samples: [...spot.samples], radius: radiusOf(spot.samples.length)}))
  for (let before = Infinity; discs.length < before;) {
    before = discs.length
    const kept = []
    for (const disc of discs.sort((a, b) => b.samples.length - a.samples.length)) {
      const host = kept.find(({left, top, radius, country}) => country === disc.country &&
        (left - disc.left) ** 2 + (top - disc.top) ** 2 < (0.9 * (radius + disc.radius)) ** 2)
      if (host) for (const sample of disc.samples) host.samples.push(sample)
      else kept.push(disc)
    }
    for (const disc of kept) disc.radius = radiusOf(disc.samples.length)
    discs = kept
  }
  return discs
}
