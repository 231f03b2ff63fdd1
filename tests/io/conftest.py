import ast
import re

import numpy as np
import pytest

import popviz as pv


@pytest.fixture
def save(tmp_path):
    """Write text, bytes or rows of cells to a file, and return its path."""

    def save(content, name="markers.csv", separator=",", encoding="utf-8"):
        if isinstance(content, list):
            content = "".join(separator.join(map(str, row)) + "\n" for row in content)
        path = tmp_path / name
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(scope="session")
def calls_of():
    """For each sample, its calls as text such as "151/153", or None where missing."""

    def calls_of(collection):
        genotypes, names = collection.genotypes, collection.alleles.to_numpy()
        return [
            [
                "/".join(sorted(names[first + call[call >= 0]])) or None
                for first, call in zip(genotypes.offsets, sample, strict=False)
            ]
            for sample in np.moveaxis(genotypes.calls(), 1, 0)
        ]

    return calls_of


@pytest.fixture(scope="session")
def said():
    """What the report says on a topic."""
    return lambda collection, topic: {d.topic: d.value for d in collection.report.rows()}[topic]


@pytest.fixture(scope="session")
def same_distances():
    """Assert that two collections have the same samples at the same distances, in any order."""

    def check(one, other):
        assert sorted(one.ids) == sorted(other.ids)
        np.testing.assert_allclose(
            pv.distance(one).condensed, pv.distance(other.subset(one.ids)).condensed, atol=1e-6
        )

    return check


@pytest.fixture(scope="session")
def advised():
    """Every collection that following the advice of refusals leads to, one keyword at a time."""
    value = r"""'[^']*'|\d+|\[[^\]]*\]"""

    def advised(path, depth=3, **given):
        try:
            yield pv.read(path, **given)
        except pv.InputError as error:
            for keyword, text in re.findall(rf"\b(\w+)=({value})", str(error)) if depth else ():
                if given.get(keyword) != (setting := ast.literal_eval(text)):
                    yield from advised(path, depth - 1, **given | {keyword: setting})

    return advised
