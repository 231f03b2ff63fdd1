"""A view as one HTML file: the same page as in a notebook, with nobody to talk to."""

import json
import os
from base64 import b64encode
from html import escape
from pathlib import Path
from uuid import uuid4

from bokeh.settings import settings

from popviz.runtime.atomic import atomic_path
from popviz.views.page import Page, modules
from popviz.views.view import View

_TEMPLATE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data: blob:;
  script-src 'unsafe-inline' 'unsafe-eval' data:; style-src 'unsafe-inline'">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>@page {{ size: A4 landscape; margin: 10mm }}</style>
<script type="importmap">{import_map}</script>
<script>{bokeh}</script>
</head>
<body style="max-width: 1280px; margin: 8px auto; font: 13px/1.5 system-ui, sans-serif">
<main>
<h1>{title}</h1>
<p>{verdict}</p>
<noscript>The pictures need JavaScript.</noscript>
</main>
<footer style="padding: 8px 16px 24px; color: #1f2328">{methods}</footer>
<script type="module">
import {{unpack}} from "popviz/bridge.js"
import {{Page}} from "popviz/page.js"
import {{fitToPaper, remember}} from "popviz/saved.js"
remember(new Page(document.querySelector("main"), await unpack("{page}")).store, "{identity}")
fitToPaper(document.body)
</script>
</body>
</html>
"""


def to_html(view: View) -> str:
    """The whole page as text. Its title, verdict and methods can be read with scripts off."""
    analysis = view.state.analysis
    methods = analysis.methods_text
    imports = {
        name: f"data:text/javascript;base64,{b64encode(text.encode()).decode()}"
        for name, text in modules().items()
    }
    return _TEMPLATE.format(
        verdict=escape(analysis.verdict.text, quote=False) if analysis.verdict else "",
        methods=methods and f"<b>Methods.</b> {escape(methods, quote=False)}",
        title=escape(view.state.level.title),
        bokeh=(settings.bokehjs_path() / "js/bokeh.min.js").read_text(encoding="utf-8"),
        identity=uuid4().hex,
        import_map=json.dumps({"imports": imports}),
        page=Page(view.alone(controls=True), complete=True).whole(),
    )


def save(view: View, path: str | os.PathLike[str]) -> Path:
    """Write the page; an existing file is replaced only once the new one is complete."""
    page = to_html(view)
    with atomic_path(path) as scratch:
        scratch.write_text(page, encoding="utf-8")
    return Path(path)
