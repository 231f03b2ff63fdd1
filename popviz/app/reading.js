
// The reader's report, with a control beside each decision that can be overridden.
// It follows dom.js in one module.

function control({keyword, label, hint, choices}, answer = "") {
  const input = choices.length ? h("select", {name: keyword}) : h("input", {name: keyword, placeholder: hint})
  const unlisted = answer && !choices.some(([text]) => text === answer) ? [[answer, answer]] : []
  if (choices.length) fillMenu(input, [["", "automatic"], ...choices, ...unlisted])
  input.value = answer
  return h("label", {}, label, input)
}

// `override(answers)` has the files read again. Returns what to call with each new status.
export function readingCard(form, fields, override) {
  let shown
  form.onsubmit = (event) => {
    event.preventDefault()
    override(Object.fromEntries([...new FormData(form)].filter(([, text]) => text)))
  }
  return ({report, answers, adjustable, loaded, current}) => {
    if (shown === (shown = JSON.stringify([report, answers, adjustable, loaded, current]))) return
    const slotOf = ({keyword}) => (keyword.startsWith("passport_") ? "passport" : "markers")
    const spare = new Map(fields.filter((field) => adjustable.includes(slotOf(field))).map((field) => [field.keyword, field]))
    function take(keyword) {
      const field = spare.get(keyword)
      return spare.delete(keyword) ? control(field, answers[keyword]) : null
    }
    form.hidden = !report.length && !adjustable.includes("markers")
    form.querySelector("h3").textContent = report.length ? "What was read" : "How to read it"
    form.querySelector(".hint").textContent = !current || !adjustable.length ? "" : "If something is wrong, set it on the right"
    form.querySelector("tbody").replaceChildren(...report.map(({topic, value, keyword}) =>
      h("tr", {}, h("th", {scope: "row"}, topic), h("td", {}, value), h("td", {}, take(keyword)))))
    const details = form.querySelector("details")
    details.open = [...spare.keys()].some((keyword) => answers[keyword]) || !report.length
    details.hidden = form.querySelector("button").hidden = !adjustable.length
    form.querySelector(".fields").replaceChildren(...[...spare.keys()].map(take))
  }
}
