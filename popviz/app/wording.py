"""The library's messages, reworded for someone who has the page's controls and no Python."""

import re

from popviz.app.overrides import SETTING, types

_PHRASES = {
    r"max_missing\w*=([\d.e-]*\d)": lambda m: f"the {100 * float(m[1]):g}% limit on missing calls",
    r"min_maf=([\d.e-]*\d)": lambda m: f"the {100 * float(m[1]):g}% limit on the minor allele",
    r"prune_ld\(r2=([\d.e-]+)[^)]*\)": lambda m: f"the limit of r² {m[1]} on linkage",
    r"pass it as passport=": lambda _: "choose it as the passport",
    r"popviz\.datasets\.coconut\(\)": lambda _: "the coconut demo",
    r"\b(P|p)ass (?=(another )?\w+=)": lambda m: "Use " if m[1] == "P" else "use ",
}


def label(keyword: str) -> str:
    """What the page calls a keyword of `read`."""
    return re.sub("^n ", "number of ", keyword.replace("_", " "))


def plain(message: str) -> str:
    """`message` with the page's words in place of Python's.

    >>> plain("Pass samples_in='rows' or missing=['X', 0]. Check n_loci=.")
    'Use “samples in: rows” or “missing: X, 0”. Check “number of loci”.'
    >>> plain("max_missing_loci=0.2")
    'the 20% limit on missing calls'
    """
    for pattern, words in _PHRASES.items():
        message = re.sub(pattern, words, message)
    return re.sub(rf"{SETTING.pattern}|\b(\w+)=", _setting, message)


def _setting(match: re.Match[str]) -> str:
    keyword = match[1] or match[3]
    if keyword not in types():
        return match[0]
    if match[3]:
        return f"“{label(keyword)}”"
    literal = match[2][1:-1] if match[2][0] in "[(" else match[2]
    value = re.sub(r"""(['"])(.*?)\1""", r"\2", literal)
    return f"“{label(keyword)}: {value or 'none'}”"
