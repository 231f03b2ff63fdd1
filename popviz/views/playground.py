"""Sliders that breed a simulated collection and show it in the explorer, beside the truth."""

from __future__ import annotations

from html import escape
from typing import Any

import ipywidgets
from IPython.display import display

from popviz.analysis import Analysis, analyze
from popviz.collection import Collection
from popviz.errors import check_choice
from popviz.simulate.design import check_between, check_counts
from popviz.simulate.forward import MODELS, island
from popviz.simulate.panels import snp_panel
from popviz.simulate.scoring import VERDICT, score
from popviz.stats.methods import about_method
from popviz.views.explorer import Explorer

_SLIDERS = {
    "fst": ("Fst", 0.005, 0.3, 0.005),
    "n_groups": ("Groups", 1, 10, 1),
    "n_loci": ("SSR loci", 5, 200, 5),
    "n_snps": ("SNPs", 50, 5000, 50),
    "n_samples": ("Samples", 50, 1500, 50),
    "migrants": ("Migrants", 0.0, 10.0, 0.5),
}
_MENUS = {"model": ("Migration", MODELS), "markers": ("Markers", ("SSR", "SNP"))}
_ONLY_FOR = {"n_loci": "SSR", "migrants": "SSR", "model": "SSR", "n_snps": "SNP"}
_BREEDING_SIZE, _GENERATIONS, _GENERATIONS_ALONE = 200, 400, 20
_CELL = 'style="text-align:left;padding:0 18px 0 0;line-height:1.6;vertical-align:top"'


class Playground:
    """Move a slider, and a new simulated collection is bred, analysed and shown.

    Subpopulations of at least 200 plants drift until they reach `fst`, for at most 400
    generations, while `migrants` plants a generation arrive in each. With `markers="SNP"`, `n_snps`
    unlinked SNPs are drawn at that Fst instead, with no migration. Leave it as a cell's last line
    to see it.

    Attributes
    ----------
    widgets
        The ipywidgets, by the name of their setting.
    explorer
        The linked views of the current collection, with the true `population` beside the groups.
    scores
        `simulate.score` for the current collection.
    """

    def __init__(
        self,
        *,
        fst: float = 0.05,
        n_groups: int = 4,
        n_loci: int = 30,
        n_samples: int = 400,
        migrants: float = 0.0,
        model: str = "island",
        markers: str = "SSR",
        n_snps: int = 500,
        seed: int = 0,
    ) -> None:
        self.widgets: dict[str, Any] = {name: _slider(*rest) for name, rest in _SLIDERS.items()}
        for name, (label, options) in _MENUS.items():
            self.widgets[name] = ipywidgets.Dropdown(description=label, options=options)
        self._seed, self._following = seed, True
        self._truth = ipywidgets.HTML()
        self._status = ipywidgets.Label()
        self._again = ipywidgets.Button(description="Breed again")
        self._again.on_click(lambda _: self.update(seed=self._seed + 1))
        sizes = {"n_groups": n_groups, "n_loci": n_loci, "n_snps": n_snps, "n_samples": n_samples}
        self._set(fst=fst, migrants=migrants, model=model, markers=markers, **sizes)
        analysis = self._breed()
        self.explorer = Explorer(analysis, color_by="population")
        for widget in self.widgets.values():
            widget.observe(self._follow, "value")

    @property
    def settings(self) -> dict[str, Any]:
        """What the sliders say, and the seed."""
        return {name: widget.value for name, widget in self.widgets.items()} | {"seed": self._seed}

    def update(self, **settings: Any) -> None:
        """Change any of the settings that `Playground` takes, and breed once."""
        self._set(**settings)
        self.explorer.state.show(self._breed(), color_by="population")

    def _follow(self, _change: object) -> None:
        if self._following:
            self.update()

    def _set(self, **settings: Any) -> None:
        for name, value in settings.items():
            check_choice("setting", name, self.settings)
            if name in _MENUS:
                check_choice(name, value, _MENUS[name][1])
            elif name != "seed":
                check_between(*_SLIDERS[name][1:3], **{name: value})
            if name == "seed" or name.startswith("n_"):
                check_counts(0, **{name: value})
        self._seed = settings.pop("seed", self._seed)
        self._following = False
        try:
            for name, value in settings.items():
                self.widgets[name].value = value
        finally:
            self._following = True

    def _simulate(self) -> Collection:
        chosen = self.settings
        shared = {name: chosen[name] for name in ("fst", "n_groups", "n_samples", "seed")}
        if chosen["markers"] == "SNP":
            return snp_panel(n_loci=chosen["n_snps"], linkage=0, **shared)
        return island(
            n_loci=chosen["n_loci"],
            migrants=chosen["migrants"],
            in_a_row=chosen["model"] == "stepping stone",
            generations=_GENERATIONS if chosen["n_groups"] > 1 else _GENERATIONS_ALONE,
            breeding_size=max(_BREEDING_SIZE, -(-chosen["n_samples"] // chosen["n_groups"])),
            **shared,
        )

    def _breed(self) -> Analysis:
        for name, markers in _ONLY_FOR.items():
            shown = markers == self.settings["markers"]
            self.widgets[name].layout.display = None if shown else "none"
        self._status.value = "Breeding and analysing..."
        try:
            analysis = analyze(self._simulate(), k=range(2, max(9, self.settings["n_groups"] + 4)))
        finally:
            self._status.value = ""
        self.scores = score(analysis)
        self._truth.value = self._beside_the_truth(analysis)
        return analysis

    def _beside_the_truth(self, analysis: Analysis) -> str:
        by_method = self.scores.drop_duplicates("method").set_index("method")
        found = by_method.to_dict("index")[VERDICT]
        true_k, k = int(found["true_k"]), int(found["k"])
        truth = "One population, with no groups."
        if true_k > 1:
            truth = f"{true_k} groups, with Fst {found['true_fst']:.3f} in this sample."
            if analysis.collection.name.endswith(f" {_GENERATIONS}"):
                truth += (
                    " Migration keeps them closer than you asked."
                    if self.settings["migrants"]
                    else f" Groups this large drift no further in {_GENERATIONS} generations."
                )
        said = "No groups" if k == 1 else f"{k} groups"
        if k != true_k:
            said += f": too {'few' if k < true_k else 'many'}."
        else:
            said += ": right" + (
                f", with {found['misclassification']:.1%} misplaced." if k > 1 else "."
            )
        rows = {"Truth": truth, "Verdict": said}
        if true_k > 1:
            errors = by_method["misclassification"].drop(VERDICT).dropna()
            rows[f"Misplaced at K = {true_k}"] = ", ".join(
                f"{about_method(str(method)).title} {share:.0%}" for method, share in errors.items()
            )
        body = "".join(
            f"<tr><th {_CELL}>{name}</th><td {_CELL}>{escape(text)}</td></tr>"
            for name, text in rows.items()
        )
        return f'<table role="status">{body}</table>'

    def _ipython_display_(self) -> None:
        controls = [*self.widgets.values(), self._again, self._status]
        row = ipywidgets.HBox(controls, layout={"flex_flow": "row wrap"})
        display(ipywidgets.VBox([row, self._truth]), self.explorer)


def _slider(label: str, low: float, high: float, step: float) -> ipywidgets.ValueWidget:
    options = {"description": label, "min": low, "max": high, "step": step}
    if isinstance(step, int):
        return ipywidgets.IntSlider(continuous_update=False, **options)
    digits = ".3f" if step < 0.1 else ".1f"
    return ipywidgets.FloatSlider(continuous_update=False, readout_format=digits, **options)
