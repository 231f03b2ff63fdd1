// The browser's half of bridge.py. Panel runs this module first, so it imports no other until it has
// told the browser where they are. Nothing is fetched.

const ARRAYS = {uint8: Uint8Array, uint16: Uint16Array, int32: Int32Array, float32: Float32Array}

function bytesOf(base64) {
  const text = atob(base64)
  const bytes = new Uint8Array(text.length)
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i)
  return bytes
}

// Undoes `payload.pack`.
export async function unpack(packed) {
  const stream = new Blob([bytesOf(packed)]).stream().pipeThrough(new DecompressionStream("gzip"))
  return JSON.parse(await new Response(stream).text(), (_, value) =>
    value?.bytes !== undefined && value.dtype in ARRAYS
      ? new ARRAYS[value.dtype](bytesOf(value.bytes).buffer)
      : value)
}

// Gives each module an address, through the import map that Panel keeps. The names hold only among
// these modules, so an output saved by another version of popviz keeps its own. Returns a function
// that imports one by name.
async function register(packed) {
  const address = (source) => URL.createObjectURL(new Blob([source], {type: "text/javascript"}))
  const urls = Object.fromEntries(
    Object.entries(await unpack(packed)).map(([name, source]) => [name, address(source)]))
  // Reopening a notebook can run Panel's scripts twice, which replaces the global and its map.
  const shim = importShim
  shim.addImportMap({scopes: Object.fromEntries(Object.values(urls).map((url) => [url, urls]))})
  return (name) => shim(urls[name])
}

export function render({model, el}) {
  const registered = (globalThis.popvizImports ??= new Map())
  if (!registered.has(model.modules)) registered.set(model.modules, register(model.modules))

  async function start(packed) {
    const load = await registered.get(model.modules)
    const {Page} = await load("popviz/page.js")
    return new Page(el, await unpack(packed), (message) => model.send_msg(message), load)
  }

  async function receive(page, message) {
    if (message.page) {
      if (message.token === page.store.token) return page
      page.store.link.heard()
      page.remove()
      return start(message.page)
    }
    page.answered()
    page.store.link.heard(message.notice)
    if (message.part) page.add(await unpack(message.part))
    else if (message.failed) page.parts.get(message.failed)?.failed(message.why)
    else page.store.link.hear(message)
    return page
  }

  let ready = start(model.page)
  model.on("msg:custom", (message) => (ready = ready.then((page) => receive(page, message))))
  model.on("remove", () => ready.then((page) => page.remove()))
}
