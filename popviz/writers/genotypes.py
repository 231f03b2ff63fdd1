"""`write`: genotypes for other programs."""

import importlib
import os
from dataclasses import replace
from pathlib import Path
from typing import Literal

import pandas as pd

from popviz.collection import Collection
from popviz.collection.ids import as_ids
from popviz.errors import InputError, check_choice
from popviz.runtime.atomic import atomic_path

_BY_SUFFIX = {
    **dict.fromkeys((".str", ".stru", ".structure"), "structure"),
    **dict.fromkeys((".gen", ".genepop"), "genepop"),
    **dict.fromkeys((".xlsx", ".csv"), "genalex"),
    ".bed": "plink",
}


def write(
    collection: Collection,
    path: str | os.PathLike[str],
    *,
    format: Literal["structure", "genepop", "genalex", "plink"] | None = None,
    population: str | None = None,
    underscores: bool = False,
) -> Path:
    """Write the genotypes for another program, and return the path to give to `popviz.read`.

    Existing files are replaced only once the new ones are complete. What a format cannot hold
    (SSRs in PLINK, polyploids in Genepop) is refused with an `InputError`.

    Parameters
    ----------
    format
        Taken from the suffix if left out: .str, .gen, .xlsx or .csv (GenAlEx), .bed. PLINK gets
        a bed, a bim and a fam file.
    population
        The passport column that names the populations; by default `population`, if there is one.
        Genepop and GenAlEx list the samples population by population.
    underscores
        Write _ for the spaces, commas and quotation marks in ids and locus names, which
        STRUCTURE, PLINK and Genepop cannot hold.
    """
    if not isinstance(collection, Collection):
        raise InputError(f"write() takes a Collection first, not {type(collection).__name__}.")
    collection.require_genotypes("Writing a marker file")
    target = Path(path).expanduser()
    chosen = format or _BY_SUFFIX.get(target.suffix.lower())
    check_choice("format", chosen, dict.fromkeys(_BY_SUFFIX.values()))
    passport, loci = collection.passport, collection.locus_table
    if population is not None:
        check_choice("population", population, passport.columns)
        passport = passport.assign(population=passport[population])
    if underscores:
        passport = passport.set_axis(as_ids(_underscored(passport.index)))
        loci = loci.set_axis(_underscored(loci.index))
    collection = replace(collection, _passport=passport, _locus_table=loci)
    writer = importlib.import_module(f"popviz.writers.formats.{chosen}").write
    if chosen == "plink":
        stem = target.with_suffix("") if target.suffix in (".bed", ".bim", ".fam") else target
        bed, bim, fam = (Path(f"{stem}.{suffix}") for suffix in ("bed", "bim", "fam"))
        with atomic_path(bed) as one, atomic_path(bim) as two, atomic_path(fam) as three:
            writer(collection, one, two, three)
        return bed
    if chosen == "genalex":  # Sheets are written atomically, by their suffix.
        writer(collection, target)
        return target
    with atomic_path(target) as scratch:
        writer(collection, scratch)
    return target


def _underscored(names: pd.Index) -> pd.Index:
    return names.str.replace('[\\s,"\u00a0]', "_", regex=True)
