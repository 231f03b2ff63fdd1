import json
import zipfile
from dataclasses import fields, make_dataclass
from pathlib import Path

import pytest

import popviz as pv
from popviz.analysis import schema

SAMPLES = sorted(Path(__file__).parent.glob("*.popviz"))


def manifest_of(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("manifest.json"))


@pytest.mark.parametrize("name", schema.RECORDS)
def test_the_schema_lists_every_field_once(name):
    record = schema.RECORDS[name]
    assert sorted(record.attributes.values()) == sorted(f.name for f in fields(record.cls))


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)
def test_the_steps_give_old_files_every_field(path):
    manifest = manifest_of(path)
    schema.migrate(manifest)
    assert manifest["version"] == schema.VERSION
    assert len([*schema.stored(manifest, "Tree")]) == 2
    for name, record in schema.RECORDS.items():
        for parts in schema.stored(manifest, name):
            assert parts.keys() == record.attributes.keys(), name


def test_renaming_a_class_and_its_fields_leaves_files_readable(monkeypatch):
    renamed = make_dataclass("Axes", ["points", "explained"])
    record = schema.Record(renamed, "explained", coordinates="points")
    before = pv.load(SAMPLES[0]).ordination
    monkeypatch.setitem(schema.RECORDS, "Ordination", record)
    assert pv.load(SAMPLES[0]).ordination.points.equals(before.coordinates)
