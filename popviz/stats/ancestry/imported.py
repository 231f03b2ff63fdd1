"""Import ancestry that other programs estimated."""

import glob
import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from popviz.collection import CollectionLike, as_collection
from popviz.collection.ids import as_ids
from popviz.errors import InputError, name_some
from popviz.readers.ancestry_formats import Run, holds_ancestry, read_runs
from popviz.readers.source import Source
from popviz.runtime.progress import progress
from popviz.stats.ancestry.combine_runs import gather, q_frame
from popviz.stats.ancestry.match_rows import find_rows
from popviz.stats.ancestry.results import AncestryFit, AncestryRuns

PathLike = str | os.PathLike[str]


def read_ancestry(
    paths: PathLike | Iterable[PathLike], ids: CollectionLike | Iterable[object] | None = None
) -> AncestryRuns:
    """Read STRUCTURE results, ADMIXTURE .Q, fastSTRUCTURE .meanQ, CLUMPP files or tables of Q.

    K comes from each file's contents, and files with the same K are replicates. Their columns
    are aligned, and STRUCTURE's ln P(D) gives delta K in `.scores`.

    Parameters
    ----------
    paths
        A file, a folder, a pattern such as "runs/*_f", or a list of these; all from one program.
    ids
        The samples that were run, in that order, or their collection. Rows are matched to them
        by label where the files' labels are these ids, and otherwise by position.
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    sources = {Path(str(one.path)).resolve(): one for path in given for one in _sources(path)}
    if not sources:
        raise InputError("read_ancestry got no paths. Give a file, a folder or a pattern.")
    runs = [(s, run) for s in progress(sources.values(), "Reading runs") for run in read_runs(s)]
    programs = {run.program: source.name for source, run in runs}
    if len(programs) > 1:
        examples = name_some([f"{name} ({program})" for program, name in programs.items()])
        raise InputError(
            f"These files come from different programs: {examples}. Read each kind on its own, "
            "with a pattern such as '*.Q'."
        )
    first_source, first = runs[0]
    labels = pd.Index(first.labels, dtype="str", name="id")
    index = labels if first.labels else pd.RangeIndex(1, len(first.q) + 1, name="row")
    rows, notes = np.arange(len(index)), list[str]()
    if ids is not None:
        wanted = as_ids(ids if isinstance(ids, Iterable) else as_collection(ids).ids).rename("id")
        rows, notes = find_rows(index, wanted, first_source.name, rename=True)
        index = wanted
    fits = []
    for source, run in runs:
        q = run.q[_rows_as_in(first, first_source.name, run, source)][rows]
        fits.append(AncestryFit(q_frame(q, index), run.statistics, source=source.name))
    return gather(first.program, fits, notes)


def _sources(path: PathLike) -> list[Source]:
    place = Path(path).expanduser()
    if place.is_dir():
        files = sorted(one for one in place.iterdir() if not one.name.startswith("."))
    elif not place.exists() and glob.has_magic(str(place)):
        files = [Path(one) for one in sorted(glob.glob(str(place), recursive=True))]
    else:
        return [Source.at(path)]
    sources = [Source.at(one) for one in files if one.is_file()]
    results = [source for source in sources if holds_ancestry(source)]
    if not (chosen := results if results or place.is_dir() else sources):
        raise InputError(
            f"{path} holds no STRUCTURE result, .Q, .meanQ or CLUMPP file. Check the path, or "
            "list the files."
        )
    return chosen


def _rows_as_in(first: Run, first_name: str, run: Run, source: Source) -> list[int] | slice:
    """The rows of `run` in the order of the first file."""
    if len(run.q) != len(first.q):
        problem = f"it has {len(run.q):,} samples, but {first_name} has {len(first.q):,}"
    elif run.labels == first.labels:
        return slice(None)
    elif len(rows := {label: row for row, label in enumerate(run.labels)}) == len(run.q) and (
        rows.keys() == set(first.labels)
    ):
        return [rows[label] for label in first.labels]
    else:
        problem = f"its samples are not labelled as those of {first_name}"
    raise source.error(f"{problem}. Read together only runs on the same samples.")
