"""Write the groups, ancestry shares and trees of an analysis."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import pandas as pd

from popviz.analysis import Analysis
from popviz.analysis.advised import method_and_k
from popviz.errors import InputError, check_choice, name_some
from popviz.runtime.atomic import atomic_path
from popviz.stats.cluster.tree import Tree
from popviz.writers.sheets import table_rows, write_sheets


def group_table(
    analysis: Analysis,
    *,
    method: str | None = None,
    k: int | Literal["all"] | None = None,
    names: Mapping[int, str] | None = None,
) -> pd.DataFrame:
    """By id: each sample's group, its ancestry shares if the method has any, and its passport.

    The columns are `group`, `group_name` and `Q1`, `Q2`, ...; for several groupings they are
    `ward_K3`, `admixture_K3_Q1` and so on. A passport column whose name is taken gets `passport_`
    before it. Samples that were set aside come last, with empty cells.

    Parameters
    ----------
    method, k
        By default the verdict's. Either may be "all".
    names
        Names for the groups of one method and K, such as `{1: "Pacific"}`; by default
        `analysis.names`.

    Examples
    --------
    >>> import popviz as pv
    >>> a = pv.analyze(pv.Collection.from_dosages([[0], [0], [2]]), k=2, methods="ward")
    >>> group_table(a, k=2, names={1: "Pacific"})["group_name"].tolist()
    ['Pacific', 'Pacific', '2']
    """
    several = "all" in (method, k)
    if several and names:
        raise InputError("names= belongs to the groups of one method and one K; choose those.")
    columns: dict[str, pd.Series] = {}
    for one_method, one_k in _groupings(analysis, method, k):
        prefix = f"{one_method}_K{one_k}"
        labels = analysis.labels(one_method, one_k)
        columns[prefix if several else "group"] = labels.astype("Int64")
        called = analysis.names(one_method, one_k) if names is None else names
        if called and not several:
            columns["group_name"] = _named(labels, one_k, called)
        if one_method in analysis.ancestry:
            for group, shares in analysis.memberships(one_method, one_k).items():
                title = f"{prefix}_Q{group}" if several else f"Q{group}"
                columns[title] = shares.astype(float).round(6)

    passport = analysis.collection.passport
    ours = {"id", *map(str.lower, columns)}
    taken = ours | set(map(str.lower, passport.columns))
    for title in passport.columns:
        free = title
        while title.lower() in ours and free.lower() in taken:
            free = f"passport_{free}"
        taken.add(free.lower())
        whole = pd.api.types.is_integer_dtype(passport[title]) and analysis.set_aside
        columns[free] = passport[title].astype("Int64") if whole else passport[title]
    ids = pd.Index([*analysis.collection.ids.tolist(), *analysis.set_aside], name="id")
    return pd.DataFrame(columns).reindex(ids)


def write_groups(
    analysis: Analysis,
    path: str | os.PathLike[str],
    *,
    method: str | None = None,
    k: int | Literal["all"] | None = None,
    names: Mapping[int, str] | None = None,
    guard: bool = True,
) -> Path:
    """Write `group_table` as a .csv or .xlsx file.

    In Excel files text is stored as text, unchanged. CSV has no cell types, so there an apostrophe
    goes before text that a spreadsheet would run or rewrite, such as `=1+1` or `007`. For a CSV
    file that only scripts will read, `guard=False` leaves all text as it is.
    """
    table = group_table(analysis, method=method, k=k, names=names)
    return write_sheets({"groups": table_rows(table)}, path, guard=guard)


def write_newick(tree: Tree, path: str | os.PathLike[str]) -> Path:
    """Write a tree, such as `analysis.trees["ward"]`, as a Newick file in UTF-8."""
    if not isinstance(tree, Tree):
        raise InputError(
            f'Expected a tree, such as analysis.trees["ward"]; got {type(tree).__name__}.'
        )
    with atomic_path(path) as scratch:
        scratch.write_text(tree.to_newick() + "\n", encoding="utf-8", newline="")
    return Path(path)


def _groupings(
    analysis: Analysis, method: str | None, k: int | Literal["all"] | None
) -> list[tuple[str, int]]:
    method, one_k = method_and_k(analysis, method, None if k == "all" else k)
    check_choice("method", method, [*analysis.methods, "all"])
    methods = analysis.methods if method == "all" else [method]
    if k == "all":
        return [(name, each) for name in methods for each in analysis.groupings[name]]
    # With no method that has this K, the first is left to say which it has.
    having = [name for name in methods if one_k == 1 or one_k in analysis.groupings[name]]
    return [(name, one_k) for name in having or methods[:1]]


def _named(labels: pd.Series, k: int, names: Mapping[int, str]) -> pd.Series:
    if unknown := [repr(group) for group in names if group not in range(1, k + 1)]:
        raise InputError(f"names= has {name_some(unknown)}, but the groups are 1 to {k}.")
    return labels.map({group: str(names.get(group, group)) for group in range(1, k + 1)})
