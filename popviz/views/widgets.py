"""The controls as ipywidgets and as Panel widgets, linked both ways to a state."""

from collections.abc import Callable
from typing import Any

import ipywidgets
import panel as pn

from popviz.stats.cluster.counts import nearest_k
from popviz.views.notebook import load_panel
from popviz.views.state import State


class IPyControls(ipywidgets.HBox):
    """Real ipywidgets, to show together or to mix with your own: `.method`, `.k`, `.color_by`."""

    def __init__(self, state: State) -> None:
        self.method = ipywidgets.Dropdown(description="Method")
        self.k = ipywidgets.IntSlider(description="Groups (K)", min=1)
        self.color_by = ipywidgets.Dropdown(description="Passport")
        super().__init__([self.method, self.k, self.color_by], layout={"flex_flow": "row wrap"})
        _link(state, self, "max", lambda widget, then: widget.observe(then, "value"))


class PanelControls(pn.viewable.Viewer):
    """Panel widgets, to show together or to mix with your own: `.method`, `.k`, `.color_by`."""

    def __init__(self, state: State) -> None:
        super().__init__()
        load_panel()
        self.method = pn.widgets.Select(label="Method", width=160)
        self.k = pn.widgets.IntSlider(label="Groups (K)", start=1, end=2, value=1)
        self.color_by = pn.widgets.Select(label="Passport", width=160)
        _link(state, self, "end", lambda widget, then: widget.param.watch(then, "value"))

    def __panel__(self) -> pn.Row:
        return pn.Row(self.method, self.k, self.color_by)


def _link(state: State, controls: Any, top: str, observe: Callable[[Any, Any], Any]) -> None:
    """`top` names the slider's upper limit and `observe` watches a widget, in either toolkit."""
    showing = False

    def show(*_: object) -> None:
        nonlocal showing
        showing = True
        try:
            for widget, options in (
                (
                    controls.method,
                    {state.level.title_of(method): method for method in state.level.ks},
                ),
                (controls.color_by, {"(none)": None} | {c: c for c in state.level.passport}),
            ):
                if widget.options != options:
                    widget.options = options
            setattr(controls.k, top, max(2, *state.ks))
            for name in ("method", "k", "color_by"):
                getattr(controls, name).value = getattr(state, name)
        finally:
            showing = False

    def take(name: str) -> None:
        if not showing:
            value = getattr(controls, name).value
            setattr(state, name, nearest_k(state.ks, value) if name == "k" else value)
            show()

    show()
    state.param.watch(show, ["level", "method", "k", "color_by"])
    for name in ("method", "k", "color_by"):
        observe(getattr(controls, name), lambda _, name=name: take(name))
