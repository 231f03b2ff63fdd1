"""The one error popviz raises for problems with what the user gave it, and the usual checks."""

from collections.abc import Collection, Iterable
from itertools import islice
from numbers import Integral, Real


class InputError(ValueError):
    """A problem with the user's input. The message names the place and the remedy."""


def name_some(items: Collection[object], most: int = 8) -> str:
    """List the first few items for a message.

    >>> name_some(["a", "b", "c"], most=2)
    'a, b and 1 more'
    """
    shown = ", ".join(str(item) for item in islice(items, most))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def check_choice(argument: str, given: object, choices: Iterable[object]) -> None:
    """Raise an `InputError` that lists the choices unless `given` is one of them."""
    allowed = list(choices)
    if given not in allowed:
        raise InputError(
            f"{argument}={given!r} is not available. Choose from: "
            f"{name_some([repr(choice) for choice in allowed], most=20)}."
        )


def check_counts(least: int = 1, **counts: object) -> None:
    """Raise an `InputError` unless each argument is a whole number from `least` up."""
    for argument, value in counts.items():
        if not isinstance(value, Integral) or int(value) < least:
            raise InputError(f"{argument} must be a whole number from {least} up, not {value!r}.")


def check_between(low: float, high: float, **values: object) -> None:
    """Raise an `InputError` unless each argument is a number from `low` to `high`."""
    for argument, value in values.items():
        if not isinstance(value, Real) or not low <= float(value) <= high:
            raise InputError(f"{argument} must lie between {low:g} and {high:g}, not {value!r}.")


def check_seed(seed: int) -> int:
    """`seed`, if it can start a random number generator; else an `InputError`."""
    check_counts(0, seed=seed)
    return seed
