"""Write a paper's tables, figures, captions and methods to a folder."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from popviz.analysis import Analysis
from popviz.errors import InputError, check_counts
from popviz.figures.style import DOUBLE_COLUMN, PAGE_HEIGHT, on_page
from popviz.paper.folder import deliver, require_free
from popviz.paper.plates import FIGURES
from popviz.paper.study import MOST_ROWS, Item, Study, levels_of
from popviz.paper.tables import TABLES
from popviz.runtime.progress import progress
from popviz.writers.sheets import Rows, write_sheets

_ALWAYS = ("tables.xlsx", "captions.txt", "methods.txt", "remake.py", "analysis.popviz")
_SMALL_SAMPLES, _SMALL_CALLS = 1000, 2_000_000
"""Up to these sizes 1,000 bootstraps take under a minute; beyond them the default is 100."""

_SCRIPT = '''"""Make these tables and figures again, in the folder "again" beside this script."""

from pathlib import Path

import popviz as pv

here = Path(__file__).resolve().parent
pv.io.write_paper(
    pv.load(here / "analysis.popviz"),
    here / "again",
    groups={0.levels!a},
    bootstrap={0.bootstrap},
    permutations={0.permutations},
)
'''


def write_paper(
    analysis: Analysis,
    folder: str | os.PathLike[str],
    *,
    groups: str | Sequence[str] | None = None,
    bootstrap: int | None = None,
    permutations: int = 999,
) -> Path:
    """Write the tables, figures, captions and methods of a diversity paper, and return the folder.

    What the markers or passport cannot give is left out, and `captions.txt` says why. The folder
    also gets the analysis, genotypes and passport included, and a script that makes it all again
    with the analysis's seed. Only files from an earlier call, unchanged since, are replaced.

    Parameters
    ----------
    groups
        The passport column of the populations, or a list of nested columns, the widest first. By
        default a column with a name such as population, breed or region; failing that, or with
        `[]`, the verdict's groups.
    bootstrap
        Replicates over loci, for trees and Fst: by default 1,000, or 100 in large collections.
    permutations
        For AMOVA, Fst and the Mantel test.
    """
    if not isinstance(analysis, Analysis):
        raise InputError(
            f"Expected an Analysis from popviz.analyze; got {type(analysis).__name__}."
        )
    collection, target = analysis.collection, Path(folder).expanduser()
    n, loci = len(collection), len(collection.loci)
    if bootstrap is None:
        bootstrap = 1000 if n <= _SMALL_SAMPLES and n * loci <= _SMALL_CALLS else 100
    check_counts(0, bootstrap=bootstrap, permutations=permutations)
    levels = levels_of(collection.passport, groups)
    study = Study(analysis, levels, bootstrap * (loci > 1), permutations, analysis.settings.seed)
    require_free(target, _ALWAYS)
    with TemporaryDirectory() as scratch:
        _Manuscript(study, Path(scratch)).write()
        deliver(Path(scratch), target)
    return target


class _Manuscript:
    def __init__(self, study: Study, folder: Path) -> None:
        self.study, self.folder = study, folder
        self.captions: list[tuple[str, str]] = []
        self.skipped: list[tuple[str, str]] = []
        self.methods = [study.analysis.methods_text]

    def write(self) -> None:
        study, folder = self.study, self.folder
        sheets = {}
        for number, name, item in self._items("Table", TABLES):
            rows = _rows(item.content, rounded=name != "samples")
            if len(rows) > MOST_ROWS:
                path = write_sheets({name: rows}, folder / f"table_{number:02}.csv")
                rows = [[f"This long table is in {path.name}."]]
            sheets[f"Table {number}"] = [[". ".join(self.captions[-1])], *rows]
        with on_page(DOUBLE_COLUMN, study.analysis.collection.simulated):
            for number, name, item in self._items("Figure", FIGURES):
                stem = folder / f"figure_{number:02}_{name.lower().replace(' ', '_')}"
                item.content.save(stem.with_suffix(".pdf"))
                if item.content.get_figheight() <= PAGE_HEIGHT:
                    item.content.set_layout_engine("none")  # It has just been laid out.
                    item.content.save(stem.with_suffix(".png"))
                if tree := getattr(item, "tree", None):
                    stem.with_suffix(".nwk").write_text(tree.to_newick() + "\n", "utf-8")

        contents = self.captions + self.skipped
        first: dict[str, Rows] = {"Contents": [("Item", "Caption"), *contents]}
        write_sheets(first | sheets, folder / "tables.xlsx")
        if study.levels:
            nesting = " within ".join(reversed(study.levels))
            self.methods.insert(1, f"Populations were the passport's {nesting}.")
        elif study.found is not None:
            self.methods.insert(1, "The genetic groups served as populations.")
        for name, text in (
            ("captions.txt", "\n\n".join(map(". ".join, contents)) + "\n"),
            ("methods.txt", " ".join(filter(None, self.methods)) + "\n"),
            ("remake.py", _SCRIPT.format(study)),
        ):
            (folder / name).write_text(text, "utf-8", "replace")
        study.analysis.save(folder / "analysis.popviz")

    def _items(
        self, kind: str, makers: Mapping[str, Callable[[Study], Item]]
    ) -> Iterator[tuple[int, str, Item]]:
        """Number those that can be made, and note why the others cannot."""
        number, mark = 0, " Simulated data." * self.study.analysis.collection.simulated
        for name, make in progress(makers.items(), f"{kind}s"):
            try:
                item = make(self.study)
            except InputError as error:
                self.skipped.append((f"Left out: {kind.lower()} of {name}", str(error)))
                continue
            number += 1
            self.captions.append((f"{kind} {number}", item.caption + mark))
            self.methods.append(item.method)
            yield number, name, item


def _rows(table: pd.DataFrame, rounded: bool) -> list[list[Any]]:
    """Statistics keep four digits, so that a small p-value does not become 0."""

    def cell(value: Any) -> Any:
        if not rounded or not isinstance(value, float):
            return value
        return float(f"{value:.4g}") if abs(value) < 1 else round(value, 3)

    labels = table.index.to_frame().itertuples(index=False, name=None)
    values = table.itertuples(index=False, name=None)
    body = ([*label, *map(cell, row)] for label, row in zip(labels, values, strict=True))
    return [[*table.index.names, *table.columns], *body]
