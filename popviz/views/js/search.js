// What a search of the table finds: the closest kind of match that any row has, and no looser one.
// So "Group 4" is not Group 40, nor a 4 in another column, and "SS" is not NSS.

const tidy = (text) => text.toLowerCase().replace(/\s+/g, " ").trim()
const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
const EDGE = "[\\p{L}\\p{N}]"

// `rows` holds the texts of each row. Gives the numbers of the rows found.
export function search(rows, query) {
  const phrase = literal(tidy(query))
  const words = phrase.split(" ")
  const kinds = [
    [`^${phrase}$`],
    [`(?<!${EDGE})${phrase}`],
    words.map((word) => `(?<!${EDGE})${word}(?!${EDGE})`),
    words,
  ]
  const texts = rows.map((cells) => cells.map(tidy).join("\n"))
  for (const kind of kinds) {
    const patterns = kind.map((source) => new RegExp(source, "mu"))
    const found = [...texts.keys()].filter((row) => patterns.every((pattern) => pattern.test(texts[row])))
    if (found.length) return found
  }
  return []
}
