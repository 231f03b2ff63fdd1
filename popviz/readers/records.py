"""Stream files with a tab-separated line for each locus: VCF and HapMap.

Large files go through a compiled scanner, which packs the plain lines (two alleles, diploid
calls). The other lines, and all lines of small files, are split into cells and looked up.
"""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import IO, Any
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from popviz.collection import packing
from popviz.readers.markers import Loci
from popviz.readers.source import Source
from popviz.runtime.threads import in_threads

BLOCK_BYTES = 2**22
BYTES_OF_TEXT_A_LOCUS = 120
"""Its name, chromosome, position and alleles, with their offsets."""
_MOST_BLANK_LINES = 2**20
"""In a row: no spreadsheet leaves more."""
_MOST_HEADER_LINES, _MOST_HEADER_BYTES = 10**7, 10**9
"""Room for a line on each contig of the most fragmented assemblies."""


class BadRecord(Exception):
    """A fault in one of the lines given, which count from 0."""

    def __init__(self, problem: str, row: int) -> None:
        self.problem, self.row = problem, int(row)


@dataclass(frozen=True)
class Dialect:
    """How a format's lines become loci. `fields` is a list array of each line's first cells."""

    n_fixed: int
    """How many cells come before the calls."""
    is_vcf: bool
    of_cells: Callable[[Any, Any], Loci]
    """From `fields` and all calls in one array."""
    of_packed: Callable[[Any, NDArray[np.uint8], NDArray[np.uint8]], Loci]
    """From `fields`, the packed rows and the two allele characters of each."""


def streams(source: Source) -> bool:
    """Whether the file is large, and its bytes can be cut at line feeds as they are."""
    if source.path is None:
        return False
    bare_returns = source.start.count(b"\r") > source.start.count(b"\r\n") + 1
    return not source.is_small and b"\0" not in source.start and not bare_returns


def open_lines(source: Source) -> AbstractContextManager[IO[bytes]]:
    """The file as bytes whose lines end in a line feed."""
    return source.open() if streams(source) else nullcontext(io.BytesIO(source.text.encode()))


