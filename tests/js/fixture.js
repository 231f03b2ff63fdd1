// Four made-up samples, as payload.py would send them.

import {Store} from "popviz/store.js"

function partition(method, labels, shares = null) {
  const k = Math.max(...labels) + 1
  const members = (group) => [...labels.keys()].filter((sample) => labels[sample] === group)
  return {
    method,
    k,
    labels: Uint8Array.from(labels),
    keys: Array.from({length: k}, (_, group) => members(group).join()),
    shares: shares && Uint8Array.from(shares.flat(), (share) => Math.round(250 * share)),
    largest: shares && Float32Array.from(shares, (row) => Math.max(...row)),
  }
}

export function content(token = "token") {
  const cuts = [[0, 0, 0, 0], [0, 0, 1, 1], [0, 0, 1, 2], [0, 1, 2, 3]]
  const shares = [[0.98, 0.02], [0.7, 0.3], [0.4, 0.6], [0, 1]]
  return {
    token,
    settings: {method: "ward", k: 2, selected: [], color_by: null, mixed: 0.7, named: {}, views: {}},
    samples: {
      ids: ["a", "b", "c", "d"],
      whole: 250,
      passport: [{name: "country", values: ["Peru", ""], codes: Uint8Array.of(0, 0, 1, 0)}],
      methods: [
        {key: "ward", nearest: [1, 1, 2, 3, 4], partitions: cuts.map((labels) => partition("ward", labels))},
        {
          key: "admixture",
          nearest: [1, 1, 2, 2, 2],
          partitions: [partition("admixture", cuts[0]), partition("admixture", cuts[1], shares)],
        },
      ],
    },
  }
}

// A store whose output Python has answered, and the messages that it has sent.
export function connected() {
  const [store, sent] = [new Store(content()), []]
  store.link.join((message) => sent.push(message))
  return {store, sent}
}
