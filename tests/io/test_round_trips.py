"""Simulated collections in every layout and coding: the same calls, or a question that leads there.

POPVIZ_ROUNDS sets how many collections each coding gets.
"""

import os

import numpy as np
import pytest

import popviz as pv

ROUNDS = int(os.environ.get("POPVIZ_ROUNDS", "3"))
IUPAC = {"AG": "R", "CT": "Y", "AC": "M", "GT": "K"}


def simulate(rng, alleles, ploidy):
    """Samples x loci lists of allele names, None for no call; outbred, inbred or clonal."""
    n, n_loci = rng.integers(8, 40), rng.integers(5, 30)
    system, columns = rng.choice(["outbred", "inbred", "clonal"]), []
    for _ in range(n_loci):
        if alleles == "sizes":
            names = rng.integers(100, 330) + rng.integers(2, 5) * np.arange(rng.integers(2, 9))
        elif alleles == "numbers":
            names = 1 + np.arange(rng.integers(3, 9))
        else:
            names = list(rng.choice(list(IUPAC)) if alleles == "bases" else alleles)
        drawn = rng.choice(names, (n, ploidy), p=rng.dirichlet(np.ones(len(names))))
        columns.append(np.sort(drawn, axis=1).astype(str))
    calls = np.stack(columns, axis=1)
    if system == "inbred":
        calls = np.take_along_axis(calls, rng.integers(ploidy, size=(n, n_loci, 1)), 2)
        calls = calls.repeat(ploidy, axis=2)
    elif system == "clonal":
        calls = calls[rng.integers(5, size=n)]
    rate = rng.choice([0, 0.03, 0.12])
    return [[None if rng.random() < rate else call for call in row] for row in calls.tolist()]


def once(call):
    return "/".join(dict.fromkeys(call))


def copies(call):
    return call.count("1")


# The alleles, the ploidy, how a call is written, and the codes for none.
CELLS = {
    "a/b": ("sizes", 2, "/".join, ["", "0/0", "NA"]),
    "a/b, numbered": ("numbers", 2, "/".join, ["", "0/0"]),
    "a/b/c/d": ("sizes", 4, "/".join, ["", "NA"]),
    "padded": ("sizes", 2, lambda call: "000/000/" + "/".join(call), ["NA"]),
    "homozygotes once": ("sizes", 2, lambda call: ":".join(call), ["", "0"]),
    "six digits": ("sizes", 2, "".join, ["000000", "0"]),
    "four digits": ("numbers", 2, lambda call: "0" + "0".join(call), ["0000"]),
    "haploid": ("sizes", 1, "".join, ["0", "NA"]),
    "AG": ("bases", 2, "".join, ["NN", "--", ""]),
    "A/G": ("bases", 2, "/".join, ["./.", "NA"]),
    "A and A/G": ("bases", 2, once, ["-", "N"]),
    "IUPAC": ("bases", 2, lambda call: IUPAC.get("".join(call), call[0]), ["N"]),
    "AB": ("AB", 2, "".join, ["NoCall", "--"]),
    "0/1": ("01", 2, "/".join, ["./."]),
    "01": ("01", 2, "".join, ["NA", ""]),
    "12": ("12", 2, "".join, ["00", "NA"]),
    "dosages": ("01", 2, copies, ["NA", "-9", "9", ""]),
    "centred": ("01", 2, lambda call: copies(call) - 1, ["NA"]),
    "tetraploid dosages": ("01", 4, copies, ["NA"]),
    "bands": ("01", 1, copies, ["?", "NA", "9"]),
    "signs": ("01", 1, lambda call: "-+"[copies(call)], ["?", ""]),
    "truth": ("01", 1, lambda call: ("FALSE", "TRUE")[copies(call)], ["NA"]),
}
HEADINGS = [("{}", ""), ("{}", "{}"), ("{}_1", "{}_2"), ("{}a", "{}b"), ("{}", "{}.1")]


def names(rng, calls):
    sample = rng.choice(["G{}x", "PI {}", "ind{}", "{}"])
    locus = rng.choice(["Q{}z", "RM{}", "Pi{}"])
    ids = [sample.format(300 + 3 * n) for n in range(len(calls))]
    return ids, [locus.format(11 + 7 * n) for n in range(len(calls[0]))]