def header_lines(source: Source, stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """The numbered lines at the top of `stream`, but for blank ones and those that start ##."""
    size = 0
    for number in range(1, _MOST_HEADER_LINES):
        line = source.rest_of_line(stream)
        if not line or (size := size + len(line)) > _MOST_HEADER_BYTES:
            return
        if not line.startswith(b"##") and not line.isspace():
            yield number, line


def as_text(source: Source, data: bytes) -> str:
    """Text from bytes that `open_lines` gave."""
    return normalize("NFC", source.decode(data) if streams(source) else data.decode())


def read_records(
    source: Source, stream: IO[bytes], first_line: int, n_samples: int, dialect: Dialect
) -> Loci:
    """Read the rest of `stream`, whose next line has the number `first_line`."""
    fast = streams(source)

    def convert(block: bytes) -> tuple[Loci | None, int]:
        return _read_block(source, block, n_samples, dialect, fast)

    parts, line = [], first_line
    blocks = _Blocks(source, stream)
    try:
        for number, (part, n_lines) in enumerate(
            in_threads(convert, blocks, f"Reading {source.name}")
        ):
            if part is None and n_lines > _MOST_BLANK_LINES:
                raise source.error("only empty lines follow. Check that the file is whole.", line)
            line += n_lines
            if part is not None:
                parts.append(part)
                held = part.genotypes.packed.nbytes + part.genotypes.general.nbytes
                each = held + BYTES_OF_TEXT_A_LOCUS * n_lines
                source.require_memory(each * (2 * max(len(blocks), number) - number))
    except BadRecord as fault:
        raise source.error(fault.problem, line + fault.row) from None
    if not parts:
        raise source.error("there is a header but no loci. Check that the file is whole.")
    return Loci.concatenate(parts)


def field(fields: Any, place: int) -> Any:
    """One of the fixed cells of each line."""
    return pc.utf8_trim(pc.list_element(fields, place), ' "')


def positions(cells: Any) -> Any:
    """Positions as numbers; `BadRecord` if one is not."""
    whole = pc.match_substring_regex(cells, r"^-?\d{1,15}(\.0*)?$|^\d(\.\d+)?[eE]\+?0?\d$")
    if (row := pc.index(whole, False).as_py()) >= 0:
        raise BadRecord(
            f"the position {cells[row].as_py()!r} is not a whole number. Correct it.", row
        )
    return pc.round(cells.cast(pa.float64())).cast(pa.int64())


class _Blocks:
    """Runs of whole lines. Their number is an estimate, from how fast the file is used up."""

    def __init__(self, source: Source, stream: IO[bytes]) -> None:
        self.source, self.stream, self.count = source, stream, 0
        self.first = self._next()

    def _next(self) -> bytes:
        self.count += 1
        return self.stream.read(BLOCK_BYTES) + self.source.rest_of_line(self.stream)

    def __len__(self) -> int:
        if isinstance(self.stream, io.BytesIO):
            return 1 + len(self.stream.getbuffer()) // BLOCK_BYTES
        return int(np.ceil(self.count / self.source.share_read()))

    def __iter__(self) -> Iterator[bytes]:
        yield self.first
        yield from iter(self._next, b"")


def _read_block(
    source: Source, block: bytes, n_samples: int, dialect: Dialect, fast: bool
) -> tuple[Loci | None, int]:
    data = np.frombuffer(block if block.endswith(b"\n") else block + b"\n", np.uint8)
    starts = np.concatenate([[0], np.flatnonzero(data == ord("\n")) + 1])
    middles = starts[:-1].copy()
    parts, rows = [], []
    if fast and len(middles) * n_samples <= len(data):  # Or the lines are too short to be plain.
        from popviz.readers.scanner import scan

        packed = np.empty((len(middles), packing.row_bytes(n_samples)), np.uint8)
        letters = np.empty((len(middles), 2), np.uint8)
        scan(data, starts, dialect.n_fixed, n_samples, dialect.is_vcf, middles, packed, letters)
    plain = middles > starts[:-1]
    for is_plain in (True, False):
        chosen = np.flatnonzero(plain == is_plain)
        ends = (middles if is_plain else starts[1:])[chosen] - 1
        lines = _texts(source, data, starts[chosen], ends)
        try:
            if not is_plain:
                lines = pc.ascii_rtrim_whitespace(lines)
                filled = np.asarray(pc.binary_length(lines)) > 0
                lines, chosen = lines.filter(filled), chosen[filled]
            if not len(chosen):
                continue
            cells = pc.split_pattern(lines, "\t")
            if is_plain:
                parts.append(dialect.of_packed(cells, packed[chosen], letters[chosen]))
            else:
                _check_widths(cells, dialect.n_fixed, n_samples)
                calls = pc.list_slice(cells, dialect.n_fixed).flatten()
                parts.append(dialect.of_cells(cells, calls))
        except BadRecord as fault:
            raise BadRecord(fault.problem, chosen[fault.row]) from None
        rows.append(chosen)
    if len(parts) == 2:
        parts = [Loci.concatenate(parts).take(np.argsort(np.concatenate(rows)))]
    return parts[0] if parts else None, len(middles)


def _texts(source: Source, data: NDArray[np.uint8], starts: Any, ends: Any) -> Any:
    """Slices of `data` as an Arrow array of text."""
    bounds = np.append(np.column_stack([starts, ends]), len(data)).astype(np.int64)
    buffers = [None, pa.py_buffer(bounds), pa.py_buffer(data)]
    pieces = pa.Array.from_buffers(pa.large_binary(), len(bounds) - 1, buffers)
    texts = pieces.take(np.arange(0, len(pieces), 2))
    if np.frombuffer(texts.buffers()[2] or b"", np.uint8).max(initial=0) < 128:
        return texts.view(pa.large_string())
    return pa.array(as_text(source, b"\n".join(texts.to_pylist())).split("\n"), pa.large_string())


def _check_widths(cells: Any, n_fixed: int, n_samples: int) -> None:
    widths = np.asarray(cells.value_lengths())
    for row in np.flatnonzero(widths != n_fixed + n_samples)[:1]:
        raise BadRecord(
            f"this line has {widths[row]:,} tab-separated cells, but the header has "
            f"{n_fixed + n_samples:,}. If the file was cut short, copy it again; otherwise "
            "repair the line.",
            row,
        )
