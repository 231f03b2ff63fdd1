"""The file being read, the user's keywords for it, and the decisions made about it."""

from __future__ import annotations

import bz2
import lzma
import os
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf
from numbers import Integral
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal
from zipfile import BadZipFile, ZipFile, ZipInfo

import chardet
from isal import igzip, isal_zlib

from popviz.collection import Decision
from popviz.errors import InputError, check_choice, name_some
from popviz.runtime.atomic import protect
from popviz.runtime.memory import require_memory
from popviz.runtime.progress import progress

if TYPE_CHECKING:
    from popviz.readers.table import Table

MAX_PLOIDY = 24
SMALL_FILE = 2**24
"""Files of fewer bytes are read whole; larger VCF and HapMap files stream."""

LONGEST_LINE = 2**27
"""In bytes; a ped line of 30 million SNPs, or a VCF line of a million samples, is shorter."""
LARGEST_TEXT = 4 * 10**9
"""In bytes, of a file that is read whole: as a table, more would take over 40 GB of memory."""

_BYTES_A_CHARACTER, _BYTES_A_LINE = 3, 300  # What text costs until it has become a table.
_COMPRESSED: dict[bytes, Any] = {
    rb"\x1f\x8b": igzip,
    rb"BZh[1-9](1A|\x17r)": bz2,
    rb"\xfd7zXZ": lzma,
}
_DAMAGE: Any = (
    EOFError,
    OSError,
    isal_zlib.error,
    zlib.error,
    lzma.LZMAError,
    BadZipFile,
    NotImplementedError,
)
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_PARTS_OF_WORKBOOKS = {"[Content_Types].xml", "mimetype", "content.xml"}
_NO_DATA = re.compile(
    r"(?i)(^|/)(\.|__MACOSX|read_?me)|(/|\.(pdf|docx?|png|jpg|log|nosex|tbi|csi))$"
)
_COMPANIONS = (".bim", ".fam", ".map", ".tfam")
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "gb18030", "cp932", "cp949"),
)
"""What spreadsheets save in. Rarer ones would win by chance on a few names."""
_ACCENTED_WORD = re.compile(rb"(?<![A-Za-z])[A-Za-z]*[\x80-\xff][A-Za-z\x80-\xff]*")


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
            "".encode(self.encoding or "utf-8")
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
    member: str = ""
    """The name of the file meant, where `path` is a zip archive of several."""
    replicates: dict[str, str] = field(default_factory=dict)
    """For each id that was numbered because it was repeated, the id in the file."""

    @classmethod
    def at(
        cls, path: str | os.PathLike[str], options: Options | None = None, prefix: str = ""
    ) -> Source:
        """The file at `path`, which must exist. It may lead into an archive: lab.zip/calls.csv."""
        found = Path(path).expanduser()
        for archive in (one for one in found.parents if one.suffix.lower() == ".zip"):
            if archive.is_file():
                member = found.relative_to(archive).as_posix()
                return replace(cls.at(archive, options, prefix), name=found.name, member=member)
        if found.is_dir():
            raise InputError(f"{path} is a folder. Give the path of a file in it.")
        if not found.is_file():
            raise InputError(f"There is no file {path} (looked from {Path.cwd()}). Check the path.")
        protect(found)
        return cls(found.name, found, options or Options(), prefix=prefix)

    def beside(self, suffix: str) -> Source | None:
        """The file of the same name but for this suffix, if there is one."""
        for ending in (suffix, suffix.upper()) if self.path else ():
            assert self.path is not None
            if self._entry:
                member = Path(self._entry.filename).with_suffix(ending).as_posix()
                if member in self.archived:
                    return Source.at(self.path / member, self.options)
            elif (path := self.path.with_suffix(ending)).is_file():
                return Source.at(path, self.options)
        return None

    def recast(self, table: Table, **options: Any) -> Source:
        """This input with other cells and keywords, for another format's reader to finish."""
        other = copy(self)
        other.options, other.table = replace(self.options, **options), replace(table, source=other)
        return other

    def passport_ids(self) -> frozenset[str]:
        """The texts in the passport's cells, among which are the sample ids; empty without one."""
        return self._passport_words

    @cached_property
    def _passport_words(self) -> frozenset[str]:
        return frozenset(self.passport().words[1:] if self.passport else ())

    @property
    def suffix(self) -> str:
        """The end of the file's name in lower case, such as ".vcf"."""
        return Path(self._entry.filename if self._entry else self.path or "").suffix.lower()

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
    def _naming_damage(self) -> Iterator[None]:
        try:
            yield
        except PermissionError as error:
            raise InputError(f"{self.name}: permission denied. Make it readable.") from error
        except _DAMAGE as error:
            raise InputError(
                f"{self.name} is damaged or cut short ({error}). Copy or download it again."
            ) from error

    @cached_property
    def archived(self) -> dict[str, ZipInfo]:
        """The files in it, if this is a zip archive and no workbook."""
        if self.path is None:
            return {}
        with self._naming_damage(), self.path.open("rb") as raw:
            entries = ZipFile(raw).infolist() if raw.read(len(_ZIP)) == _ZIP else []
        names = {entry.filename: entry for entry in entries}
        return {} if _PARTS_OF_WORKBOOKS & names.keys() else names

    @cached_property
    def _entry(self) -> ZipInfo | None:
        """The file to read in an archive: the one named, or else the only one with data."""
        if not self.archived:
            return None
        data = [name for name in self.archived if not _NO_DATA.search(name)]
        data = [name for name in data if not name.lower().endswith(_COMPANIONS)] or data
        entry = self.archived.get(self.member or (data[0] if len(data) == 1 else ""))
        if entry is None:
            assert self.path is not None
            raise self.error(
                f"the archive holds {name_some(data or self.archived)}. Unpack it, or name one in "
                f"the path, as in '{self.path.name}/{next(iter(data or self.archived))}'."
            )
        self.decide("file in the archive", entry.filename)
        return entry

    @property
    def size(self) -> int:
        """The bytes of the file as it would lie on a disk."""
        return self._entry.file_size if self._entry else os.path.getsize(str(self.path))

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The bytes, decompressed."""
        assert self.path is not None
        with self._naming_damage(), ExitStack() as stack:
            raw: Any = stack.enter_context(self.path.open("rb"))
            if entry := self._entry:
                try:
                    raw = stack.enter_context(ZipFile(raw).open(entry))
                except RuntimeError as error:  # A password, or a method that Python lacks.
                    raise self.error("this archive cannot be opened here. Unpack it.") from error
            self._raw, start = raw, raw.peek(8)
            codec = next((c for mark, c in _COMPRESSED.items() if re.match(mark, start)), None)
            yield codec.open(raw) if codec else raw

    def share_read(self) -> float:
        """How much of the file the stream last opened has used up."""
        return float(max(1, self._raw.tell()) / max(1, self.size))

    def rest_of_line(self, stream: IO[bytes]) -> bytes:
        """Read to the next line feed, unless the line has no end."""
        line = stream.readline(LONGEST_LINE)
        self._check_line(len(line))
        return line

    def _check_line(self, length: int) -> None:
        if length >= LONGEST_LINE:
            raise self.error(
                f"a line is longer than the limit of {LONGEST_LINE / 1e6:.0f} MB. Check that this "
                "is the right file; for so many markers, use PLINK bed."
            )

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
        return self.path is not None and self.start.startswith((_ZIP, _OLD_EXCEL))

    @cached_property
    def text(self) -> str:
        """The whole file, with every kind of line end as a line feed."""
        pieces: list[bytes] = []
        size = n_lines = open_line = 0
        with self.open() as stream:
            for piece in progress(
                iter(lambda: stream.read(SMALL_FILE), b""), f"Opening {self.name}"
            ):
                pieces.append(piece)
                end = max(piece.rfind(b"\n"), piece.rfind(b"\r"))
                open_line = open_line + len(piece) if end < 0 else len(piece) - end
                self._check_line(open_line)
                size, n_lines = (
                    size + len(piece),
                    n_lines + piece.count(piece[end : end + 1] or b"\n"),
                )
                share = self.share_read()
                if size / share > LARGEST_TEXT:
                    raise self.error(
                        f"it holds more than the limit of {LARGEST_TEXT / 1e9:.0f} GB of text. "
                        "Thin the markers, or use VCF, HapMap or PLINK bed, which have no limit."
                    )
                self.require_memory((_BYTES_A_CHARACTER * size + _BYTES_A_LINE * n_lines) / share)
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
        """Text, in the encoding that was given or that chardet finds."""
        encoding = self.options.encoding
        if encoding is None:
            # chardet weighs only the first 16 kB, where genotypes would drown the few names.
            lines = (line for line in data.splitlines() if not line.isascii())
            words = dict.fromkeys(word for line in lines for word in _ACCENTED_WORD.findall(line))
            found = chardet.detect(b" ".join(words), include_encodings=_ENCODINGS)
            encoding = (found["encoding"] or "utf-8").lower()
        try:
            text = data.decode(encoding).removeprefix("\ufeff")
        except UnicodeError as error:
            raise self.error(
                f"this is not plain text in the encoding {encoding}. Save it as CSV UTF-8 or as a "
                f"workbook, or name its encoding, as in {self.prefix}encoding='cp1252'."
            ) from error
        if not encoding.startswith("utf-8"):
            self.decide("encoding", encoding, "encoding")
        return text

    def require_memory(self, n_bytes: float) -> None:
        """Refuse to go on when this much memory is not free."""
        require_memory(
            n_bytes,
            f"Reading {self.name}",
            "Thin the markers, or use VCF, HapMap or PLINK bed, which take 2 bits a call.",
        )
