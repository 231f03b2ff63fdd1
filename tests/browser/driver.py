"""Start JupyterLab on loopback and drive it in Chromium. The widget benchmark uses this too."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

import nbformat
from playwright.sync_api import sync_playwright

SCREEN = {"width": 1366, "height": 768}
PATIENCE = 120_000
"""Milliseconds; a cold kernel compiles popviz's loops first."""


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser
        browser.close()


class Visit:
    """A browser tab that notes errors, and refuses and notes requests for other machines."""

    def __init__(self, browser, **options):
        self.context = browser.new_context(**{"viewport": SCREEN} | options)
        self.page = self.context.new_page()
        self.page.set_default_timeout(30_000)
        self.errors, self.outside = [], []
        self.context.route(lambda url: urlsplit(url).hostname not in (None, "127.0.0.1"), self._no)
        self.page.on("pageerror", lambda error: self.errors.append(error.stack or str(error)))
        self.page.on("console", self._note)

    def _no(self, route):
        self.outside.append(route.request.url)
        route.abort()

    def _note(self, message):
        if message.type == "error":
            self.errors.append(f"{message.text} ({message.location['url']})")

    def view(self, kind, nth=0):
        """A view by its class name, scrolled into sight, once it is drawn."""
        view = self.page.locator(f'[data-view="{kind}"]:visible').nth(nth)
        view.wait_for(timeout=PATIENCE)
        view.scroll_into_view_if_needed()
        self.page.wait_for_function("el => el.popviz", arg=view.element_handle())
        self.painted()
        return view

    def painted(self):
        """Wait a few frames, by which time Bokeh has painted what it was asked to."""
        self.page.evaluate(
            "async () => { for (let i = 0; i < 6; i++) await new Promise(requestAnimationFrame) }"
        )

    def spot(self, view, x, y):
        """Where a point of a view's first figure, in data units, is on the screen."""
        return view.evaluate(
            """(el, [x, y]) => {
              const [figure] = Object.values(el.popviz.figures)
              const box = figure.el.getBoundingClientRect()
              return [box.left + figure.left(x), box.top + figure.top(y)]
            }""",
            [float(x), float(y)],
        )

    def drag(self, *spots):
        self.page.mouse.move(*spots[0])
        self.page.mouse.down()
        for spot in spots[1:]:
            self.page.mouse.move(*spot, steps=6)
        self.page.mouse.up()
        self.painted()

    def close(self):
        self.context.close()


class Notebook(Visit):
    """A notebook open in JupyterLab."""

    def open(self, url):
        self.page.goto(url)
        self.wait_for_kernel()

    def reload(self):
        self.command("docmanager:save")
        self.page.reload()
        self.wait_for_kernel()

    def restart(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        self.wait_for_kernel()

    def wait_for_kernel(self):
        self.page.wait_for_function(
            """() => window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel
                       ?.status === "idle" """,
            timeout=PATIENCE,
        )

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }",
            [name, arguments],
        )

    def run_all(self):
        self.command("notebook:run-all-cells")
        self.wait_for_kernel()
        failures = [out for outs in self.outputs() for out in outs if out["output_type"] == "error"]
        assert not failures, "\n".join(failures[0]["traceback"])

    def run_cell(self, index):
        self.page.evaluate(
            "i => { jupyterapp.shell.currentWidget.content.activeCellIndex = i }", index
        )
        self.command("notebook:run-cell")

    def outputs(self):
        """Each cell's outputs, as they would be saved."""
        cells = self.page.evaluate(
            "JSON.stringify(jupyterapp.shell.currentWidget.content.model.toJSON().cells)"
        )
        return [cell.get("outputs", []) for cell in json.loads(cells)]

    def python(self, expression="None", *, after=""):
        """Run the statements `after` in the kernel, then return an expression's value via JSON."""
        reply = self.page.evaluate(
            """async ([code, value]) => {
              const {kernel} = jupyterapp.shell.currentWidget.sessionContext.session
              const request = {code, store_history: false, user_expressions: {value}}
              return (await kernel.requestExecute(request).done).content
            }""",
            [after, f"__import__('json').dumps(({expression})).encode().hex()"],
        )
        result = reply["user_expressions"]["value"] if reply["status"] == "ok" else reply
        assert result["status"] == "ok", "\n".join(result["traceback"])
        return json.loads(bytes.fromhex(result["data"]["text/plain"].strip("'")))

    def until(self, expression, seconds=20):
        """Wait for a Python expression to become true in the kernel."""
        deadline = time.monotonic() + seconds
        while not self.python(f"bool({expression})"):
            assert time.monotonic() < deadline, f"Still false: {expression}"
            self.page.wait_for_timeout(50)

    def theme(self, name):
        """Switch to "Light" or "Dark"."""
        self.command("apputils:change-theme", theme=f"JupyterLab {name}")
        self.page.wait_for_selector(
            f'body[data-jp-theme-name="JupyterLab {name}"]', state="attached"
        )
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def close(self):
        self.page.evaluate("() => jupyterapp.serviceManager.sessions.shutdownAll()")
        super().close()


class Lab:
    """A JupyterLab server whose files and settings all live in one folder."""

    def __init__(self, folder):
        self.folder, self.token = folder, secrets.token_hex(16)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]

    def __enter__(self):
        homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
        options = {
            "ServerApp.ip": "127.0.0.1",
            "ServerApp.port": self.port,
            "ServerApp.port_retries": 0,
            "ServerApp.root_dir": self.folder,
            "ServerApp.allow_root": True,
            "IdentityProvider.token": self.token,
            "LabApp.expose_app_in_browser": True,
            "LabApp.news_url": "",
            "LabApp.extension_manager": "readonly",
            "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        }
        self._preset("apputils-extension/notification", fetchNews="false")
        log = self.folder / ".log"
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "jupyterlab", "--no-browser"]
                + [f"--{name}={value}" for name, value in options.items()],
                env=os.environ | {name: str(self.folder / ".home") for name in homes},
                stdout=output,
                stderr=output,
            )
        deadline = time.monotonic() + PATIENCE / 1000
        while "is running at" not in log.read_text():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise RuntimeError(f"JupyterLab did not start:\n{log.read_text()}")
            time.sleep(0.1)
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()

    def _preset(self, plugin, **settings):
        path = self.folder / f".home/lab/user-settings/@jupyterlab/{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))

    def notebook(self, browser, cells, name=None, **options):
        """Open a new notebook of these cells (code, or nbformat cells), not yet run."""
        self._preset("apputils-extension/themes", theme="JupyterLab Light")
        name = name or secrets.token_hex(4)
        book = nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_code_cell(c) if isinstance(c, str) else c for c in cells],
            metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}},
        )
        nbformat.write(book, self.folder / f"{name}.ipynb")
        opened = Notebook(browser, **options)
        address = f"http://127.0.0.1:{self.port}/lab/workspaces/{name}/tree/{name}.ipynb"
        opened.open(f"{address}?token={self.token}")
        return opened
