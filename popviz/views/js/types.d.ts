// What Python sends (payload.py) and what a view's script is given (page.js), for the type checker.

type Store = import("popviz/store.js").Store
type Figure = import("popviz/figure.js").Figure

/** Whole numbers arrive in the smallest array that holds them. */
type Integers = Uint8Array | Uint16Array | Int32Array

interface Context {
  /** The shared state and data. */
  store: Store
  /** The view's element. */
  el: HTMLElement
  /** `Drawing.data`. */
  data: any
  /** One for each of `Drawing.figures`. */
  figures: Record<string, Figure>
  /** Calls `update` now, and when one of these settings changes or a figure is resized or zoomed. */
  on(names: (keyof Settings | `views.${string}`)[], update: () => void): void
  /** Ties a menu or a text box to `store.choice(key)`, so that it is kept like any setting. */
  keep(menu: any, key: string): void
}

interface Settings {
  method: string
  k: number
  /** Samples, in rising order. */
  selected: number[]
  color_by: string | null
  /** Bars by "passport", "group" or "tree". */
  order: string
  /** A sample whose largest share is below this is mixed. */
  mixed: number
  /** The tab, and each view's menus, search and sort; see `Store.choice`. */
  views: Record<string, any>
  /** The names that users gave, by `Partition.keys`. */
  named: Record<string, string>
}

interface Samples {
  ids: string[]
  passport: Column[]
  methods: Method[]
  /** The order of the samples in each tree. */
  leaves: Record<string, Integers>
  /** The colour of mixed samples. */
  neutral: string
  /** What a sample's `Partition.shares` add up to. */
  whole: number
}

interface Column {
  name: string
  values: string[]
  /** Each sample's place in `values`. */
  codes: Integers
  numeric: boolean
  /** See `Scale` in style/scales.py. */
  scale: {
    names: string[]
    colours: string[]
    classes: Integers
    shades: string[]
    shade: Integers
    sections: string[]
    section: Integers
    limits: number[] | null
  }
}

interface Method {
  key: string
  name: string
  tree: string | null
  /** For each K from 0, the one that this method shows instead. */
  nearest: number[]
  partitions: Partition[]
}

interface Partition {
  method: string
  k: number
  labels: Integers
  sizes: number[]
  colours: string[]
  keys: string[]
  /** The order of the bars. */
  order: Integers
  /** For ancestry only: K shares for each sample in turn, and the largest of each as a fraction. */
  shares: Integers | null
  largest: Float32Array | null
}

/** The keys held down, as the browser or Bokeh reports them. */
type Modifiers = Partial<Record<"shiftKey" | "ctrlKey" | "metaKey" | "shift" | "ctrl", boolean>>

// Markup is written in Python, so the checker cannot know which element a selector finds.
interface ParentNode {
  querySelector(selector: string): any
  querySelectorAll(selector: string): NodeListOf<any>
}

declare const Bokeh: any
declare const importShim: {(url: string): Promise<any>, addImportMap(map: object): void}
declare var popvizStores: Map<string, Store>
declare var popvizImports: Map<string, Promise<(name: string) => Promise<any>>>

// The upload page's scripts follow dom.js in one module.
declare const readingCard: typeof import("../../app/reading.js").readingCard
declare const h: typeof import("popviz/dom.js").h
declare const count: typeof import("popviz/dom.js").count
declare const fillMenu: typeof import("popviz/dom.js").fillMenu
