// What only a saved file does: remember what was chosen in it, and fit on paper.

// The pixels between the margins of the sheet that report.py asks for.
const PAPER = 1040

// The settings are kept by this browser, under a name that no other saved file has.
/** @param {Store} store */
export function remember(store, identity) {
  const key = `popviz ${identity}`
  try {
    store.apply(JSON.parse(localStorage.getItem(key) ?? "{}"))
  } catch {
    // A browser that refuses storage is reported at the first change.
  }
  // Another tab with this file would otherwise write over what was typed here.
  addEventListener("storage", (event) => event.key === key && event.newValue && store.apply(JSON.parse(event.newValue)))
  store.link.join(() => {
    try {
      localStorage.setItem(key, JSON.stringify(store.state))
      store.link.heard()
    } catch {
      store.link.heard("unstored")
    }
  })
}

// Figures cannot be drawn again in time for the printer, so the page keeps its width and is scaled.
export function fitToPaper(body) {
  addEventListener("beforeprint", () => {
    const width = body.offsetWidth
    Object.assign(body.style, {width: `${width}px`, zoom: Math.min(1, PAPER / width)})
  })
  addEventListener("afterprint", () => Object.assign(body.style, {width: "", zoom: ""}))
}
