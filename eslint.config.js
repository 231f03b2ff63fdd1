import js from "@eslint/js"

export default [
  {ignores: ["*/", "!popviz/", "!tests/"]},
  js.configs.recommended,
  // The type checker knows the browser's names, and reports undefined ones.
  {rules: {"no-undef": "off", "no-var": "error", eqeqeq: ["error", "smart"]}},
  {
    files: ["popviz/**"],
    rules: {
      "no-restricted-imports": ["error", {
        patterns: [{regex: "^\\.", message: 'A page has no folders; import from "popviz/NAME.js".'}],
      }],
    },
  },
]
