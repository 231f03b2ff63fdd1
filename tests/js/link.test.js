import assert from "node:assert/strict"
import {test} from "node:test"

import {WAITING} from "popviz/link.js"
import {Store} from "popviz/store.js"
import {connected, content} from "./fixture.js"

const fromPython = (revision, settings, heard = {}) => ({token: "token", revision, settings, heard})

test("edits are numbered and signed", () => {
  const {store, sent} = connected()
  store.set({k: 3})
  store.select([1])
  const {browser} = store.link
  assert.deepEqual(sent, [
    {token: "token", browser, edit: 1, settings: {k: 3}},
    {token: "token", browser, edit: 2, settings: {selected: [1]}},
  ])
})

test("what Python says is applied, and not sent back", () => {
  const {store, sent} = connected()
  store.link.hear(fromPython(1, {k: 4}))
  assert.deepEqual([store.state.k, sent], [4, []])
})

test("old, repeated and foreign messages are ignored", () => {
  const {store} = connected()
  store.link.hear(fromPython(5, {k: 4}))
  store.link.hear(fromPython(4, {k: 3}))
  store.link.hear(fromPython(5, {k: 3}))
  store.link.hear({...fromPython(6, {k: 3}), token: "another"})
  assert.equal(store.state.k, 4)
})

test("a slider never jumps back, while other settings still follow Python", () => {
  const {store} = connected()
  const {link} = store
  store.set({k: 3})
  store.set({k: 4})
  link.hear(fromPython(1, {k: 3, color_by: "country"}, {[link.browser]: 1, other: 9}))
  assert.deepEqual([store.state.k, store.state.color_by], [4, "country"])
  link.hear(fromPython(2, {k: 2}, {[link.browser]: 2}))
  assert.equal(store.state.k, 2)
})

test("what was done before Python answered is sent once, edits first", () => {
  const store = new Store(content())
  const [sent, reports] = [[], []]
  store.select([0])
  store.select([0, 1])
  store.link.request({go: "down"}, (text) => reports.push(text))
  store.link.join((message) => sent.push(message))
  store.link.join((message) => sent.push(message))
  assert.deepEqual(reports, [WAITING])
  assert.deepEqual(sent.map(({settings, go}) => settings ?? go), [{selected: [0, 1]}, "down"])
})

test("the newest output carries messages, until it leaves", () => {
  const {store, sent} = connected()
  const newer = []
  const send = (message) => newer.push(message)
  store.link.join(send)
  store.set({k: 3})
  store.link.leave(send)
  store.set({k: 4})
  assert.deepEqual([...newer, ...sent].map(({settings}) => settings.k), [3, 4])
  assert.equal(newer.length, 1)
})

test("a problem goes to whoever asked", () => {
  const {store, sent} = connected()
  const reports = []
  store.link.request({go: "down"}, (text) => reports.push(text))
  store.link.hear({problem: "Select a group."})
  assert.deepEqual([sent, reports], [[{token: "token", go: "down"}], ["Select a group."]])
})
