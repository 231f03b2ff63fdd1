"""Which neighbouring columns hold the alleles of one locus, and which rows one sample."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from popviz.readers.cells import number
from popviz.readers.layout.coding import SURVEY
from popviz.readers.table import Table

_PLACEHOLDER = re.compile(r"|Unnamed: \d+|\.\.\.\d+|X(\.\d+)?|NA(\.\d+)?|Column\d+")
_SUFFIX = re.compile(
    r"(.+?)([\W_]{,4}(?:[\W_](?:allele?|alelo|al|a)[\W_]{,4})?)([0-9a-h])\)?", re.I
)
SOME_COLUMNS = 600
"""Enough to see how columns go together, and a multiple of every ploidy below."""
_SOME_OVERLAP, _MUCH_OVERLAP = 0.15, 0.35
"""Shared alleles: the least for the short and long alleles of a locus, the most for two SSRs."""
_MARGIN = 0.1
"""By how much the overlap within loci must exceed that between them, to bear out the headings."""
_MOST, _FEW = 0.7, 0.25
"""Shares of the loci. Some never overlap, being heterozygous throughout; some do by chance."""
_FRAGMENT, _CLOSE = 40, 20
"""Mean sizes above the first and within ten repeats of each other count as some overlap, twice."""
NO_CHANCE = 8
"""So many loci do not all pair up by chance."""
PLOIDIES = (2, 3, 4, 6, 8)
"""Those worth guessing."""
MOST_ALLELES = 12
"""Sugarcane's ploidy: a longer run of rows or columns is not one call."""


@dataclass
class Group:
    """A name and the positions that share it."""

    name: str
    members: list[int]
    how: str = ""
    """How the later members show that they belong: "blank", "same", "marked" or "numbered"."""


def by_name(names: Sequence[str]) -> list[Group]:
    """Join neighbours named like (La, blank), (La, La), (La, La.1), (La_1, La_2) or (LaA, LaB).

    >>> [(g.name, g.members) for g in by_name(["RM1_1", "RM1_2", "RM5", "", "Xa", "Xb", "Y"])]
    [('RM1', [0, 1]), ('RM5', [2, 3]), ('X', [4, 5]), ('Y', [6])]
    """
    groups: list[Group] = []
    for position, name in enumerate(names):
        if groups and (link := _link(names, groups[-1], name)):
            groups[-1].name, groups[-1].how = link
            groups[-1].members.append(position)
        else:
            groups.append(Group(name, [position]))
    return groups


def _link(names: Sequence[str], group: Group, name: str) -> tuple[str, str] | None:
    first, count = names[group.members[0]], len(group.members)
    if _PLACEHOLDER.fullmatch(first):
        return None
    if _PLACEHOLDER.fullmatch(name):
        return first, "blank"
    if group.how == "blank" or (name == first and group.how not in ("", "same")):
        return None  # The headings start again, so this is another locus, whatever its name.
    if name == first:
        return first, "same"
    if name.startswith(first) and re.fullmatch(r"[\W_]+[1-9b-h]|[b-h']", name[len(first) :], re.I):
        return first, "marked"
    one, other = _SUFFIX.fullmatch(first), _SUFFIX.fullmatch(name)
    if not one or not other or one.group(1, 2) != other.group(1, 2) or one[3] not in "01aA":
        return None
    if ord(other[3]) - ord(one[3]) != count or group.how == "same":
        return None
    return one[1], "marked" if one[2] or one[3].isalpha() else "numbered"


def named_loci(names: Sequence[str], links: NDArray[Any], sized: bool) -> list[Group] | None:
    """`by_name`, if that is how the loci are laid out and not a run of names like RM1, RM2."""
    groups = by_name(names)
    joined = [group for group in groups if len(group.members) > 1]
    sizes = [len(group.members) for group in joined]
    if 2 * sum(sizes) < len(names) or not joined or max(sizes) > MOST_ALLELES:
        return None
    ways, regular = {group.how for group in joined}, len(sizes) > len(set(sizes)) == 1
    if ways <= {"blank", "same"} or ("numbered" not in ways and regular and (sized or 2 in sizes)):
        return groups
    if len(joined) == 1 and (sizes != [2] or (ways == {"numbered"} and not sized)):
        return None
    inner = np.isin(np.arange(len(links)), [place for g in joined for place in g.members[:-1]])
    outer = links[~inner].mean() if not inner.all() else 0
    alike = inner.any() and np.mean(links[inner] > _SOME_OVERLAP) >= _MOST
    return groups if alike and links[inner].mean() > outer + _MARGIN else None


