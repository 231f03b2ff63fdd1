"""Write a file so that a failure never leaves half of it, and never over a file of data."""

import filecmp
import hashlib
import os
import secrets
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from popviz.errors import InputError

# Files with one stem and these suffixes hold one data set, and none is of use without the others.
_FILE_SETS = (
    (".bed", ".bim", ".fam"),
    (".pgen", ".pvar", ".psam"),
    (".ped", ".map"),
    (".geno", ".snp", ".ind"),
)

# A file is known by its name, which outlasts an edit, and by its identity, which outlasts a move.
_read_names: set[Path] = set()
_read_identities: set[tuple[int, ...]] = set()
_read_here: set[str] = set()
_read_earlier: set[str] = set()


def protect(path: str | os.PathLike[str]) -> None:
    """Record that data were read from `path`, so that `atomic_path` will not replace it.

    Its companions, such as the bim and fam of a bed file, are protected with it. A path that
    names no file is ignored.
    """
    given = Path(path).expanduser()
    suffixes = next((ends for ends in _FILE_SETS if given.suffix.lower() in ends), ())
    for file in (given, *map(given.with_suffix, suffixes)):
        if os.path.isfile(file):
            _read_names.add(file.resolve())
            _read_identities.add(_identity(file))
            _read_here.add(_fingerprint(file.resolve()))


def fingerprints() -> list[str]:
    """Tokens for the protected files, for a saved analysis to carry. They hold no path."""
    return sorted(_read_here | _read_earlier)


def protect_fingerprints(tokens: Iterable[str]) -> None:
    """Protect the files that an earlier process gave `fingerprints` of, wherever they now are."""
    _read_earlier.update(tokens)


def _fingerprint(file: Path) -> str:
    return hashlib.sha256(os.fsencode(f"{file.name}/{file.stat().st_size}")).hexdigest()[:16]


def _identity(file: Path) -> tuple[int, ...]:
    """Size and time tell a file from a later one that was given the inode of a deleted one."""
    status = file.stat()
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def _was_read(file: Path) -> bool:
    return file.is_file() and (
        file in _read_names
        or _identity(file) in _read_identities
        or _fingerprint(file) in _read_earlier
    )


def _same_content(one: Path, other: Path) -> bool:
    """Workbooks are zip files, which differ by the time at which they were written."""

    def parts(file: Path) -> set[tuple[str, int, int]]:
        with zipfile.ZipFile(file) as archive:
            members = (m for m in archive.infolist() if m.filename != "docProps/core.xml")
            return {(member.filename, member.file_size, member.CRC) for member in members}

    try:
        return filecmp.cmp(one, other, shallow=False) or parts(one) == parts(other)
    except zipfile.BadZipFile:
        return False


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which replaces `path` if the block succeeds.

    A file given to `protect` is never changed. Writing just what it holds is no error,
    so a script that exports a file and reads it back can be run again.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     with atomic_path(Path(folder, "groups.csv")) as scratch:
    ...         _ = scratch.write_text("id,group")
    ...     os.listdir(folder)
    ['groups.csv']
    """
    target = Path(path).expanduser().resolve()
    if target.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {target.parent}. Create it.")
    scratch = target.with_name(f".{secrets.token_hex(6)}{target.suffix}")
    try:
        scratch.touch()
        if target.exists():
            shutil.copymode(target, scratch)
        yield scratch
        if not _was_read(target):
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(target)
            _read_names.discard(target)
        elif not _same_content(scratch, target):
            raise InputError(
                f"Cannot write {path}: data were read from this file, and would be lost. "
                "Choose another name, or delete the file first."
            )
    except PermissionError as error:
        raise InputError(
            f"Cannot write {path}: permission denied. Close it in other programs, "
            "or choose another folder."
        ) from error
    finally:
        if scratch.exists():
            scratch.unlink()
