"""Calls that only the whole table gives away (+ and -, TRUE and FALSE, 00 01 11), respelled."""

from dataclasses import replace
from itertools import product

import numpy as np

from popviz.errors import name_some
from popviz.readers.cells import canonical, is_no_call, missing_codes
from popviz.readers.layout.coding import GLANCE, body, headed_as_label
from popviz.readers.table import Table

_PRESENT = ("+", "true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "yes", "present")
_ABSENT = ("-", "false", "falsch", "faux", "falso", "falso", "falso", "no", "absent")
_DASHES = dict.fromkeys("\u2013\u2212", "0")
_DIGITS = {a + b: f"{a}/{b}" for a, b in product("012", repeat=2)}
_SPELLINGS = [
    *(
        ({yes}, {yes: "1", no: "0"} | (_DASHES if no == "-" else {}))
        for yes, no in zip(_PRESENT, _ABSENT, strict=True)
    ),
    ({"01", "11"}, _DIGITS),
    ({"00", "11"}, _DIGITS),
    ({"11", "22"}, {word: _DIGITS[word.zfill(2)] for word in ("11", "12", "21", "22", "00", "0")}),
    ({"0", "1", "11"}, {"0": "0/0", "1": "0/1", "10": "1/0", "11": "1/1"}),  # From a spreadsheet.
]
"""The words that must all be common in the same columns, and what each word stands for."""
_COMMON = 0.02
"""The share of cells above which a word is no slip of the hand."""
_MOSTLY = 0.8
"""The share of a column that must be so spelled; the rest is reported as bad cells."""


def respelled(table: Table) -> Table:
    """The table with such calls as 0 and 1, or as a/b."""
    options, rows = table.source.options, body(table)
    used, codes = np.unique(rows), missing_codes(options.missing)
    seen = {word.lower() for word in table.words[used]}
    for signs, meanings in _SPELLINGS:
        as_numbers = options.allele_digits == 0 or (options.columns_per_locus or 1) > 1
        if not signs <= seen or ("11" in signs and (as_numbers or options.format == "dosage")):
            continue
        lower = np.array([word.lower() for word in table.words], object)
        known = np.array([word in meanings and canonical(word) not in codes for word in lower])
        filled = known | ~table.where(lambda word: is_no_call(word, codes))
        columns = known[rows].sum(axis=0) >= np.maximum(_MOSTLY * filled[rows].sum(axis=0), 1)
        uses = np.array(
            [(lower == sign)[table.codes[:GLANCE, columns]].sum(axis=0) for sign in signs]
        )
        rarest = uses[:, uses.all(axis=0)].sum(axis=1).min()
        labels = headed_as_label(replace(table, words=np.where(known, "", table.words)))
        if (
            2 * columns.sum() < (~labels).sum()
            or rarest <= _COMMON * table.codes[:GLANCE, columns].size
        ):
            continue
        columns &= ~labels
        block = table.codes[:, columns]
        are_calls = known[block].sum(axis=1) >= filled[block].sum(axis=1) / 2
        words = {word: code for code, word in enumerate(table.words)}
        new = np.arange(len(lower), dtype=np.int32)
        new[known] = [words.setdefault(meanings[word], len(words)) for word in lower[known]]
        cells = table.codes.copy()
        cells[:, columns] = np.where(are_calls[:, None], new[block], block)
        shown = [f"{word} as {meanings[word]}" for word in meanings if word in seen]
        table.source.decide("spelling", name_some(shown))
        return replace(table, codes=cells, words=np.array(list(words), object))
    return table
