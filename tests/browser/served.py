"""Start `popviz serve` on loopback, and a reverse proxy in front of it."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

from tests.browser.upload_page import UploadPage

# The real server. Its analyses stay busy while the file "hold" exists, and on a signal it lists
# the collections that are still in memory.
SERVER = """
import gc, signal, sys
from pathlib import Path
import popviz as pv
import popviz.analysis.run as run
import popviz.app.guests as guests
from popviz.cli import main
from popviz.runtime.progress import progress

def held(*arguments, real=run.align_and_score, **keywords):
    while Path("hold").exists():
        sum(progress(range(100_000), "Holding"))
    return real(*arguments, **keywords)

def census(*_):
    gc.collect()
    names = {one.name for one in gc.get_objects() if type(one) is pv.Collection}
    Path("counting").write_text(" ".join(names))
    Path("counting").rename("census")

run.align_and_score = held
signal.signal(signal.SIGUSR1, census)
guests.AFTER_LEAVING = 15
main(["serve", "--port=0", "--no-browser", *sys.argv[1:]])
"""


class Server:
    def __init__(self, folder, process):
        self.folder, self.process = folder, process
        printed = next(line for line in process.stdout if line.startswith("popviz is at"))
        self.url = re.search(r"http://\S+", printed)[0]
        self.root, _, self.query = self.url.partition("?")

    def uploads(self):
        return list((self.folder / "temporary").glob("popviz-*/*"))

    def in_memory(self):
        census = self.folder / "census"
        census.unlink(missing_ok=True)
        self.process.send_signal(signal.SIGUSR1)
        eventually(census.exists)
        return census.read_text()


@contextmanager
def serving(folder, *arguments):
    (folder / "temporary").mkdir()
    with subprocess.Popen(
        [sys.executable, "-c", SERVER, *arguments],
        cwd=folder,
        env=os.environ | {"TMPDIR": str(folder / "temporary")},
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield Server(folder, process)
        finally:
            process.kill()


def eventually(holds, seconds=90):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.5)


def explore(tab, markers):
    upload = UploadPage(tab)
    upload.choose("markers", markers)
    upload.press("3. Groups")
    tab.view("Dendrogram")
    return upload


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


# The location is the one in docs/serve.md.
NGINX = """
user {user} {group}; daemon off; master_process off; pid nginx.pid; events {{}}
http {{
  access_log off;
  client_body_temp_path .; proxy_temp_path .;
  fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {{
    listen 127.0.0.1:{port};
    location /popviz/ {{
      proxy_pass {root};
      proxy_http_version 1.1;
      proxy_set_header Upgrade $http_upgrade;
      proxy_set_header Connection upgrade;
    }}
  }}
}}
"""


@contextmanager
def proxy(server, port):
    """nginx, with the page under /popviz/. Its end cuts every connection."""
    settings = server.folder / "nginx.conf"
    owner = {"user": server.folder.owner(), "group": server.folder.group()}
    settings.write_text(NGINX.format(port=port, root=server.root, **owner))

    def listening():
        assert nginx.poll() is None, "nginx did not start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(["nginx", "-p", server.folder, "-c", settings, "-e", "stderr"]) as nginx:
        try:
            eventually(listening)
            yield f"http://127.0.0.1:{port}/popviz/?{server.query}"
        finally:
            nginx.kill()
