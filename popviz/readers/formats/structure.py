"""Input files of STRUCTURE: one or several rows a sample, with optional header rows and labels."""

import numpy as np

from popviz.readers.alleles import read_alleles
from popviz.readers.cells import is_no_call, missing_codes, number, why_not_a_call
from popviz.readers.declaration import ALLELES, PLACES, SPREAD, TEXT, Format
from popviz.readers.formats.scores import read_scores
from popviz.readers.layout import grouping
from popviz.readers.layout.unheaded import MOST_LABELS, lay_out, part_head
from popviz.readers.markers import Markers, check_ids, qualified_ids
from popviz.readers.source import Source
from popviz.readers.table import Table, read_table, table_of_lines


def fits(source: Source) -> bool:
    """Whether a file of whole numbers has the marks of this format, and no heading for its ids."""
    lines = source.text[: 2**23].replace('"', "").split("\n")[:48]
    lines = lines[:-1] if len(lines) > 4 and len(source.text) > 2**23 else lines
    head, data = part_head(table_of_lines(source, lines, list(range(1, len(lines) + 1))))
    values = [number(word) for word in data.words[np.unique(data.codes[:, data.width // 2 :])]]
    numbers = {value for value in values if value is not None and value.is_integer()}
    if head.has_label_headings or len(data) < 2 or data.width < 3 or len(numbers) < len(values):
        return False
    ids, n_names = data.column(0), len(head.names)
    if head.recessive or (len(ids) > 3 and ids[:-1:2] == ids[1::2]):
        return True
    if 1 + sum(map(str.__ne__, ids, ids[1:])) <= (len(ids) + 2) // 3 < len(ids) - 2:
        return True
    are_scores = 0 in numbers and max(numbers) <= 2
    if n_names:
        diploid, haploid = data.width - 2 * n_names, data.width - n_names
        return 1 <= diploid <= MOST_LABELS or (2 <= haploid <= MOST_LABELS and not are_scores)
    return -9 in numbers and not are_scores


def read(source: Source) -> Markers:
    """The first column is the id and the second, if it is no locus, the population."""
    table = read_table(source, separator=source.options.separator or " ")
    if not len(table):
        raise source.error("the file is empty. Check that this is the right file.")
    head, data = part_head(table)
    data.check_widths()
    data.check_ending()
    codes = missing_codes(source.options.missing)
    numbers = np.array([-1 if is_no_call(w, codes) else number(w) for w in table.words], float)
    rows = _rows_a_sample(data)
    n_labels, size, names = lay_out(data, numbers, rows, head)
    block = data.codes[:, n_labels:]
    names = names or [f"L{place + 1}" for place in range(block.shape[1] // size)]
    for row, column in np.argwhere(np.isnan(numbers)[block])[:1]:
        word = data.words[block[row, column]]
        problem = f"{word!r} at {names[column // size]} is no allele. {why_not_a_call(word)}"
        raise data.error(problem, row)
    firsts = data.rows(slice(None, None, rows))
    by_locus = block.reshape(len(firsts), rows, len(names), size).transpose(2, 0, 1, 3)
    cells = by_locus.reshape(len(names), len(firsts), rows * size)
    may_be_bands = set(head.recessive) == {"0"} and (cells == cells[:, :, :1]).all()
    if may_be_bands and not (numbers > 1)[block].any():
        kind, loci = read_scores(firsts, np.arange(n_labels, data.width, size), names, "dominant")
    else:
        kind, loci = read_alleles(source, data.words, cells, names, custom="zero may be an allele")
    loci.names = names
    headings = ["id", "population", *(f"column {c + 1}" for c in range(2, n_labels))][:n_labels]
    labels = {heading: firsts.column(column) for column, heading in enumerate(headings)}
    ids = labels.pop("id", None) or [f"S{place + 1}" for place in range(len(firsts))]
    ids = qualified_ids(source, ids, labels.get("population", ()))
    ids = check_ids(source, ids, firsts.lines)
    source.decide("rows a sample", rows, "rows_per_sample")
    source.decide("columns a locus", size, "columns_per_locus")
    source.decide("columns before the loci", f"{n_labels}: {', '.join(headings)}", "label_columns")
    return Markers(kind, ids, loci, labels)


def _rows_a_sample(data: Table) -> int:
    options, ids = data.source.options, data.column(0)
    if options.rows_per_sample is None:
        if options.label_columns == 0:
            return 1
        pairs = grouping.by_name(ids)
        if len(ids) > 3 and all(len(pair.members) == 2 and pair.how == "marked" for pair in pairs):
            raise data.source.error(
                f"{ids[0]} and {ids[1]} could be the two rows of one sample, or two samples. "
                "Pass rows_per_sample=2 or rows_per_sample=1."
            )
    return grouping.rows_per_sample(data, ids)


def _is_spaced(source: Source) -> bool:
    end = source.text[-2000:]
    return len(end.split()) > 2 * (end.count(",") + end.count(";"))


def _is_named(source: Source) -> bool:
    return source.suffix in (".str", ".stru", ".structure", ".strct_in") and _is_spaced(source)


def _resembles(source: Source) -> bool:
    laid_out = any(getattr(source.options, name) is not None for name in PLACES)
    return not laid_out and _is_spaced(source) and fits(source)


FORMAT = Format(
    "structure",
    "STRUCTURE",
    read,
    "Pritchard et al. 2000",
    (*TEXT, "separator", *ALLELES, *SPREAD),
    fits=_is_named,
    resembles=_resembles,
)
