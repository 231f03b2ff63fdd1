"""The look that all printed figures share."""

import os
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import wraps
from io import BytesIO
from pathlib import Path
from typing import Any, ParamSpec

import matplotlib as mpl
import pandas as pd
from matplotlib import figure
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.text import Text

from popviz.collection.ids import align_labels
from popviz.errors import InputError, check_choice
from popviz.runtime.atomic import atomic_path
from popviz.style.palette import GROUPS, PASSPORT
from popviz.style.scales import Scale, passport_scale

P = ParamSpec("P")

_STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": "medium",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": mpl.rcsetup.cycler(color=GROUPS),
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "figure.titlesize": 9,
    "savefig.facecolor": "white",
    # Text stays editable in SVG and PDF, and an id such as $x$ is not read as mathematics.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "text.parse_math": False,
}
SINGLE_COLUMN, DOUBLE_COLUMN, PAGE_HEIGHT = 84 / 25.4, 174 / 25.4, 234 / 25.4
"""What journals commonly allow a figure, in inches."""
_PAGE_TYPE = 7
_page: ContextVar[tuple[float, bool] | None] = ContextVar("page", default=None)
_LONGEST_LABEL = 36
# No font draws these, and an SVG file that holds one does not open.
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# Matplotlib's settings are global: a second thread would take ours for the user's and restore them.
_ONE_AT_A_TIME = threading.RLock()


class Figure(figure.Figure):
    """A Matplotlib figure that needs no pyplot."""

    def savefig(self, fname: Any, **options: Any) -> None:
        for text in self.findobj(Text):
            text.set_text(_printable(text.get_text()))
        with _ONE_AT_A_TIME, mpl.rc_context(_STYLE):
            super().savefig(fname, **options)

    def save(self, path: str | os.PathLike[str], dpi: int = 300) -> None:
        """Write SVG, PDF or PNG, by the file's ending."""
        check_choice("the file's ending", Path(path).suffix.lower(), (".svg", ".pdf", ".png"))
        with atomic_path(path) as scratch:
            self.savefig(scratch, dpi=dpi)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        picture = BytesIO()
        self.savefig(picture, format="png", dpi=150)
        return picture.getvalue(), {"width": round(96 * self.get_figwidth())}


def styled(draw: Callable[P, Figure]) -> Callable[P, Figure]:
    """Run a function that builds a figure under popviz's style, leaving the user's own alone."""

    @wraps(draw)
    def in_style(*arguments: P.args, **options: P.kwargs) -> Figure:
        smaller = {"font.size": _PAGE_TYPE} if _page.get() else {}
        with _ONE_AT_A_TIME, mpl.rc_context(_STYLE | smaller):
            return draw(*arguments, **options)

    return in_style


@contextmanager
def on_page(width: float, simulated: bool = False) -> Iterator[None]:
    """Draw the figures made inside at this width in inches, in a journal's small type."""
    before = _page.set((width, simulated or (_page.get() or (0, False))[1]))
    try:
        yield
    finally:
        _page.reset(before)


def new_figure(width: float, height: float, simulated: bool = False) -> Figure:
    """A figure of this size in inches, which says so if it shows simulated data."""
    if page := _page.get():
        width, simulated = page[0], simulated or page[1]
        height = min(PAGE_HEIGHT, height * _PAGE_TYPE / _STYLE["font.size"])
    fig = Figure(figsize=(width, height))
    if simulated:
        fig.supxlabel("Simulated data", x=0.005, ha="left", color="0.4", fontsize=8)
    return fig


def short(labels: Iterable[object], most: int = _LONGEST_LABEL) -> list[str]:
    """Labels cut to a length that leaves room for the picture."""
    texts = [_printable(str(label)).replace("\n", " ") for label in labels]
    return [t if len(t) <= most else t[: most - 1] + "…" for t in texts]


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def add_legend(
    where: Figure | Axes, title: str, names: Iterable[object], colours: Iterable[str], loc: Any
) -> None:
    """A key of coloured squares."""
    patches = [Patch(color=colour) for colour in colours]
    (title,) = short([title])
    if isinstance(where, Figure):
        needed = (1.35 * len(patches) + 4) * mpl.rcParams["font.size"] / 72
        where.set_figheight(max(where.get_figheight(), needed))
    where.legend(patches, short(names), title=title, loc=loc, handlelength=0.9, labelspacing=0.3)


def colour_scale(
    color_by: Any, ids: pd.Index, passport: pd.DataFrame | None
) -> tuple[pd.Series, Scale]:
    """The labels and colours for a passport column's name, or for a label for each sample.

    A Series may bring its labels' colours in `attrs["colours"]`.
    """
    if isinstance(color_by, str):
        if passport is None:
            raise InputError(
                f"There is no passport here to look up {color_by!r} in. Pass the column itself, "
                f"as collection.passport[{color_by!r}]."
            )
        check_choice("color_by", color_by, passport.columns)
        color_by = passport[color_by]
    labels = align_labels(color_by, ids, "color_by")
    measured = pd.api.types.is_float_dtype(labels) or labels.nunique() > len(PASSPORT)
    scale = passport_scale(labels if measured else labels.astype(object))
    if own := getattr(color_by, "attrs", {}).get("colours"):
        colours = [own.get(*pair) for pair in zip(scale.names, scale.colours, strict=True)]
        scale = replace(scale, colours=colours, shades=colours)
    return labels, scale
