"""A methods paragraph for a report or a paper."""

from __future__ import annotations

import platform
from importlib.metadata import version
from typing import TYPE_CHECKING

import popviz
from popviz.readers.recognise import FORMATS
from popviz.stats.cluster.indices import MODEL_SCORES

if TYPE_CHECKING:
    from popviz.analysis.result import Analysis


def software_versions() -> str:
    """What is doing the computing."""
    libraries = ", ".join(f"{name} {version(name.lower())}" for name in ("NumPy", "SciPy", "Numba"))
    return f"popviz {popviz.__version__} (Python {platform.python_version()}, {libraries})"


def methods_text(analysis: Analysis) -> str:
    """See `Analysis.methods_text`."""
    collection, settings = analysis.collection, analysis.settings
    by_ks: dict[str, list[str]] = {}
    for name, by_k in analysis.groupings.items():
        by_ks.setdefault(_tried(sorted(by_k)), []).append(analysis.about("method", name).cited)
    scored = analysis.scores.columns.drop(["method", "k", *MODEL_SCORES], errors="ignore")
    *indices, last = (analysis.about("index", name).cited for name in scored)
    sentences = [f"The data ({collection.title}) were analysed with {analysis.software}."]
    read_as = [one.value for one in collection.report.decisions if one.topic == "format"]
    sentences += [
        f"They were read as {form.title} ({form.citation})."
        for form in FORMATS.values()
        if form.title in read_as and form.citation
    ]
    sentences += [
        f"A filter ({step.step}) took out {len(step.samples):,} samples, {len(step.loci):,} loci."
        for step in collection.report.removals
    ]
    if analysis.set_aside:
        sentences.append(
            f"{len(analysis.set_aside):,} further samples were set aside because each shared no "
            "typed locus with some other sample."
        )
    sentences += [
        f"Distances were {analysis.about('metric', analysis.distances.metric).cited}.",
        *(f"Groups for K = {ks} came from {'; '.join(cited)}." for ks, cited in by_ks.items()),
        f"They were scored by {', '.join(indices)} and {last}.",
    ]
    if collection.kind != "distances":
        sentences.append(
            "The number of groups was chosen by popviz's verdict, from how well groups returned "
            "on held-out loci and in random halves of the samples. Their stability was assessed "
            "by resampling loci, and Fst follows Weir and Cockerham (1984)."
        )
    return " ".join([*sentences, f"The random seed was {settings.seed}."])


def _tried(ks: list[int]) -> str:
    unbroken = len(ks) > 2 and ks[-1] - ks[0] == len(ks) - 1
    return f"{ks[0]} to {ks[-1]}" if unbroken else ", ".join(map(str, ks))
