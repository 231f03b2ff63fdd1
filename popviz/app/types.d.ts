// What form.js finds in scope, since upload.py joins the scripts into one module.

declare const openLine: typeof import("./line.js").openLine
