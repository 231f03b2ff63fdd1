"""What the declarations of methods, indices and metrics have in common."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeVar

from popviz.errors import InputError

T = TypeVar("T")
Kind = Literal["method", "index", "metric"]
RESERVED = ("all", "k", "method", "support", "given", "verdict")
"""Words that already mean something else where a name can stand."""


@dataclass(frozen=True)
class About:
    """How to speak of a method, an index or a metric. A saved analysis keeps this."""

    title: str
    """For menus, legends and axes."""
    citation: str = ""
    phrase: str = ""
    """For the methods paragraph, where the title is too brief."""
    lowest_is_best: bool = False
    common_noun: bool = False

    @property
    def in_text(self) -> str:
        """The title within a sentence."""
        return self.title.lower() if self.common_noun else self.title

    @property
    def cited(self) -> str:
        """As the methods paragraph has it."""
        words = self.phrase or self.in_text
        return f"{words} ({self.citation})" if self.citation else words


class Declarations(dict[str, T]):
    """By name: popviz's own, then those added from outside."""

    def __init__(self, own: Mapping[str, T], taken: tuple[str, ...] = ()) -> None:
        super().__init__(own)
        self._taken = {*own, *taken, *RESERVED}

    def add(self, name: str, declaration: T) -> None:
        """Adding a name again replaces it, so that a notebook's cell can be run twice."""
        if not isinstance(name, str) or not name.isidentifier():
            raise InputError(f"The name must be one word, such as 'my_own'; got {name!r}.")
        if name in self._taken:
            raise InputError(f"popviz already uses the name {name!r}. Choose another.")
        self[name] = declaration


def require_function(function: object) -> None:
    """Refuse at once what would fail only when it is first used."""
    if not callable(function):
        raise InputError(f"Expected a function after the name; got {function!r}.")
