"""Write kinship and covariates as TASSEL, GAPIT and PLINK read them."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from popviz.collection.ids import as_ids, is_keyed_by_id
from popviz.errors import InputError, check_choice, name_some
from popviz.runtime.atomic import atomic_path
from popviz.runtime.progress import progress
from popviz.runtime.threads import in_threads, spans
from popviz.writers.gwas_ids import check_names, plink_ids, r_names

Program = Literal["tassel", "gapit", "plink"]
FilePath = str | os.PathLike[str]


def write_kinship(
    kinship: pd.DataFrame, path: FilePath, format: Program, *, fam: FilePath | None = None
) -> Path:
    """Write the result of `popviz.kinship` for an association study.

    Parameters
    ----------
    format
        "tassel": the number of samples, then a row for each that starts with its id.
        "gapit": the rows alone, for `KI = read.table(path, header = FALSE)`.
        "plink": the files `path`.grm.bin, .grm.N.bin and .grm.id, for `--grm-bin path`.
    fam
        For "plink": the genotypes' .fam file, from which each sample's two ids are taken, or
        "double-id" where the family id is the sample id.
    """
    check_choice("format", format, get_args(Program))
    if not isinstance(kinship, pd.DataFrame) or not kinship.index.equals(kinship.columns):
        raise InputError("Expected a square table with the same ids on both axes: popviz.kinship.")
    values = _numbers(kinship, "kinship")
    labels = _labels(kinship.index, format, fam)
    if format == "plink":
        return _write_grm(values, labels, kinship.attrs.get("n_loci", 1), path)
    return _write_text([str(len(labels))] if format == "tassel" else [], labels, values, path)


def write_covariates(
    covariates: Any, path: FilePath, format: Program, *, fam: FilePath | None = None
) -> Path:
    """Write ancestry shares, groups or principal coordinates as covariates.

    A model with an intercept cannot use a constant column, nor all columns of a Q matrix, which
    add up to 1. So constant columns are left out, and so is the last of a Q matrix.

    Parameters
    ----------
    covariates
        A DataFrame indexed by id, such as `analysis.memberships(method, k)`; a Series of group
        labels; or the result of `popviz.pcoa` or `popviz.admixture`.
    format
        "tassel"; "gapit", for `CV = read.table(path, header = TRUE)`; "plink", for `--covar`.
    fam
        As for `write_kinship`.
    """
    check_choice("format", format, get_args(Program))
    table = _covariate_table(covariates)
    values = _numbers(table, "covariates")
    keep = np.ptp(values, axis=0) > 0
    if keep.any() and np.allclose(values.sum(axis=1), 1, rtol=0, atol=0.02):
        keep[np.flatnonzero(keep)[-1]] = False
    if not keep.any():
        raise InputError("These covariates are the same for all samples. Choose a K of 2 or more.")
    titles = [name if isinstance(name, str) else f"Q{name}" for name in table.columns[keep]]
    check_names(titles, format, "column names")
    header = "\t".join(r_names(titles) if format == "gapit" else titles)
    before = {"tassel": "<Covariate>\n<Trait>", "gapit": "Taxa", "plink": "FID\tIID"}[format]
    labels = _labels(table.index, format, fam)
    return _write_text([f"{before}\t{header}"], labels, values[:, keep], path)


def _covariate_table(covariates: Any) -> pd.DataFrame:
    if isinstance(covariates, pd.Series) and is_keyed_by_id(covariates):
        if pd.api.types.is_float_dtype(covariates) and (covariates.dropna() % 1 != 0).any():
            return covariates.to_frame(str(covariates.name or "covariate"))
        codes, names = pd.factorize(covariates, sort=True)
        shares = np.where(codes[:, None] < 0, np.nan, codes[:, None] == np.arange(len(names)))
        return pd.DataFrame(shares, covariates.index, range(1, len(names) + 1))
    if isinstance(covariates, pd.DataFrame):
        return covariates
    table = getattr(covariates, "coordinates", getattr(covariates, "q", None))
    if not isinstance(table, pd.DataFrame):
        raise InputError(
            "Expected a table indexed by id, such as analysis.memberships(method, k) or "
            f"analysis.ordination; got {type(covariates).__name__}."
        )
    return table


def _numbers(table: pd.DataFrame, what: str) -> NDArray[np.float32]:
    if isinstance(table.index, pd.RangeIndex) or not len(table):
        raise InputError(f"The {what} must be indexed by sample id.")
    try:
        values = table.to_numpy(np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"The {what} must be numbers: {error}") from error
    if len(lacking := table.index[~np.isfinite(values).all(axis=1)]):
        raise InputError(f"Values are missing in the {what} of {name_some(lacking)}. Drop those.")
    return values


def _labels(index: pd.Index, program: Program, fam: FilePath | None) -> list[str]:
    """What each sample's line starts with."""
    ids = as_ids(index).tolist()
    if fam is not None and program != "plink":
        raise InputError(f'fam= is for format="plink", not {program!r}.')
    check_names(ids, program, "ids")
    if program == "plink":
        return plink_ids(ids, fam)
    return r_names(ids) if program == "gapit" else ids


def _write_text(
    header: Iterable[str], labels: list[str], values: NDArray[np.float32], path: FilePath
) -> Path:
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
        stream.writelines(f"{line}\n" for line in header)
        stream.writelines(f"{a}\t{b}\n" for a, b in zip(labels, _lines(values), strict=True))
    return Path(path)


def _lines(values: NDArray[np.float32]) -> Iterator[str]:
    """Each row as tab-separated numbers, with the digits that single precision holds."""

    def join(rows: slice) -> list[str]:
        cells = pa.array(values[rows].ravel()).cast(pa.string())
        starts = np.arange(0, len(cells) + 1, values.shape[1], dtype=np.int32)
        return list(pc.binary_join(pa.ListArray.from_arrays(starts, cells), "\t").to_pylist())

    for lines in in_threads(join, spans(len(values), 2**17 // values.shape[1]), "Writing"):
        yield from lines


def _write_grm(values: NDArray[np.float32], labels: list[str], n_loci: int, path: FilePath) -> Path:
    """The lower triangle row by row as 4-byte floats, as many locus counts, and the ids."""
    prefix = re.sub(r"\.grm(\.bin)?$", "", os.fspath(path))
    with ExitStack() as files:
        matrix, counts, ids = [
            files.enter_context(atomic_path(f"{prefix}.grm.{end}"))
            for end in ("bin", "N.bin", "id")
        ]
        ids.write_text("".join(f"{label}\n" for label in labels), encoding="utf-8", newline="")
        with matrix.open("wb") as triangle, counts.open("wb") as loci:
            for row in progress(range(len(values)), "Writing"):
                triangle.write(values[row, : row + 1].astype("<f4").tobytes())
                loci.write(np.full(row + 1, n_loci, "<f4").tobytes())
    return Path(f"{prefix}.grm.bin")
