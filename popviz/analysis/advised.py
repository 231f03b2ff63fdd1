"""The method and K to use when the caller leaves them to the analysis."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from popviz.analysis import Analysis


def method_and_k(analysis: Analysis, method: str | None, k: int | None) -> tuple[str, int]:
    """Fill in whichever is None from the verdict; without one, all samples are one group."""
    verdict = analysis.verdict
    usual_method, usual_k = (verdict.method, verdict.k) if verdict else (analysis.methods[0], 1)
    return usual_method if method is None else method, usual_k if k is None else k
