"""The keywords of `popviz.read` as a form: what to ask, and what the answers mean."""

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from inspect import Parameter, signature
from typing import Any

from popviz.errors import InputError, check_choice
from popviz.readers.reader import read
from popviz.readers.recognise import FORMATS

_HINTS = {
    "sheet": "its name",
    "encoding": "such as cp1250",
    "header_row": "line number; 0 if none",
    "id_column": "heading or number",
    "first_locus": "heading or number",
    "last_locus": "heading or number",
    "label_columns": "headings, with commas",
    "missing": "codes, with commas",
    "allele_digits": "3 for 151153",
    "n_loci": "how many to expect",
}
_SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", " ": "space", "|": "bar"}
_ONE = r"""(?:"[^"]*"|'[^']*'|-?\d+(?!\w))"""
SETTING = re.compile(rf"\b(\w+)=({_ONE}|[\[(](?:{_ONE},? ?)*[\])])")


@cache
def types() -> dict[str, str]:
    """The annotation of each keyword."""
    parameters = signature(read).parameters.values()
    return {
        one.name: str(one.annotation) for one in parameters if one.kind is Parameter.KEYWORD_ONLY
    }


def form() -> list[dict[str, Any]]:
    """For each keyword: a hint, and (text, title) choices where there are only a few."""
    fields = []
    for keyword, kind in types().items():
        plain = keyword.removeprefix("passport_")
        choices = {word: word for word in re.findall(r"'(\w+)'", kind)}
        if plain == "separator":
            choices = _SEPARATORS
        elif plain == "format":
            choices = {name: one.title for name, one in FORMATS.items()}
        hint = _HINTS.get(plain, "a number" if "int" in kind else "")
        pairs = [(_as_text(keyword, value), title) for value, title in choices.items()]
        fields.append({"keyword": keyword, "hint": hint, "choices": pairs})
    return fields


def keywords(answers: Mapping[str, str]) -> dict[str, Any]:
    """The arguments for `read` that a filled-in form stands for.

    >>> keywords({"ploidy": "4", "missing": "0, 999", "sheet": "2020", "id_column": ""})
    {'ploidy': 4, 'missing': ['0', '999'], 'sheet': '2020'}
    """
    for keyword in answers:
        check_choice("keyword", keyword, types())
    return {key: _value(key, text.strip()) for key, text in answers.items() if text.strip()}


def remedies(message: str, answers: Mapping[str, str]) -> list[dict[str, Any]]:
    """The keyword=value settings that an error message offers, as answers for the form.

    >>> [one["answers"] for one in remedies('Pass samples_in="rows" or ploidy=4.', {})]
    [{'samples_in': 'rows'}, {'ploidy': '4'}]
    """
    found: list[dict[str, Any]] = []
    end = 0
    for match in SETTING.finditer(message):
        keyword, literal = match.groups()
        if keyword not in types():
            continue
        text = _as_text(keyword, _value(keyword, literal)) if literal[0] in "'\"" else literal
        together = message[end : match.start()] in (", ", " and ", " with ")
        if found and together and keyword not in found[-1]["answers"]:
            found[-1]["label"] += f", {match[0]}"
            found[-1]["answers"][keyword] = text
        else:
            found.append({"label": match[0], "answers": {keyword: text}})
        end = match.end()
    new = {one["label"]: one for one in found if not one["answers"].items() <= answers.items()}
    return list(new.values())


def _value(keyword: str, text: str) -> Any:
    kind = types()[keyword]
    if SETTING.fullmatch(f"{keyword}={text}") and text[0] in "'\"[(":
        with suppress(SyntaxError, ValueError):
            return ast.literal_eval(text)
    if "Sequence" in kind and "," in text:
        return [_value(keyword, part.strip()) for part in text.split(",") if part.strip()]
    if "int" in kind and keyword != "missing" and re.fullmatch(r"[0-9]{1,9}", text):
        return int(text)
    if kind.startswith("int"):
        raise InputError(f"{keyword.replace('_', ' ')} must be a whole number, not {text}.")
    return text


def _as_text(keyword: str, value: str) -> str:
    """What to type for a text value: itself, or else itself in quotes."""
    with suppress(InputError):
        if value and _value(keyword, value.strip()) == value:
            return value
    return repr(value)
