"""Fill a folder that may hold the user's files, and our own from an earlier run."""

import hashlib
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from popviz.errors import InputError, name_some
from popviz.runtime.atomic import atomic_path

_LEDGER = ".popviz-written"
"""A line for each file written, with its digest: a file that was edited since is the user's."""


def require_free(folder: Path, names: Iterable[str]) -> None:
    """Raise an `InputError` if writing these files would replace any of the user's."""
    if any(place.is_file() for place in (folder, *folder.parents)):
        raise InputError(f"Cannot make the folder {folder}: a file has that name.")
    ours = _ours(folder)
    if taken := [name for name in names if os.path.lexists(folder / name) and name not in ours]:
        raise InputError(
            f"Nothing was written: {folder} holds {name_some(taken)}, which popviz did not write "
            "or which changed since. Choose another folder, or rename what you want to keep."
        )


def deliver(made: Path, folder: Path) -> None:
    """Copy the files in `made` to `folder`, and remove what is left of an earlier run."""
    new = {file.name: _entry(file) for file in sorted(made.iterdir())}
    require_free(folder, new)
    old = _ours(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with atomic_path(folder / _LEDGER) as scratch:  # First, so that a failure can be retried.
            scratch.write_text("\n".join([*old.values(), *new.values()]), "utf-8")
        for name in (name for name in new if new[name] != old.get(name)):
            with atomic_path(folder / name) as scratch:
                shutil.copyfile(made / name, scratch)
        for name in old.keys() - new.keys():
            (folder / name).unlink()
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error}.") from error


def _entry(file: Path) -> str:
    with file.open("rb") as stream:
        return f"{hashlib.file_digest(stream, 'sha256').hexdigest()} {file.name}"


def _ours(folder: Path) -> dict[str, str]:
    if not (folder / _LEDGER).is_file():
        return {}
    entries = (folder / _LEDGER).read_text("utf-8", "replace").splitlines()
    names = {entry.partition(" ")[2] for entry in entries}
    files = (f for f in folder.iterdir() if f.name in names and f.is_file() and not f.is_symlink())
    return {file.name: entry for file in files if (entry := _entry(file)) in entries}
