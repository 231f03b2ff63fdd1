"""The result files of ancestry programs."""

import re
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from popviz.readers.source import Source

_ANCESTRY = re.compile(r"^\W*Inferred ancestry of individuals", re.MULTILINE | re.IGNORECASE)
_BANNER = re.compile(r"STRUCTURE by Pritchard", re.IGNORECASE)
_LABELLED_ROW = re.compile(r"\s*(\d+)\s+(?:(\S.*?)\s*)?\(\s*\d+\)\s*(?:-?\d+\s*)?:(.*)")
_CLUMPP_ROW = re.compile(r"\s*(\d+)():(.*\S)\s+\d+\s*$")
_SHARE = re.compile(r"-?(?:[01]|[01]?[.,]\d+|nan|NA)", re.IGNORECASE)
_STATISTICS = {
    "ln_p": "Estimated Ln Prob of Data",
    "mean_ln_l": "Mean value of ln likelihood",
    "alpha": "Mean value of alpha",
}
_PROGRAMS = {".q": "ADMIXTURE", ".meanq": "fastSTRUCTURE"}
_MOST_LABELS = 2
"""STRUCTURE's _q files give a label and a population before the shares."""
_ROUNDING = 0.006
"""How far from 1 a row may sum, for each of its shares: they may have only two decimals."""


@dataclass(frozen=True, eq=False)
class Run:
    """One Q matrix as its file has it."""

    program: str
    q: NDArray[np.float64]
    labels: list[str]
    """Empty where the file names no samples."""
    statistics: dict[str, float] = field(default_factory=dict)


def holds_ancestry(source: Source) -> bool:
    """Whether a file in a folder is a result, and not the input, log or frequencies beside it."""
    if source.archived:
        return False
    start = source.start.replace(b"\0", b"").decode("latin-1")
    if _BANNER.search(start):
        return "Run parameters" in start
    first = start.lstrip("\xef\xbb\xbf\xff\xfe\r\n").splitlines()[:1]
    return _suffix(source) in _PROGRAMS or any(map(_clumpp_row, first))


def read_runs(source: Source) -> list[Run]:
    """The runs in a file; only CLUMPP's hold several."""
    if not source.is_workbook:
        if not source.text.strip():
            raise source.error("the file is empty. Check that the run finished, and copy it again.")
        if _BANNER.search(source.text) or _ANCESTRY.search(source.text):
            return [_structure(source)]
        if any(map(_clumpp_row, source.text.lstrip().split("\n", 5)[:5])):
            return _clumpp(source)
    return [_matrix(source)]


def _suffix(source: Source) -> str:
    return "." + source.name.lower().removesuffix(".gz").rpartition(".")[2]


def _clumpp_row(line: str) -> re.Match[str] | None:
    return _CLUMPP_ROW.match(line) or _LABELLED_ROW.match(line)


def _structure(source: Source) -> Run:
    text = source.text
    size = re.search(r"(\d+) individuals.*?(\d+) populations assumed", text, re.DOTALL | re.I)
    heading = _ANCESTRY.search(text)
    if not size or not heading:
        raise source.error("this STRUCTURE file has no ancestry table. Give the file ending in _f.")
    n, k = map(int, size.groups())
    rows: dict[int, list[str]] = {}
    labels = []
    # With LINKAGE and INDIVIDUALR, each sample's rate of recombination precedes its shares.
    has_rate = "Ind's r" in text[heading.end() :]
    first = text.count("\n", 0, heading.end()) + 1
    for number, line in enumerate(text[heading.end() :].split("\n"), first):
        if (row := _LABELLED_ROW.match(line)) and len(rows) < n:
            labels.append(row[2] or "")
            shares = re.sub(r"\(.*|\*", "", row[3])  # intervals, and marks on likely migrants
            rows[number] = _with_prior(shares, k) if "|" in shares else shares.split()[has_rate:]
    if len(rows) < n:
        raise source.error(
            f"the run had {n:,} individuals, but {len(rows):,} rows of ancestry can be read. "
            "If the file was cut short or edited, copy it again."
        )
    statistics = {
        name: _number(found[1])
        for name, title in _STATISTICS.items()
        if (found := re.search(rf"{title}\s*=\s*(\S+)", text, re.IGNORECASE))
    }
    return Run("STRUCTURE", _shares(source, rows, k), labels if all(labels) else [], statistics)


