"""Files that arrive from a browser, piece by piece."""

from __future__ import annotations

import os
import secrets
import shutil
import tempfile
import weakref
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from popviz.errors import InputError, name_some

LIMIT = 500 * 10**6
"""Bytes in one upload."""
PIECE = 3 * 10**6
"""Bytes in one message: in base64, well under Jupyter's cap of 10 MiB and Bokeh's of 20."""

_FILESETS = ((".bed", ".bim", ".fam"), (".ped", ".map"))
_SUFFIXES = (
    *(suffix for fileset in _FILESETS for suffix in fileset),
    *(".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".vcf", ".bcf", ".hmp", ".gz", ".zip"),
    *(".str", ".stru", ".gen", ".dat"),
)


class Folder:
    """A private temporary folder, removed at the latest when nothing refers to it."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="popviz-"))
        self.remove = weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


@dataclass(frozen=True)
class Files:
    """One file, or one PLINK fileset, by the names the user knows them by."""

    paths: Mapping[str, Path]
    folder: Folder | None = None
    """Holds the files if they were uploaded."""

    @property
    def main(self) -> Path:
        """The path to give the reader."""
        return min(self.paths.values(), key=lambda path: path.suffix not in (".bed", ".ped"))

    def in_own_words(self, text: str) -> str:
        """`text` with the user's file names in place of the stored ones."""
        if self.folder is None:
            return text
        text = text.replace(f"{self.folder.path}{os.sep}", "")
        for name, path in self.paths.items():
            text = text.replace(path.name, name)
        main = next(name for name, path in self.paths.items() if path == self.main)
        return text.replace(self.main.stem, PurePosixPath(main).stem)


@dataclass
class Arrival:
    """An upload under way. Files get random names; of theirs, only a known suffix is kept."""

    sizes: Mapping[str, int]
    files: Files = field(init=False)

    def __post_init__(self) -> None:
        if len(self.sizes) != 1 and _fileset(self.sizes) is None:
            raise InputError(
                f"{name_some(self.sizes)} do not make one set. Choose one file, or the PLINK "
                "files of one name together (.bed, .bim and .fam, or .ped and .map)."
            )
        folder, stem = Folder(), secrets.token_hex(8)
        self.files = Files(
            {name: folder.path / (stem + _suffix(name)) for name in self.sizes}, folder
        )
        for path in self.files.paths.values():
            path.touch(exist_ok=False)

    def add(self, name: str, offset: int, piece: bytes) -> None:
        """Append the next piece of a file."""
        path = self.files.paths.get(name)
        if path is None or path.stat().st_size != offset or offset + len(piece) > self.sizes[name]:
            raise InputError(f"{name} changed or broke off while it was sent. Choose it again.")
        with path.open("ab") as file:
            file.write(piece)

    def finish(self, before: object = None) -> Files:
        """The complete files, with any other parts of their PLINK fileset that came `before`."""
        paths = dict(self.files.paths)
        if short := [name for name in paths if paths[name].stat().st_size != self.sizes[name]]:
            raise InputError(f"{name_some(short)} arrived only in part. Choose it again.")
        if isinstance(before, Files) and before.folder:
            for name in _still_needed(before.paths, paths):
                paths[name] = self.files.main.with_suffix(_suffix(name))
                shutil.copyfile(before.paths[name], paths[name])
        return Files(paths, self.files.folder)


def _still_needed(earlier: Mapping[str, Path], new: Mapping[str, Path]) -> list[str]:
    """The earlier files that complete the new ones."""
    old, arrived = set(map(_suffix, earlier)), set(map(_suffix, new))
    fileset = next((set(one) for one in _FILESETS if old | arrived <= set(one)), None)
    if old == fileset:
        # A corrected .fam may have any name. A .bed holds no ids, so under old labels it could
        # be read wrongly with no sign of it.
        belongs = ".bed" not in arrived and (".ped" not in arrived or _same_stem(*earlier, *new))
    else:
        belongs = fileset is not None and _same_stem(*earlier, *new)
    return [name for name in earlier if belongs and _suffix(name) not in arrived]


def _same_stem(*names: str) -> bool:
    return len({name.rpartition(".")[0] for name in names}) == 1


def _suffix(name: str) -> str:
    return next((known for known in _SUFFIXES if name.lower().endswith(known)), ".data")


def _fileset(names: Mapping[str, object]) -> tuple[str, ...] | None:
    """The suffixes of the PLINK fileset that these files are all different parts of, if any."""
    suffixes = {_suffix(name) for name in names}
    if not _same_stem(*names) or len(suffixes) != len(names):
        return None
    return next((fileset for fileset in _FILESETS if suffixes <= set(fileset)), None)
