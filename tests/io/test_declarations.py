"""A format is declared once, and found everywhere."""

import pandas as pd
import pytest

import popviz as pv
from popviz.app import overrides
from popviz.readers.source import Source


@pytest.fixture
def declare():
    yield lambda read: pv.io.add_format(
        pv.io.Format(
            "beads", "Bead counter", read, "Doe 2020", fits=lambda s: s.start.startswith(b"BEADS")
        )
    )
    pv.io.FORMATS.pop("beads")


def read_beads(source):
    ids, calls = zip(*(line.split() for line in source.text.splitlines()[1:]), strict=True)
    return pv.Collection.from_dosages([list(map(int, one)) for one in calls], ids=list(ids))


def test_a_format_from_outside_is_found_everywhere(declare, tmp_path):
    declare(read_beads)
    (path := tmp_path / "run.txt").write_text("BEADS\na 012\nb 210\n")
    for collection in (pv.read(path), pv.read(path, format="beads")):
        assert list(collection.ids) == ["a", "b"]
        assert "Bead counter" in str(collection.report)
    with pytest.raises(pv.InputError, match="beads"):
        pv.read(path, format="unknown")
    with pytest.raises(pv.InputError, match="Bead counter, for which ploidy="):
        pv.read(path, ploidy=4)
    menu = next(field for field in overrides.form() if field["keyword"] == "format")
    assert ("beads", "Bead counter") in menu["choices"]
    path.write_text("BEADS\na 012\nb 210\nc 112\n")
    assert "Bead counter (Doe 2020)" in pv.analyze(pv.read(path), 2, methods="ward").methods_text


def test_a_built_in_format_cannot_be_replaced():
    with pytest.raises(pv.InputError, match="built-in"):
        pv.io.add_format(pv.io.Format("vcf", "Mine", read_beads))


def test_a_reader_sees_the_cells_of_the_passport(declare, tmp_path):
    seen = []
    declare(lambda source: seen.append(source.passport_ids()) or read_beads(source))
    (path := tmp_path / "run.txt").write_text("BEADS\na 012\nb 210\n")
    frame = pd.DataFrame({"id": ["a", "b"], "site": ["north", ""]})
    frame.to_csv(tmp_path / "passport.csv", index=False)
    pv.read(path, frame), pv.read(path, tmp_path / "passport.csv")
    assert seen == [{"id", "site", "a", "b", "north"}] * 2
    assert not Source.at(path).passport_ids()
