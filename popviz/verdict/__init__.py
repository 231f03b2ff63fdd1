"""The verdict: whether there are groups, of what kind, how many, and how far to trust them."""

from popviz.verdict.choice import Choice, choose_k
from popviz.verdict.judge import judge
from popviz.verdict.result import Verdict

__all__ = ["Choice", "Verdict", "choose_k", "judge"]
