"""The file being read, the user's keywords for it, and the decisions made about it."""

from __future__ import annotations

import bz2
import codecs
import lzma
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from numbers import Integral
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal

from isal import igzip, isal_zlib

from popviz.collection import Decision
from popviz.errors import InputError, check_choice
from popviz.runtime.atomic import protect
from popviz.runtime.memory import require_memory
from popviz.runtime.progress import progress

if TYPE_CHECKING:
    from popviz.readers.table import Table

MAX_PLOIDY = 24
SMALL_FILE = 2**24
"""Files of fewer bytes are read whole; larger VCF and HapMap files stream."""

_COMPRESSED: dict[bytes, Any] = {b"\x1f\x8b": igzip, b"BZh9": bz2, b"\xfd7zXZ": lzma}
_DAMAGE: Any = (EOFError, OSError, isal_zlib.error, lzma.LZMAError)
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Options:
    """The layout keywords of `popviz.read`, where they are described."""

    format: str | None = None
    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    id_column: str | int | None = None
    first_locus: str | int | None = None
    last_locus: str | int | None = None
    label_columns: Sequence[str | int] | str | int | None = None
    samples_in: Literal["rows", "columns"] | None = None
    columns_per_locus: int | None = None
    rows_per_sample: int | None = None
    n_loci: int | None = None
    ploidy: int | None = None
    allele_digits: int | None = None
    missing: Sequence[str | int] | str | int | None = None
    partial_calls: Literal["keep", "missing"] | None = None

    def __post_init__(self) -> None:
        check_choice("samples_in", self.samples_in, ("rows", "columns", None))
        check_choice("partial_calls", self.partial_calls, ("keep", "missing", None))
        check_choice("allele_digits", self.allele_digits, (0, 1, 2, 3, None))
        for name in ("columns_per_locus", "rows_per_sample", "ploidy", "n_loci"):
            value, most = getattr(self, name), inf if name == "n_loci" else MAX_PLOIDY
            if value is not None and not (isinstance(value, Integral) and 1 <= int(value) <= most):
                limit = "" if most is inf else f" to {most}"
                raise InputError(f"{name}={value!r} must be a whole number from 1{limit}.")
        if self.separator is not None and len(self.separator) != 1:
            raise InputError(f"separator={self.separator!r} must be one character, such as ';'.")
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError as error:
            raise InputError(f"encoding={self.encoding!r} is unknown. Try 'cp1250'.") from error


@dataclass
class Source:
    """One input. Readers take bytes or text from it, and record their decisions on it."""

    name: str
    path: Path | None = None
    options: Options = field(default_factory=Options)
    decisions: list[Decision] = field(default_factory=list)
    prefix: str = ""
    """What stands before the keywords that concern this input, such as "passport_"."""
    passport: Callable[[], Table] | None = None
    """Opens the passport that came with the markers."""

    @classmethod
    def at(
        cls, path: str | os.PathLike[str], options: Options | None = None, prefix: str = ""
    ) -> Source:
        """The file at `path`, which must exist."""
        found = Path(path).expanduser()
        if found.is_dir():
            raise InputError(f"{path} is a folder. Give the path of a file in it.")
        if not found.is_file():
            raise InputError(f"There is no file {path} (looked from {Path.cwd()}). Check the path.")
        protect(found)
        return cls(found.name, found, options or Options(), prefix=prefix)

    def passport_ids(self) -> frozenset[str]:
        """The texts in the passport's cells, among which are the sample ids; empty without one."""
        return self._passport_words

    @cached_property
    def _passport_words(self) -> frozenset[str]:
        return frozenset(self.passport().words[1:] if self.passport else ())

    @property
    def suffix(self) -> str:
        """The end of the file's name in lower case, such as ".vcf"."""
        return Path(self.name).suffix.lower() if self.path else ""

    @property
    def unit(self) -> str:
        """What messages call a line of this input."""
        return "line" if self.path and not self.is_workbook else "row"

    def error(self, problem: str, line: int | None = None) -> InputError:
        """An error that names the file and the line."""
        return InputError(f"{self.name}{f', {self.unit} {line}' if line else ''}: {problem}")

    def decide(self, topic: str, value: object, keyword: str = "") -> None:
        """Record a decision for the report, with the keyword that overrides it."""
        topic = self.prefix.replace("_", " ") + topic
        self.decisions[:] = [made for made in self.decisions if made.topic != topic]
        self.decisions.append(Decision(topic, str(value), keyword and self.prefix + keyword))

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The bytes, decompressed."""
        assert self.path is not None
        try:
            with self.path.open("rb") as raw:
                start = raw.peek(8)
                codec = next((c for m, c in _COMPRESSED.items() if start.startswith(m)), None)
                yield codec.open(raw) if codec else raw
        except PermissionError as error:
            raise InputError(f"{self.name}: permission denied. Make it readable.") from error
        except _DAMAGE as error:
            raise InputError(
                f"{self.name} is damaged or cut short ({error}). Copy or download it again."
            ) from error

    @cached_property
    def start(self) -> bytes:
        """The first bytes, enough to recognise a format."""
        with self.open() as stream:
            return stream.read(2**16)

    @cached_property
    def head(self) -> str:
        """The start as text, good enough to find a format's marks in."""
        text = self.text[: len(self.start)] if b"\0" in self.start else self.start.decode("latin-1")
        return text.removeprefix("\xef\xbb\xbf").replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def is_small(self) -> bool:
        """Whether there are fewer than `SMALL_FILE` bytes."""
        with self.open() as stream:
            return len(stream.read(SMALL_FILE)) < SMALL_FILE

    @property
    def is_workbook(self) -> bool:
        """Whether this is an Excel or OpenDocument file."""
        return self.path is not None and self.start.startswith(_WORKBOOKS)

    @cached_property
    def text(self) -> str:
        """The whole file, with every kind of line end as a line feed."""
        pieces: list[bytes] = []
        with self.open() as stream:
            for piece in progress(
                iter(lambda: stream.read(SMALL_FILE), b""), f"Opening {self.name}"
            ):
                pieces.append(piece)
                self.require_memory(3 * SMALL_FILE * len(pieces))
        text = self.decode(b"".join(pieces))
        if "\0" in text:
            raise self.error("this is not plain text. Save it as CSV UTF-8 or as a workbook.")
        return text.replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def table(self) -> Table:
        """The file as a table."""
        from popviz.readers.table import read_table

        return read_table(self)

    def decode(self, data: bytes) -> str:
        """Text from UTF-8, UTF-16 with a byte order mark, or Windows-1252."""
        if not data:
            return ""
        from bs4.dammit import UnicodeDammit

        given = [self.options.encoding] if self.options.encoding else []
        dammit = UnicodeDammit(data, given, user_encodings=["utf-8", "windows-1252"])
        if dammit.original_encoding not in ("utf-8", "ascii", None):
            self.decide("encoding", dammit.original_encoding, "encoding")
        return dammit.unicode_markup or ""

    def require_memory(self, n_bytes: float) -> None:
        """Refuse to go on when this much memory is not free."""
        require_memory(
            n_bytes,
            f"Reading {self.name}",
            "Thin the markers, or use VCF, HapMap or PLINK bed, which take 2 bits a call.",
        )
