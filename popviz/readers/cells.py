"""What the text in one cell can mean."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from enum import IntEnum

NO_VALUE = frozenset(
    {
        "",
        "na",
        "n/a",
        "#n/a",
        "<na>",
        "n.a.",
        "nan",
        "null",
        "?",
        "-",
        "--",
        ".",
        "\u2013",
        "\u2014",
    }
)
"""In lower case, what stands for "not known" in any table."""
_NO_CALL = NO_VALUE | {
    *("??", "---", "..", "*", "**", "nd", "n.d.", "none", "missing", "fail", "failed"),
    *("nc", "nocall", "no call", "uncallable", "undetermined"),
}
IUPAC = {"R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC"}
SMALLEST_SIZE, LARGEST_ALLELE = 50, 1500
"""Fragments are longer than their two primers, and no longer than a size standard reaches."""

SMALL_ALLELE = 10
"""Below this a number counts copies or names an allele; it is no length."""
SURE_SIZE = 80
"""A length that no count of repeats, and no number of a population, reaches."""
FOUR_DIGITS = 9999
"""The largest call that is written with two digits an allele."""
_SPAN = 2.5
"""Two alleles of a locus differ by a smaller factor; the parts of a decimal need not."""

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]\d{1,3})?", re.ASCII)
_SEPARATOR = re.compile(r"\s*[/|:;_]\s*|,\s+|\s+")
_LETTERS = re.compile(r"[ACGTN-]{2,8}|[AB]{2,8}|[ID]{2}", re.IGNORECASE)
_LETTER_ALLELE = re.compile(r"[A-Z+-]|[ACGT]+|INS|DEL", re.IGNORECASE)
_EXTRA_ALLELE = re.compile(r"(?<=\d\d) ?[(\[] ?\+? ?\d{2,4} ?[)\]]$")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|ene|abr|ago|dic|mai|okt|dez)[a-z]*"
_DATE = re.compile(
    rf"\d{{4}}-\d\d-\d\d.*|\d\d?[/.-]\d\d?[/.-](19|20)\d\d|\d\d?[-. ]+{_MONTH}.*|{_MONTH}[- ]\d+"
    r"|(\d+ days?, )?\d+:\d\d:00",
    re.IGNORECASE,
)


class Cell(IntEnum):
    """The kinds of content that tell one layout from another."""

    BLANK = 0
    NO_CALL = 1
    ZERO = 2
    DIGIT = 3
    FRACTION = 4
    """Between 0 and 2, such as an imputed dosage."""
    SIZE = 5
    JOINED = 6
    """Two alleles in one number, such as 151153."""
    PAIR = 7
    """Alleles with a separator, such as 151/153 or A:G."""
    LETTER = 8
    LETTERS = 9
    OTHER = 10


def number(word: str) -> float | None:
    """The value of a number written with a decimal point or comma."""
    if not word.isascii():
        word = unicodedata.normalize("NFKC", word).replace("\u2212", "-")
    return float(word.replace(",", ".")) if _NUMBER.fullmatch(word) else None


def canonical(word: str) -> str:
    """One spelling for each allele.

    >>> [canonical(word) for word in ("182.0", "088", "14,2", "a")]
    ['182', '88', '14.2', 'A']
    """
    value = number(word)
    return word.upper() if value is None else f"{value:.10g}"


def missing_codes(given: object) -> frozenset[str]:
    """The `missing=` keyword, one code or several, as canonical words."""
    codes = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return frozenset(canonical(str(code).strip()) for code in codes if code is not None)


def is_no_call(word: str, codes: frozenset[str] = frozenset()) -> bool:
    """Whether a word means "no call" in every genotype table, or is one of the user's `codes`."""
    if word.lower() in _NO_CALL or (codes and canonical(word) in codes):
        return True
    return (value := number(word)) is not None and value < 0 and value.is_integer()


def is_date(word: str) -> bool:
    return bool(_DATE.fullmatch(word))


def without_extra_allele(word: str) -> str:
    """A call without the further allele that is noted in brackets for a chimera: 135 (+149)."""
    return _EXTRA_ALLELE.sub("", word) if word.endswith((")", "]")) else word