def _with_prior(text: str, k: int) -> list[str]:
    """Expected shares from a USEPOPINFO row.

    It gives, for each other population, the chances that the sample, a parent, a grandparent
    and so on came from there.
    """
    others = {
        int(population): sum(_number(one) / 2**back for back, one in enumerate(chances.split()))
        for population, chances in re.findall(r"Pop\s*(\d+):([^|]*)", text)
    }
    return [str(others.get(group, 1 - sum(others.values()))) for group in range(1, k + 1)]


def _clumpp(source: Source) -> list[Run]:
    """Runs follow one another, each numbering its rows from the start."""
    runs: list[dict[int, list[str]]] = []
    opening = ""
    for number, line in enumerate(source.text.split("\n"), 1):
        if row := _clumpp_row(line):
            opening = opening or row[1]
            if row[1] == opening:
                runs.append({})
            runs[-1][number] = row[3].split()
        elif line.strip() and runs:
            raise source.error(
                "this is not a CLUMPP row such as '1: 0.2 0.8 1'. Repair it.", number
            )
    return [Run("CLUMPP", _shares(source, rows), []) for rows in runs]


def _matrix(source: Source) -> Run:
    """Rows of shares, perhaps under headings and after columns of ids and populations."""
    table = source.table
    rows = {table.line(row): list(filter(None, table.row(row))) for row in range(len(table))}

    def sums_to_one(cells: list[str]) -> bool:
        return bool(cells) and abs(sum(map(_number, cells)) - 1) <= _ROUNDING * len(cells)

    fits = [
        [line for line, row in rows.items() if sums_to_one(row[n_labels:])]
        for n_labels in range(_MOST_LABELS + 1)
    ]
    n_labels = next(
        (n for n, some in enumerate(fits) if 2 * len(some) > len(max(fits, key=len))), 0
    )
    fitting = fits[n_labels]
    if 2 * len(fitting) < len(rows) - 3 or not fitting:
        raise source.error(
            "this is no ancestry result: its rows are not shares that sum to 1. Give a STRUCTURE "
            "result (_f), an ADMIXTURE .Q, a fastSTRUCTURE .meanQ or a CLUMPP file."
        )
    # A row above the first that fits is no heading, but damaged, if it ends like a share.
    top = next(
        line for line, row in rows.items() if line == fitting[0] or _SHARE.fullmatch(row[-1])
    )
    rows = {line: row for line, row in rows.items() if line >= top}
    # Among shares with decimals, a column of bare 0s is the population of a run that had none.
    bodies = [rows[line][n_labels:] for line in fitting]
    n_labels += all(row[0] == "0" and all("." in cell for cell in row[1:]) for row in bodies)
    q = _shares(source, {line: row[n_labels:] for line, row in rows.items()})
    labels = [row[0] for row in rows.values()] if n_labels else []
    if all(map(str.isdecimal, labels)) and len(set(labels)) < len(labels):  # Populations, not ids.
        labels = []
    return Run(_PROGRAMS.get(_suffix(source), "imported"), q, labels)


def _number(text: str) -> float:
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return np.nan
    return number if np.isfinite(number) else np.nan


def _shares(source: Source, rows: dict[int, list[str]], k: int = 0) -> NDArray[np.float64]:
    """The cells of each line as numbers: k of them, by default as many as most lines have."""
    k = k or int(np.bincount([len(cells) for cells in rows.values()]).argmax())
    q = np.empty((len(rows), k))
    for shares, (line, cells) in zip(q, rows.items(), strict=True):
        if len(cells) != k:
            problem = f"this row has {len(cells)} shares where {k} are expected"
        else:
            shares[:] = [_number(cell) for cell in cells]
            if (shares >= 0).all() and abs(shares.sum() - 1) <= min(0.1, _ROUNDING * k):
                continue
            problem = f"'{' '.join(cells)[:80]}' are not shares from 0 to 1 that sum to 1"
        raise source.error(f"{problem}. If the file was cut short or edited, copy it again.", line)
    return q
