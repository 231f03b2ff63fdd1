"""The files that the page hands to the browser."""

import base64
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from popviz import io
from popviz.app.inbox import Folder
from popviz.collection import Collection
from popviz.errors import InputError, check_choice
from popviz.views.explorer import Explorer
from popviz.writers.sheets import table_rows, write_sheets


def _paper(explorer: Explorer, path: Path) -> None:
    folder = io.write_paper(explorer.state.level.analysed, path.with_suffix(""))
    shutil.make_archive(str(folder), "zip", folder)


_WRITERS: dict[str, Callable[[Explorer, Path], object]] = {
    "report.html": Explorer.save,
    "groups.xlsx": Explorer.export,
    "groups.csv": Explorer.export,
    "paper.zip": _paper,
}


def result(explorer: Explorer | None, name: str) -> dict[str, Any]:
    """One of the files that can be made of what the explorer shows."""
    check_choice("download", name, _WRITERS)
    return _sent(name, lambda path: _WRITERS[name](_opened(explorer), path))


def placed(explorer: Explorer | None, new: Collection) -> dict[str, Any]:
    """A workbook that places new accessions in the groups on show, and a summary of it."""
    state = _opened(explorer).state
    table = state.level.analysed.assign(new, method=state.method, k=state.k)
    names = table["group"].map(state.legend)
    fitting = names[table["fits"].fillna(False)].value_counts()
    counts = [f"{count:,} in {name}" for name, count in fitting.items()]
    if rest := len(table) - fitting.sum():
        counts.append(f"{rest:,} that fit no group well")
    rows = table_rows(table.assign(group=names) if state.names else table)
    sent = _sent("placed.xlsx", lambda path: write_sheets({"placed": rows}, path))
    return sent | {"note": f"{new.name}: {', '.join(counts)}. The table is in your downloads."}


def _opened(explorer: Explorer | None) -> Explorer:
    if explorer is None:
        raise InputError("Find the groups first.")
    return explorer


def _sent(name: str, write: Callable[[Path], object]) -> dict[str, Any]:
    folder = Folder()
    write(path := folder.path / name)
    content = base64.b64encode(path.read_bytes()).decode()
    return {"file": {"name": f"popviz-{name}", "bytes": content}}
