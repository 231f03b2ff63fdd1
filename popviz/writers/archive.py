"""Save an analysis as one file, and load it again. The manual describes the format."""

import json
import math
import os
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import popviz
from popviz.analysis.result import Analysis
from popviz.errors import InputError
from popviz.runtime.atomic import atomic_path, fingerprints, protect_fingerprints
from popviz.runtime.memory import require_memory
from popviz.runtime.progress import waiting
from popviz.writers.schema import RECORDS, VERSION, migrate

FORMAT, MANIFEST = "popviz-analysis", "manifest.json"
_STORED_AS = {record.cls: name for name, record in RECORDS.items()}


def save(analysis: Analysis, path: str | os.PathLike[str]) -> None:
    """See `Analysis.save`."""
    with waiting("Saving"), atomic_path(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        content = _Writer(archive).encode(analysis, "analysis")
        head = {"format": FORMAT, "version": VERSION, "written_by": popviz.__version__}
        text = json.dumps(
            head | {"read_from": fingerprints(), "analysis": content}, allow_nan=False
        )
        archive.writestr(MANIFEST, text, zipfile.ZIP_DEFLATED)


def load(path: str | os.PathLike[str]) -> Analysis:
    """Open what `Analysis.save` wrote, with this or any earlier version. It runs no code."""
    file = Path(path).expanduser()
    if not file.is_file():
        raise InputError(f"There is no file {path}. Check the name and the folder.")
    try:
        with waiting("Loading"), zipfile.ZipFile(file) as archive:
            size = sum(member.file_size for member in archive.infolist())
            require_memory(size, f"Loading {path}", "Open it on a larger machine.")
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] == FORMAT and manifest["version"] > VERSION:
                raise InputError(
                    f"{path} was saved by popviz {manifest['written_by']}, in a newer format than "
                    f"popviz {popviz.__version__} reads. Upgrade popviz."
                )
            migrate(manifest)
            protect_fingerprints(manifest.get("read_from", ()))
            analysis = _decode(manifest["analysis"], archive)
            if not isinstance(analysis, Analysis):
                raise TypeError("it holds no analysis")
            passport = analysis.collection.passport
            return replace(analysis, distances=replace(analysis.distances, passport=passport))
    except InputError:
        raise
    except Exception as error:  # damage can surface in any of four parsers
        raise InputError(
            f"{path} is damaged, or is not a saved analysis ({error}). "
            "For a marker file, use popviz.read."
        ) from error


class _Writer:
    """Turns values into JSON, putting arrays and tables in files of their own."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.indexes: list[tuple[pd.Index, Any]] = []

    def encode(self, value: Any, place: str) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if record := _STORED_AS.get(type(value)):
            parts = {
                name: self.encode(getattr(value, attribute), f"{place}/{name}")
                for name, attribute in RECORDS[record].attributes.items()
            }
            return {"record": record, "fields": parts}
        match value:
            case float() if not math.isfinite(value):
                return {"number": str(value)}
            case None | int() | float() | str():
                return value
            case tuple():
                return [self.encode(item, f"{place}/{i}") for i, item in enumerate(value)]
            case Mapping():
                return {"pairs": self.encode(tuple(value.items()), place)}
            case np.ndarray():
                with self.archive.open(f"{place}.npy", "w", force_zip64=True) as member:
                    np.save(member, value, allow_pickle=False)
                return {"array": f"{place}.npy"}
            case pd.Index():
                return self._index(value, place)
            case pd.Series():
                return {"series": self.encode(value.to_frame("value"), place), "name": value.name}
            case pd.DataFrame():
                return {
                    "table": self._parquet(value, place),
                    "rows": self._index(value.index, f"{place}.rows"),
                    "columns": self.encode(tuple(value.columns), place),
                    "columns_name": value.columns.name,
                }
        raise TypeError(f"Cannot store {place}, which is a {type(value).__name__}.")

    def _index(self, index: pd.Index, place: str) -> Any:
        """Most tables have the sample ids as their rows; those are written once."""
        for known, encoded in self.indexes:
            if known.identical(index):
                return encoded
        encoded = {"index": self._parquet(index.to_frame(name="label"), place), "name": index.name}
        self.indexes.append((index, encoded))
        return encoded

    def _parquet(self, table: pd.DataFrame, place: str) -> str:
        # A Parquet column has one type, so a column of mixed types is stored as text.
        mixed = [
            name for name in table if pd.api.types.infer_dtype(table[name]).startswith("mixed")
        ]
        table = table.astype(dict.fromkeys(mixed, "str")).rename(columns=str)
        self.archive.writestr(f"{place}.parquet", table.to_parquet(index=False, compression="zstd"))
        return f"{place}.parquet"


def _decode(value: Any, archive: zipfile.ZipFile) -> Any:
    def table(member: str) -> pd.DataFrame:
        with archive.open(member) as stored:
            return pd.read_parquet(stored)

    match value:
        case list():
            return tuple(_decode(item, archive) for item in value)
        case {"record": name, "fields": parts}:
            attributes = RECORDS[name].attributes
            return RECORDS[name].cls(**{attributes[k]: _decode(parts[k], archive) for k in parts})
        case {"number": text}:
            return float(text)
        case {"pairs": pairs}:
            return dict(_decode(pairs, archive))
        case {"array": member}:
            with archive.open(member) as stored:
                return np.lib.format.read_array(stored, allow_pickle=False)
        case {"index": member, "name": name}:
            return pd.Index(table(member)["label"]).rename(name)
        case {"series": frame, "name": name}:
            return _decode(frame, archive)["value"].rename(name)
        case {"table": member, "rows": rows, "columns": columns, "columns_name": name}:
            index = _decode(rows, archive)
            cells = table(member).set_axis(index) if columns else pd.DataFrame(index=index)
            return cells.set_axis(pd.Index(columns, name=name), axis=1) if columns else cells
    return value
