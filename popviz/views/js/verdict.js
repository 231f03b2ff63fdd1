// The verdict: two lines that open out, and a button back to the advised K once one has left it.

/** @param {Context} context */
export default function ({store, el, data: advice, on}) {
  const [text, back, more] = [".verdict p", "[data-advice]", "[data-more]"].map((s) => el.querySelector(s))

  function fold(folded) {
    text.classList.toggle("brief", folded)
    Object.assign(more, {textContent: folded ? "Read all" : "Less", ariaExpanded: !folded})
  }

  more.onclick = () => fold(!text.classList.contains("brief"))
  fold(!el.closest(".saved"))
  back.onclick = () => store.set(advice)
  on(["method", "k"], () => {
    const there = Object.entries(advice).every(([name, value]) => store.state[name] === value)
    back.hidden = there
  })
}
