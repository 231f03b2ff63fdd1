"""Which neighbouring columns hold the alleles of one locus, and which rows one sample."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from popviz.readers.cells import number
from popviz.readers.table import Table

_PLACEHOLDER = re.compile(r"|Unnamed: \d+|\.\.\.\d+|X(\.\d+)?|NA(\.\d+)?|Column\d+")
_SUFFIX = re.compile(r"(.+?)([\W_]*(?:[\W_](?:allele?|alelo|al|a)[\W_]*)?)([0-9a-h])\)?", re.I)
_PLOIDIES = (2, 3, 4, 6, 8)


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
    if name == first or _PLACEHOLDER.fullmatch(name):
        return first, "same" if name == first else "blank"
    if name.startswith(first) and re.fullmatch(r"[\W_]+[1-9b-h]|[b-h']", name[len(first) :], re.I):
        return first, "marked"
    one, other = _SUFFIX.fullmatch(first), _SUFFIX.fullmatch(name)
    if not one or not other or one.group(1, 2) != other.group(1, 2) or one[3] not in "01aA":
        return None
    if ord(other[3]) - ord(one[3]) != count or group.how in ("blank", "same"):
        return None
    return one[1], "marked" if one[2] or one[3].isalpha() else "numbered"


def named_loci(names: Sequence[str], links: NDArray[Any], sized: bool) -> list[Group] | None:
    """`by_name`, if that is how the loci are laid out and not a run of names like RM1, RM2."""
    groups = by_name(names)
    joined = [group for group in groups if len(group.members) > 1]
    sizes = [len(group.members) for group in joined]
    if 2 * sum(sizes) < len(names) or not joined or max(sizes) > 12:
        return None
    ways, regular = {group.how for group in joined}, len(sizes) > len(set(sizes)) == 1
    if ways <= {"blank", "same"} or ("numbered" not in ways and regular and (sized or 2 in sizes)):
        return groups
    if len(joined) == 1 and (sizes != [2] or (ways == {"numbered"} and not sized)):
        return None
    inner = np.isin(np.arange(len(links)), [place for g in joined for place in g.members[:-1]])
    outer = links[~inner].mean() if not inner.all() else 0
    alike = inner.any() and np.mean(links[inner] > 0.15) >= 0.75
    return groups if alike and links[inner].mean() > outer + 0.1 else None


def affinities(table: Table, columns: NDArray[Any], is_call: NDArray[np.bool_]) -> NDArray[Any]:
    """For each two neighbouring columns (of the first few hundred), how alike their alleles are."""
    profiles = []
    for codes in table.codes[:2000, columns[:600]].T:
        words, counts = np.unique(codes[is_call[codes]], return_counts=True)
        shares = dict(zip(table.words[words], counts / max(1, counts.sum()), strict=True))
        profiles.append((shares, sum((number(word) or 0) * s for word, s in shares.items())))
    links = []
    for (one, size), (other, next_size) in pairwise(profiles):
        overlap = sum(min(share, other.get(word, 0)) for word, share in one.items())
        close = not one or not other or (min(size, next_size) > 40 and abs(size - next_size) < 20)
        links.append(max(overlap, 0.3 * close))
    return np.array(links)


def by_values(links: NDArray[np.float64]) -> tuple[int, int] | None:
    """The columns a locus and the column where the first starts, if the alleles show them."""
    best, found = 0.15, None
    for size in _PLOIDIES:
        for start in range(size):
            count = (len(links) + 1 - start) // size
            if (count < 2 and (size, len(links)) != (2, 1)) or count < 1:
                continue
            own = np.append(links, 0)[start : start + count * size].reshape(count, size)
            inner, outer = own[:, :-1].min(axis=1), own[:, -1]
            outer[-1] = outer[-2] if count > 1 else 0
            margin = (inner - outer).mean() * count * size / (len(links) + 1)
            if outer.mean() > 0.35 and count < 8:
                continue  # Loci that share their allele names: a few could pair by chance.
            if margin > best and np.mean(inner > np.maximum(outer, 0.15) - 1e-9) >= 0.7:
                best, found = margin, (size, start)
    if found is None and (not len(links) or max(np.mean(links > 0.35), np.mean(links)) < 0.25):
        return 1, 0
    return found


def rows_per_sample(table: Table, ids: Sequence[str]) -> int:
    """How many rows in a run each sample takes; its later rows repeat its id or have none."""
    if given := table.source.options.rows_per_sample:
        size, runs = given, [min(given, len(ids) - row) for row in range(0, len(ids), given)]
    else:
        filled = list(ids)
        for row in range(1, len(ids)):
            filled[row] = filled[row] or filled[row - 1]
        runs = [len(list(run)) for _, run in groupby(filled)]
        size = int(np.bincount(runs).argmax())
        if size == 1 or size > 12:
            return 1
    for sample, run in enumerate(runs):
        if run != size:
            row = sample * size
            raise table.error(
                f"sample {ids[row]} has {run} row{'s' * (run > 1)}, but the others have {size}. "
                "Restore the missing rows or give each sample its own id; if this is not the "
                "layout, pass rows_per_sample=.",
                row,
            )
    return size
