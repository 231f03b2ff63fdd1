"""Checking the number of groups that a user asks for."""

from collections.abc import Iterable
from numbers import Integral

from popviz.errors import InputError


def group_counts(k: int | Iterable[int], most: int | None = None) -> list[int]:
    """One K or several as an ascending list, each from 1 to `most`, the number of samples.

    >>> group_counts(range(4, 1, -1))
    [2, 3, 4]
    """
    given = list(k) if isinstance(k, Iterable) else [k]
    if not given or not all(isinstance(one, Integral) and one >= 1 for one in given):
        raise InputError(f"k must be a whole number from 1 up, or a range of them; got {k!r}.")
    if most is not None and max(given) > most:
        raise InputError(f"Cannot make k={max(given)} groups from {most} samples. Lower k.")
    return sorted({int(one) for one in given})


def nearest_k(offered: Iterable[int], k: int) -> int:
    """The K on offer that is closest to `k`, the lower of two.

    K = 1 means no groups, so it stands in for no other K while there is an alternative.

    >>> nearest_k([2, 4], 3), nearest_k([1, 7], 2), nearest_k([1, 7], 1)
    (2, 7, 1)
    """
    return min(offered, key=lambda one: (one == 1 and k > 1, abs(one - k), one))
