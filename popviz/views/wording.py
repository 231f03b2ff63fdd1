"""What an analysis says of its filters, for a reader who has no Python."""

import re

_PHRASES = {
    r"max_missing\w*=([\d.e-]*\d)": lambda m: f"over {100 * float(m[1]):g}% of calls missing",
    r"min_maf=([\d.e-]*\d)": lambda m: f"minor allele under {100 * float(m[1]):g}%",
    r"prune_ld\(r2=([\d.e-]+)[^)]*\)": lambda m: f"linked to another locus, r² over {m[1]}",
    r"all are in set_aside": lambda _: "the Quality tab lists them all",
}


def in_words(text: str) -> str:
    """`text` with words in place of Python's names.

    >>> in_words("max_missing_loci=0.2")
    'over 20% of calls missing'
    """
    for pattern, words in _PHRASES.items():
        text = re.sub(pattern, words, text)
    return text
