// Shows one tab at a time; the arrow keys move between them.

/** @param {Context} context */
export default function ({store, el, on}) {
  const tabs = [...el.querySelectorAll(":scope > [role=tablist] > [role=tab]")]
  const panels = [...el.querySelectorAll(":scope > [role=tabpanel]")]

  const choose = (i) => store.choose("tab", tabs[i].textContent)

  function show() {
    const chosen = Math.max(0, tabs.findIndex((tab) => tab.textContent === store.choice("tab")))
    tabs.forEach((tab, i) => {
      Object.assign(tab, {ariaSelected: i === chosen, tabIndex: i === chosen ? 0 : -1})
      panels[i].hidden = i !== chosen
    })
  }

  tabs.forEach((tab, i) => {
    panels[i].ariaLabel = tab.textContent
    tab.onclick = () => choose(i)
    tab.onkeydown = ({key}) => {
      const step = {ArrowLeft: -1, ArrowRight: 1}[key]
      if (!step) return
      const next = (i + step + tabs.length) % tabs.length
      choose(next)
      tabs[next].focus()
    }
  })
  on(["views.tab"], show)
}
