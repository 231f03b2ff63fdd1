// The browser's copy of the shared state, with the samples and every grouping of them.
// A sample is its position in `ids`; groups count from 0 here and from 1 on screen.

import {Link} from "popviz/link.js"

export const same = (a, b) => JSON.stringify(a) === JSON.stringify(b)

export class Store {
  // One store serves all outputs of a state, so they follow each other without the kernel.
  /** @returns {Store} */
  static of(content) {
    const stores = (globalThis.popvizStores ??= new Map())
    if (!stores.has(content.token)) stores.set(content.token, new Store(content))
    return stores.get(content.token)
  }

  /** @param {{token: string, samples: Samples, settings: Settings}} content */
  constructor({token, samples, settings}) {
    this.ids = samples.ids
    this.passport = samples.passport
    this.methods = samples.methods
    this.leaves = samples.leaves
    this.neutral = samples.neutral
    this.whole = samples.whole
    this.token = token
    this.n = this.ids.length
    this.state = /** @type {Settings} */ ({})
    this.listeners = new Set()
    this.link = new Link(this)
    for (const partition of this.methods.flatMap((method) => method.partitions)) {
      partition.sizes = new Array(partition.k).fill(0)
      for (const label of partition.labels) partition.sizes[label]++
    }
    this.apply(settings)
  }

  method(key = this.state.method) {
    return this.methods.find((method) => method.key === key)
  }

  ks(method) {
    return this.method(method).partitions.map((partition) => partition.k)
  }

  // The K that a method has in place of `k`, as Python chose it.
  nearest(method, k) {
    const {nearest} = this.method(method)
    return nearest[Math.max(0, Math.min(Math.round(k), nearest.length - 1))]
  }

  partition(method = this.state.method, k = this.state.k) {
    return this.method(method).partitions.find((partition) => partition.k === k)
  }

  // The passport column on show, or undefined.
  get column() {
    return this.passport.find((column) => column.name === this.state.color_by)
  }

  givenName(group, partition = this.partition()) {
    return this.state.named[partition.keys[group]]
  }

  name(group, partition = this.partition()) {
    return this.givenName(group, partition) ?? `Group ${group + 1}`
  }

  isMixed(sample, partition = this.partition()) {
    return partition.largest !== null && partition.largest[sample] < Math.fround(this.state.mixed)
  }

  where(test) {
    const samples = []
    for (let sample = 0; sample < this.n; sample++) if (test(sample)) samples.push(sample)
    return samples
  }

  // Lines for a tooltip.
  describe(sample, partition = this.partition()) {
    const lines = [this.ids[sample]]
    if (partition.shares) {
      const shares = partition.shares.subarray(sample * partition.k, (sample + 1) * partition.k)
      const groups = [...shares.keys()].sort((a, b) => shares[b] - shares[a]).slice(0, 4)
      for (const group of groups) {
        const percent = Math.round((100 * shares[group]) / this.whole)
        if (percent >= 5) lines.push(`${this.name(group, partition)}: ${percent}%`)
      }
      if (this.isMixed(sample, partition)) lines.push("Mixed")
    } else {
      lines.push(this.name(partition.labels[sample], partition))
    }
    const {column} = this
    if (column) lines.push(`${column.name}: ${column.values[column.codes[sample]] || "not given"}`)
    return lines
  }

  // Changes settings here and in Python. K moves to the nearest value the method has.
  /** @param {Partial<Settings>} settings */
  set(settings) {
    if ("method" in settings || "k" in settings) {
      const {method, k} = {...this.state, ...settings}
      settings = {...settings, k: this.nearest(method, k)}
    }
    const changed = this.apply(settings)
    if (Object.keys(changed).length) this.link.tell(changed)
  }

  // What a view's own control is set to, such as the tab. `on` knows it as `views.${key}`.
  choice(key) {
    return this.state.views[key]
  }

  choose(key, value) {
    this.set({views: {...this.state.views, [key]: value}})
  }

  // Selects samples. With Shift or Ctrl held in `event`, adds them, or drops them if all were in.
  // The table's search, which could hide them, ends unless they were `found` by it.
  /** @param {Iterable<number>} samples @param {Modifiers} event */
  select(samples, event = {}, found = false) {
    let chosen = Array.from(samples)
    const {mask} = this
    if (mask && (event.shiftKey || event.ctrlKey || event.metaKey || event.shift || event.ctrl)) {
      const dropping = chosen.every((sample) => mask[sample])
      const next = mask.slice()
      for (const sample of chosen) next[sample] = dropping ? 0 : 1
      chosen = this.where((sample) => next[sample])
    }
    const ended = chosen.length && !found && this.choice("search") ? {views: {...this.state.views, search: ""}} : {}
    this.set({selected: chosen.sort((a, b) => a - b), ...ended})
  }

  apply(settings) {
    const changes = Object.entries(settings).filter(([name, to]) => !same(this.state[name], to))
    const changed = Object.fromEntries(changes)
    const [before, after] = [this.state.views ?? {}, changed.views]
    const views = Object.keys(after ? {...before, ...after} : {}).filter((key) => !same(before[key], after[key]))
    Object.assign(this.state, changed)
    // A late message can pair Python's K with a method picked here; the next one settles it.
    if (!this.partition()) changed.k = this.state.k = 1
    if ("selected" in changed) {
      // 1 for each selected sample; null when nothing is selected.
      this.mask = changed.selected.length ? new Uint8Array(this.n) : null
      for (const sample of changed.selected) this.mask[sample] = 1
    }
    const told = {...changed, ...Object.fromEntries(views.map((key) => [`views.${key}`, after[key]]))}
    for (const listener of this.listeners) listener(told)
    return changed
  }
}
