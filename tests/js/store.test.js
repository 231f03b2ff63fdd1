import assert from "node:assert/strict"
import {test} from "node:test"

import {Store} from "popviz/store.js"
import {connected, content} from "./fixture.js"

test("outputs of one state share a store, and other states get their own", () => {
  assert.equal(Store.of(content("a")), Store.of(content("a")))
  assert.notEqual(Store.of(content("a")), Store.of(content("b")))
})

test("group sizes are counted", () => {
  assert.deepEqual(new Store(content()).partition("ward", 3).sizes, [2, 1, 1])
})

test("K moves to the nearest that the method has", () => {
  const {store, sent} = connected()
  store.set({k: 9})
  assert.equal(store.state.k, 4)
  store.set({method: "admixture"})
  assert.deepEqual(sent.at(-1).settings, {method: "admixture", k: 2})
})

test("listeners and Python hear only of what changed", () => {
  const {store, sent} = connected()
  const heard = []
  store.listeners.add((changed) => heard.push(changed))
  store.set({k: 3, color_by: null, selected: []})
  assert.deepEqual(heard, [{k: 3}])
  store.set({k: 3})
  assert.deepEqual(sent.map(({settings}) => settings), [{k: 3}])
})

test("a K that the method lacks never leaves the store without a partition", () => {
  const store = new Store(content())
  assert.deepEqual(store.apply({method: "admixture", k: 4}), {method: "admixture", k: 1})
  assert.equal(store.partition().k, 1)
})

test("a selection is sorted, replaced and cleared", () => {
  const store = new Store(content())
  store.select(new Set([3, 0]))
  assert.deepEqual([store.state.selected, [...store.mask]], [[0, 3], [1, 0, 0, 1]])
  store.select([1])
  assert.deepEqual(store.state.selected, [1])
  store.select([])
  assert.equal(store.mask, null)
})

for (const key of ["shiftKey", "ctrlKey", "metaKey", "shift", "ctrl"]) {
  test(`${key} adds samples, or drops them if all were in`, () => {
    const store = new Store(content())
    store.select([1], {[key]: true})
    store.select([1, 2, 3], {[key]: true})
    assert.deepEqual(store.state.selected, [1, 2, 3])
    store.select([1, 3], {[key]: true})
    assert.deepEqual(store.state.selected, [2])
  })
}

test("a name follows its group to another K", () => {
  const store = new Store(content())
  store.set({named: {"0,1": "Tall"}})
  assert.deepEqual([store.name(0), store.name(1)], ["Tall", "Group 2"])
  store.set({k: 3})
  assert.equal(store.name(0), "Tall")
  store.set({k: 4})
  assert.equal(store.name(0), "Group 1")
})

test("a share just at the threshold is not mixed, and whole groups never are", () => {
  const store = new Store(content())
  assert.deepEqual(store.where((sample) => store.isMixed(sample)), [])
  store.set({method: "admixture"})
  assert.deepEqual(store.where((sample) => store.isMixed(sample)), [2])
})

test("a tooltip gives the group or the larger shares, and the passport", () => {
  const store = new Store(content())
  assert.deepEqual(store.describe(3), ["d", "Group 2"])
  store.set({method: "admixture", color_by: "country"})
  assert.deepEqual(store.describe(0), ["a", "Group 1: 98%", "country: Peru"])
  assert.deepEqual(store.describe(2), ["c", "Group 2: 60%", "Group 1: 40%", "Mixed", "country: not given"])
})