def table(rng, ids, headings, cells):
    rows = [[rng.choice(["", "ID", "Name"]), *headings]]
    rows += [[one, *row] for one, row in zip(ids, cells, strict=True)]
    if rng.random() < 0.4:
        return [list(column) for column in zip(*rows, strict=True)]
    if rng.random() < 0.5:
        rows = [[r[0], 1 + n // 6 if n else "Pop", *r[1:]] for n, r in enumerate(rows)]
    return rows


@pytest.fixture
def check(save, advised, calls_of):
    def check(rows, calls, *file):
        truth = [[call and "/".join(sorted(call)) for call in row] for row in calls]
        path = save(rows, *file)
        assert any(calls_of(found) == truth for found in advised(path)), pv.read(path).title

    return check


@pytest.mark.parametrize("seed", range(ROUNDS))
@pytest.mark.parametrize("coding", CELLS)
def test_one_cell_a_call(check, coding, seed):
    rng = np.random.default_rng([seed, list(CELLS).index(coding)])
    alleles, ploidy, spell, gaps = CELLS[coding]
    calls, gap = simulate(rng, alleles, ploidy), rng.choice(gaps)
    cells = [[spell(call) if call else gap for call in row] for row in calls]
    check(table(rng, *names(rng, calls), cells), calls)


@pytest.mark.parametrize("seed", range(2 * ROUNDS))
@pytest.mark.parametrize("alleles", ["sizes", "numbers", "bases"])
def test_two_cells_a_call(check, alleles, seed):
    rng = np.random.default_rng([seed, len(alleles), ord(alleles[0])])
    calls, gap = simulate(rng, alleles, 2), rng.choice(["0", "-9", "NA"])
    (ids, loci), style = names(rng, calls), HEADINGS[rng.integers(len(HEADINGS))]
    cells = [[x for call in row for x in call or [gap, gap]] for row in calls]
    check(table(rng, ids, [one.format(name) for name in loci for one in style], cells), calls)


@pytest.mark.parametrize("seed", range(5 * ROUNDS))
@pytest.mark.parametrize("alleles", ["sizes", "numbers"])
def test_structure(check, alleles, seed):
    rng = np.random.default_rng([seed, len(alleles)])
    calls = simulate(rng, alleles, ploidy := rng.choice([1, 2, 2, 2, 4]))
    (ids, loci), size = names(rng, calls), rng.integers(3, 12)
    has_ids, has_populations, has_names, in_rows = rng.random(4) < [0.7, 0.6, 0.8, 0.5]
    rows = [loci] * bool(has_names or not has_ids)
    for n, sample in enumerate(calls):
        labels = [ids[n].replace(" ", "")] * int(has_ids) + [1 + n // size] * int(has_populations)
        cells = np.array([call or ["-9"] * ploidy for call in sample])
        rows += [[*labels, *line] for line in (cells.T if in_rows else [cells.ravel()])]
    check(rows, calls, "markers.str", " ")


@pytest.mark.parametrize("seed", range(ROUNDS))
@pytest.mark.parametrize("form", ["genalex", "genepop", "genepop in cells", "fstat"])
def test_classic_formats(check, form, seed):
    rng = np.random.default_rng([seed, len(form)])
    alleles, digits = [("sizes", 3), ("numbers", 2), ("numbers", 3)][seed % 3]
    calls = simulate(rng, alleles, 2)
    (ids, loci), n = names(rng, calls), len(calls)
    pairs = [[call or ["0", "0"] for call in row] for row in calls]
    joined = [["".join(x.zfill(digits) for x in call) for call in row] for row in pairs]
    if form == "genalex":
        blank = [""] * 2 * len(loci)
        rows = [[len(loci), n, 1, n, *blank[2:]], ["Title", "", "", "P", *blank[2:]]]
        rows += [["Sample", "Pop", *(x for name in loci for x in (name, ""))]]
        rows += [[one, "P", *np.ravel(row)] for one, row in zip(ids, pairs, strict=True)]
    elif form == "fstat":
        rows = [[1, len(loci), 999, digits], *([x] for x in loci), *([1, *r] for r in joined)]
    else:
        rows = [["Title"], *([name] for name in loci), ["Pop"]]
        rows += [[f"{one},", *row] for one, row in zip(ids, joined, strict=True)]
    if form == "genepop in cells":
        rows = [[f'"{r[0]}"', *map(int, r[1:]), *[""] * (len(loci) + 1 - len(r))] for r in rows]
    check(rows, calls, "markers.txt", "," if form in ("genalex", "genepop in cells") else " ")
