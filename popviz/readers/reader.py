"""`read`: recognise a format, run its reader and join the passport."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from popviz.collection import Collection, Decision, Report
from popviz.errors import InputError, check_choice, name_some
from popviz.readers.markers import Markers
from popviz.readers.outcome import checked
from popviz.readers.passport.join import Passport, join_passport
from popviz.readers.recognise import FORMATS, choose_sheet, recognise
from popviz.readers.records import streams
from popviz.readers.source import Options, Source
from popviz.readers.table import table_of_frame

_COUNTED_CALLS = 10**7
_PLOIDIES = {1: "haploid", 2: "diploid", 3: "triploid", 4: "tetraploid", 6: "hexaploid"}


def read(
    markers: str | os.PathLike[str] | pd.DataFrame | np.ndarray,
    passport: Passport | None = None,
    *,
    format: str | None = None,
    sheet: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    samples_in: Literal["rows", "columns"] | None = None,
    id_column: str | int | None = None,
    first_locus: str | int | None = None,
    last_locus: str | int | None = None,
    label_columns: Sequence[str | int] | str | int | None = None,
    columns_per_locus: int | None = None,
    rows_per_sample: int | None = None,
    n_loci: int | None = None,
    ploidy: int | None = None,
    allele_digits: int | None = None,
    missing: Sequence[str | int] | str | int | None = None,
    partial_calls: Literal["keep", "missing"] | None = None,
    passport_id_column: str | int | None = None,
    passport_sheet: str | None = None,
    passport_header_row: int | None = None,
    passport_separator: str | None = None,
    passport_encoding: str | None = None,
) -> Collection:
    """Read a marker file, and join a passport table to it by id.

    The format and layout are recognised from the content. `collection.report` lists what was
    decided, each with the keyword that overrides it. Where two readings are plausible, or the
    file is damaged, an `InputError` names the place and the remedy.

    Parameters
    ----------
    markers
        A file (text may be compressed), a DataFrame, or a samples x loci array.
    passport
        A table (file or DataFrame) with a column of sample ids.
    format
        A name in `popviz.io.FORMATS`, such as "table" (allele calls), "dosage" or "vcf".
    sheet, separator, encoding
        The sheet of a workbook; the character between cells; a codec such as "cp1250".
    header_row
        The line that names the loci, from 1; 0 if there is none.
    samples_in
        "rows" or "columns".
    id_column, first_locus, last_locus
        A heading, or a column number from 1.
    label_columns
        Columns that are not loci, or the number of columns before the loci (the id counts).
    columns_per_locus, rows_per_sample
        How the alleles of a call are spread over cells.
    n_loci
        How many loci to expect; any other number is an error.
    ploidy
        The largest dosage, or the number of alleles in a call.
    allele_digits
        Digits an allele, where a call is one number such as 151153; 0 if it is one allele.
    missing
        Codes for "no call", besides empty cells, NA, ?, - and negative numbers. Where alleles
        are small numbers, 0 is then an allele unless it is listed.
    partial_calls
        For calls with an allele left out: "keep" the alleles given, or count them "missing".
    passport_id_column, passport_sheet, passport_header_row, passport_separator, passport_encoding
        The same, for the passport.

    Examples
    --------
    >>> calls = pd.DataFrame({"id": ["007", "B73"], "RM21": ["151/153", "0/0"]})
    >>> origins = pd.DataFrame({"ACCENUMB": ["B73", "007"], "ORIGCTY": ["USA", "PER"]})
    >>> read(calls, passport=origins).passport["region"].to_dict()
    {'007': 'South America', 'B73': 'Northern America'}
    """
    given = locals()
    names = [option.name for option in fields(Options)]
    options = Options(**{name: given[name] for name in names})
    for_passport = Options(**{name: given.get(f"passport_{name}") for name in names})
    if passport is None and for_passport != Options():
        raise InputError("A passport_ keyword was given without a passport. Pass passport= too.")
    source = _source(markers, options)
    if isinstance(passport, pd.DataFrame):
        source.passport = lambda: table_of_frame(Source("The passport"), passport)
    elif isinstance(passport, str | os.PathLike):
        source.passport = lambda: Source.at(passport, for_passport, "passport_").table
    collection, labels = _read_markers(source)
    if passport is None and not labels:
        return collection
    return join_passport(collection, labels, passport, for_passport, source.replicates)


def _read_markers(source: Source) -> tuple[Collection, dict[str, list[str]]]:
    if source.options.format is not None:
        check_choice("format", source.options.format, FORMATS)
    if source.is_workbook:
        choose_sheet(source)
    form = FORMATS[source.options.format] if source.options.format else recognise(source)
    for name, value in vars(source.options).items():
        if value is not None and name not in ("format", *form.keywords):
            raise source.error(
                f"this was read as {form.title}, for which {name}= has no meaning. "
                "Leave it out, or pass another format=."
            )
    if not form.is_table and (source.path is None or source.is_workbook):
        raise source.error(f"{form.title} is not read from a table. Pass the file as it was made.")
    if form.is_table and not streams(source) and not len(source.table):
        raise source.error("there is no data in it. Check that this is the right file.")
    source.decide("format", form.title, "format")
    found = form.read(source)
    collection = found if isinstance(found, Collection) else _build(source, checked(source, found))
    made = sorted(source.decisions, key=lambda decision: decision.topic != "format")
    decisions = tuple(
        one if one.keyword in ("format", *form.keywords) else replace(one, keyword="")
        for one in (made[0], *_counts(collection), *made[1:])
        if form.is_table or one.topic != "separator"
    )
    name = source.name if source.path else ""
    return replace(collection, name=name, report=Report(decisions)), getattr(found, "labels", {})


def _source(markers: Any, options: Options) -> Source:
    if isinstance(markers, str | os.PathLike):
        path = Path(markers).expanduser()
        filesets = (Path(f"{path}{suffix}") for suffix in (".bed", ".ped") if not path.exists())
        return Source.at(next((one for one in filesets if one.exists()), markers), options)
    if isinstance(markers, pd.DataFrame):
        source = Source("The DataFrame", None, options)
    elif isinstance(markers, np.ndarray | list):
        markers = _frame_of_array(markers, options)
        in_rows = replace(options, samples_in=None if options.format == "distances" else "rows")
        source = Source("The array", None, in_rows)
    else:
        raise InputError(
            f"read() takes a path, a DataFrame or a samples x loci array, not this "
            f"{type(markers).__name__}. Save it to a file and pass the path."
        )
    source.table = table_of_frame(source, markers)
    return source


def _frame_of_array(values: Any, options: Options) -> pd.DataFrame:
    array = np.array(values, object) if isinstance(values, list) else values
    if array.ndim != 2 or not array.size:
        raise InputError(f"The array must be samples x loci, but has the shape {array.shape}.")
    frame = pd.DataFrame(array.T if options.samples_in == "columns" else array)
    size, letter = options.columns_per_locus or 1, "S" if options.format == "distances" else "L"
    frame.index = pd.Index([f"S{place + 1}" for place in range(len(frame))], name="id")
    frame.columns = pd.Index([f"{letter}{place // size + 1}" for place in range(frame.shape[1])])
    return frame


def _build(source: Source, markers: Markers) -> Collection:
    loci, expected = markers.loci, source.options.n_loci
    if expected is not None and expected != loci.genotypes.n_loci:
        raise source.error(
            f"n_loci={expected} was given, but there are {loci.genotypes.n_loci:,} "
            f"({name_some(loci.names, 4)}). Correct n_loci=, or leave it out."
        )
    return Collection.build(
        loci.genotypes,
        markers.kind,
        ids=markers.ids,
        loci=_text(loci.names),
        alleles=_text(loci.alleles),
        chromosomes=_text(loci.chromosomes),
        positions=None if loci.positions is None else np.asarray(loci.positions),
        name=source.name,
    )


def _text(values: Any) -> Any:
    return None if values is None else pd.array(values, dtype="str")


def _counts(collection: Collection) -> list[Decision]:
    counts = [Decision("size", replace(collection, name="").title)]
    if collection.kind == "distances":
        return counts
    genotypes = collection.genotypes
    if collection.kind != "dominant":
        found = set(np.unique((genotypes.general[:20_000] >= 0).sum(axis=2)).tolist())
        found |= {genotypes.packed_ploidy} if len(genotypes.packed) else set()
        ploidies = sorted(found - {0} | {genotypes.ploidy})
        mixed = f"mixed: {name_some(ploidies)} alleles a call"
        text = mixed if len(ploidies) > 1 else _PLOIDIES.get(ploidies[0], str(ploidies[0]))
        counts.append(Decision("ploidy", text, "ploidy"))
    if (total := len(collection) * genotypes.n_loci) <= _COUNTED_CALLS:
        absent = total - int(genotypes.typed_per_sample.sum())
        counts.append(Decision("missing calls", f"{absent:,} ({absent / total:.1%})"))
        if len(untyped := collection.ids[genotypes.typed_per_sample == 0]):
            counts.append(Decision("samples with no call", name_some(untyped)))
    return counts
