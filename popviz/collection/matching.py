"""Pair the ids of two files."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence


def match_ids(ids: Sequence[str], others: Iterable[str]) -> dict[str, str]:
    """For each id, the one in `others` that is the same, or differs only in case or punctuation.

    A loose pair is made only when no other id on either side is spelled alike, and never when
    the punctuation makes different numbers of the digits (TZ1-12 and TZ112, or 1.5 and 15).

    >>> match_ids(["B73", "Mo-17", "7", "1-12"], ["B73", "MO17", "007", "11-2"])
    {'B73': 'B73', 'Mo-17': 'MO17'}
    """
    known = set(others)
    pairs = {one: one for one in ids if one in known}
    if len(pairs) == len(ids):
        return pairs
    ours, theirs = {one: loose_key(one) for one in ids}, {one: loose_key(one) for one in known}
    uses = Counter(ours.values()) + Counter(theirs.values())
    partners = {key: one for one, key in theirs.items()}
    for one, key in ours.items():
        if key and uses[key] == 2 and key in partners and _numbers(one) == _numbers(partners[key]):
            pairs[one] = partners[key]
    return {one: pairs[one] for one in ids if one in pairs}


def loose_key(text: str) -> str:
    """An id without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def _numbers(text: str) -> list[str]:
    """The runs of digits. A break among leading zeros, as in C0_001, changes no number."""
    joined = re.sub(r"(?<=[^\W\d_]0)[\W_](?=0)", "", unicodedata.normalize("NFKC", text))
    return re.findall(r"\d+", joined)
