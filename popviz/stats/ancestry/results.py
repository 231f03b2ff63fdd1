"""What an ancestry model found: one run, or the runs over several K and replicates."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from html import escape

import pandas as pd

from popviz.collection.ids import as_ids
from popviz.errors import check_choice


@dataclass(frozen=True, eq=False, repr=False)
class AncestryFit:
    """One run of an ancestry model at one K."""

    q: pd.DataFrame
    """Samples x groups 1..K: the share of each sample's genome from each group."""
    statistics: Mapping[str, float] = field(default_factory=dict)
    """From sNMF `cross_entropy`, and `error` for ranking replicates;
    from STRUCTURE `ln_p`, `mean_ln_l`, `alpha` and `r_hat`."""
    trace: pd.DataFrame | None = None
    """A Gibbs chain's `ln_l` and `alpha`, and whether it was still `burn_in`, by iteration."""
    source: str = ""
    """The name of the file that an imported run came from."""
    notes: tuple[str, ...] = ()
    simulated: bool = False
    """Whether the genotypes were simulated."""

    @property
    def k(self) -> int:
        return self.q.shape[1]

    @property
    def labels(self) -> pd.Series:
        """The group of each sample's largest share."""
        return self.q.idxmax(axis=1).rename("group")

    def __repr__(self) -> str:
        figures = "".join(f", {name} {value:.6g}" for name, value in self.statistics.items())
        head = f"<Ancestry of {len(self.q):,} samples at K = {self.k}{figures}>"
        return "\n".join([head, *self.notes])


@dataclass(frozen=True, eq=False, repr=False)
class AncestryRuns:
    """Runs of one model on the same samples, with columns aligned across replicates and K."""

    method: str
    """"admixture" for sNMF, "structure" for the Gibbs sampler, or an imported program's name."""
    fits: tuple[AncestryFit, ...]
    """By ascending K. The first of each K represents it."""
    scores: pd.DataFrame
    """Indexed by K: `replicates`, `solutions` (how many distinct ones they found), and
    `cross_entropy` or `ln_p`, `ln_p_sd` and `delta_k` where the model gives them."""
    notes: tuple[str, ...] = ()
    """What a reader of the results should know, a sentence each."""

    @property
    def ids(self) -> pd.Index:
        """Text; or the row numbers from 1, for imported files that name no samples."""
        return self.fits[0].q.index

    @property
    def ks(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(fit.k for fit in self.fits))

    def replicates(self, k: int) -> tuple[AncestryFit, ...]:
        """Every run at this K, the representative one first."""
        check_choice("k", k, self.ks)
        return tuple(fit for fit in self.fits if fit.k == k)

    def __getitem__(self, k: int) -> AncestryFit:
        """The representative run at this K: `runs[3].q`."""
        return self.replicates(k)[0]

    def matched_to(self, ids: Iterable[object]) -> AncestryRuns:
        """The same runs for these samples, in this order; an `InputError` where that is unsafe.

        Rows are found by id, also where STRUCTURE cut it to 11 characters. Runs from files with
        no ids are taken in order, if the counts agree.
        """
        from popviz.stats.ancestry.match_rows import find_rows

        wanted = as_ids(ids).rename("id")
        rows, notes = find_rows(self.ids, wanted, f"the {self.method} runs")
        fits = tuple(replace(fit, q=fit.q.iloc[rows].set_axis(wanted)) for fit in self.fits)
        return replace(self, fits=fits, notes=(*self.notes, *notes))

    def _title(self) -> str:
        return f"Ancestry of {len(self.ids):,} samples ({self.method}), runs: {len(self.fits)}"

    def __repr__(self) -> str:
        return "\n".join([self._title(), self.scores.to_string(), *self.notes])

    def _repr_html_(self) -> str:
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        body = f"<p><b>{escape(self._title())}</b></p>{self.scores.to_html(na_rep='')}{notes}"
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'
