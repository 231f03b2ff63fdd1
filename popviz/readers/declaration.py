"""What a marker format declares about itself."""

from collections.abc import Callable
from dataclasses import dataclass

from popviz.collection import Collection
from popviz.readers.markers import Markers
from popviz.readers.source import Source
from popviz.readers.table import Table

# The keywords of `popviz.read`, in the sets that formats take.
TEXT = ("encoding", "n_loci")
SHEET = (*TEXT, "separator", "sheet")
ALLELES = ("missing", "ploidy", "partial_calls")
SPREAD = ("label_columns", "columns_per_locus", "rows_per_sample")
PLACES = ("header_row", "id_column", "first_locus", "last_locus", "samples_in")
SCORES = (*SHEET, *PLACES, "label_columns", "missing", "ploidy")


def _never(_: object) -> bool:
    return False


@dataclass(frozen=True)
class Format:
    """A marker format: its names, how it is recognised and how it is read.

    The functions get a `Source`, whose `path`, `start` (the first bytes), `text` and `table` give
    the input. All are asked `fits`, then `fits_table`, then `resembles`; the first yes wins.
    """

    name: str
    """What `format=` calls it."""
    title: str
    """What reports and menus call it."""
    read: Callable[[Source], Markers | Collection]
    citation: str = ""
    """The paper or maker that defines it."""
    keywords: tuple[str, ...] = TEXT
    """The keywords of `popviz.read` that it heeds; any other is refused."""
    fits: Callable[[Source], object] = _never
    """Whether a file that is no workbook bears this format's own marks."""
    fits_table: Callable[[Table], object] = _never
    """The same for the cells of a text file, a sheet or a DataFrame."""
    resembles: Callable[[Source], object] = _never
    """Whether a file that no format has claimed is more like this one than like a plain table."""

    @property
    def is_table(self) -> bool:
        """Whether it can come in a workbook or a DataFrame."""
        return "sheet" in self.keywords