def affinities(table: Table, columns: NDArray[Any], is_call: NDArray[np.bool_]) -> NDArray[Any]:
    """For each two neighbouring columns (of the first few hundred), how alike their alleles are."""
    profiles = []
    for codes in table.codes[:SURVEY, columns[:SOME_COLUMNS]].T:
        words, counts = np.unique(codes[is_call[codes]], return_counts=True)
        shares = dict(zip(table.words[words], counts / max(1, counts.sum()), strict=True))
        profiles.append((shares, sum((number(word) or 0) * s for word, s in shares.items())))
    links = []
    for (one, size), (other, next_size) in pairwise(profiles):
        overlap = sum(min(share, other.get(word, 0)) for word, share in one.items())
        close = (
            not one
            or not other
            or (min(size, next_size) > _FRAGMENT and abs(size - next_size) < _CLOSE)
        )
        links.append(max(overlap, 2 * _SOME_OVERLAP * close))
    return np.array(links)


def by_values(links: NDArray[np.float64]) -> tuple[int, int] | None:
    """The columns a locus and the column where the first starts, if the alleles show them."""
    best, found = _SOME_OVERLAP, None
    for size in PLOIDIES:
        for start in range(size):
            count = (len(links) + 1 - start) // size
            if (count < 2 and (size, len(links)) != (2, 1)) or count < 1:
                continue
            own = np.append(links, 0)[start : start + count * size].reshape(count, size)
            inner, outer = own[:, :-1].min(axis=1), own[:, -1]
            outer[-1] = outer[-2] if count > 1 else 0
            margin = (inner - outer).mean() * count * size / (len(links) + 1)
            if outer.mean() > (_MUCH_OVERLAP if size == 2 else _SOME_OVERLAP) and count < NO_CHANCE:
                continue  # Loci that share their allele names: a few could pair by chance.
            if margin > best and np.mean(inner >= np.maximum(outer, _SOME_OVERLAP)) >= _MOST:
                best, found = margin, (size, start)
    if found is None and (
        not len(links) or max(np.mean(links > _MUCH_OVERLAP), np.mean(links)) < _FEW
    ):
        return 1, 0
    return found


def rows_per_sample(table: Table, ids: Sequence[str]) -> int:
    """How many rows in a run each sample takes; its later rows repeat its id or have none."""
    if given := table.source.options.rows_per_sample:
        size, runs = given, [min(given, len(ids) - row) for row in range(0, len(ids), given)]
    else:
        runs = runs_of(ids)
        size = int(np.bincount(runs).argmax())
        if size == 1 or are_groups(runs):
            return 1
    for sample, run in enumerate(runs):
        if run != size:
            row, replicated = sample * size, all(other % size == 0 for other in runs)
            raise table.error(
                f"sample {ids[row]} has {run} row{'s' * (run > 1)}, but the others have {size}. "
                + (f"If it is replicated, pass rows_per_sample={size}. " if replicated else "")
                + "If rows are lost, restore them; if each is a sample, pass rows_per_sample=1.",
                row,
            )
    return size


def runs_of(ids: Sequence[str]) -> list[int]:
    """The lengths of the runs of one id; a blank continues a run."""
    filled: Iterable[str] = accumulate(ids, lambda last, one: one or last)
    return [len(list(run)) for _, run in groupby(filled)]


def are_groups(runs: Sequence[int]) -> bool:
    """Whether runs are too long or too unequal to be the rows of samples."""
    counts = np.bincount(runs)
    return bool(counts.argmax() > MOST_ALLELES or (2 * counts.max() <= len(runs) and min(runs) > 2))