def split_alleles(word: str) -> list[str]:
    """The alleles that separators part in a cell.

    >>> [split_alleles(word) for word in ("151/153", "-9/-9", "151-153", "151,153", "151,0")]
    [['151', '153'], ['-9', '-9'], ['151', '153'], ['151', '153'], ['151,0']]
    """
    word = without_extra_allele(word).lstrip("'").strip("[]")
    if word.lower() in _NO_CALL:
        return [word]
    if len(parts := _SEPARATOR.split(word)) > 1:
        return parts
    if re.fullmatch(r"[\d.]+(-[\d.]+)+", word):
        return word.split("-")
    parts = word.split(",")
    if len(parts) == 2 and all(part.isdecimal() for part in parts):
        low, high = sorted(float(part) for part in parts)
        return parts if len(parts[1]) > 1 and low >= SMALL_ALLELE and high < _SPAN * low else [word]
    return parts if number(word) is None else [word]


def is_cut(last: str, others: Collection[str]) -> bool:
    """Whether the last call of a file is shorter than all like it, and could be their start.

    >>> is_cut("150/15", ["152/154", "0"]), is_cut("88/92", ["100/104"])
    (True, False)
    """
    calls = [word for word in others if not is_no_call(word) and word.strip("0/")]
    if is_no_call(last) or last in others or any(len(word) <= len(last) for word in calls):
        return False
    end = split_alleles(last)[-1]
    alleles = {allele for word in others for allele in (word, *split_alleles(word))}
    return any(allele.startswith(end) and allele != end for allele in alleles)


def separator_of(word: str) -> str:
    """The first mark between the alleles of a `Cell.PAIR`."""
    found = _SEPARATOR.search(without_extra_allele(word)) or re.search("[,-]", word)
    return (found.group().strip() or " ").replace("|", "/") if found else ""


def classify(word: str, codes: frozenset[str] = frozenset()) -> Cell:
    """What a cell could be in a genotype table."""
    if not word:
        return Cell.BLANK
    if is_no_call(word, codes):
        return Cell.NO_CALL
    parts = split_alleles(word)
    if len(parts) > 1:
        if is_date(word):
            return Cell.OTHER
        made = [part for part in parts if not is_no_call(part, codes)]
        numbers = all(classify(part) in (Cell.ZERO, Cell.DIGIT, Cell.SIZE) for part in made)
        letters = all(_LETTER_ALLELE.fullmatch(part) for part in made)
        return Cell.NO_CALL if not made else Cell.PAIR if numbers or letters else Cell.OTHER
    word = parts[0]
    if (value := number(word)) is None:
        if len(word) == 1 and word.upper() in "ACGTNRYSWKMBHID":
            return Cell.LETTER
        return Cell.LETTERS if _LETTERS.fullmatch(word) else Cell.OTHER
    if value.is_integer() and 0 <= value < SMALL_ALLELE:
        return Cell.DIGIT if value else Cell.ZERO
    if 0 < value < 2:
        return Cell.FRACTION
    if value.is_integer() and ((word[0] == "0" and len(word) == 4) or LARGEST_ALLELE < value < 1e6):
        return Cell.JOINED
    if 0 < value <= LARGEST_ALLELE and abs(10 * value - round(10 * value)) < 1e-6:
        return Cell.SIZE
    return Cell.OTHER


def why_not_a_call(word: str) -> str:
    """The likely cause and the remedy, for a cell that should hold a call; "" if it may be none."""
    if is_date(word):
        return (
            "It looks like a call that a spreadsheet turned into a date. Format the columns as "
            "text and enter the calls again from the original."
        )
    values = [number(part) for part in split_alleles(word)]
    if any((value or 0) % 1 for value in values):
        return "If these are raw fragment sizes or imputed values, bin or round them first."
    is_genotype = classify(word) in (Cell.PAIR, Cell.LETTERS) or (len(values) > 1 and all(values))
    return "Write every call in the same way." if is_genotype and word.strip("9/Nn") else ""
