import json
import zipfile
from dataclasses import fields, make_dataclass, replace
from pathlib import Path

import pytest

import popviz as pv
from popviz.verdict.result import support_by_k
from popviz.writers import schema

SAMPLES = sorted(Path(__file__).parent.glob("*.popviz"))
NOT_STORED = {("Analysis", "own_methods"), ("Distances", "passport")}  # code, and a copy


def manifest_of(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("manifest.json"))


@pytest.mark.parametrize("name", schema.RECORDS)
def test_the_schema_lists_every_field_once(name):
    record = schema.RECORDS[name]
    saved = [f.name for f in fields(record.cls) if (name, f.name) not in NOT_STORED]
    assert sorted(record.attributes.values()) == sorted(saved)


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


@pytest.mark.parametrize(
    ("name", "kind"), [("simulated_v1.popviz", "groups"), ("simulated_snps_v1.popviz", "none")]
)
def test_version_1_keeps_the_verdict_it_was_saved_with(name, kind):
    path = Path(__file__).with_name(name)
    (saved,) = schema.stored(manifest_of(path), "Verdict")
    verdict = pv.load(path).verdict
    assert (verdict.kind, verdict.warnings, verdict.support.name) == (kind, (), "support")
    assert verdict.support.empty
    assert verdict.picks == dict(saved.pop("picks")["pairs"])
    assert json.loads(json.dumps({key: getattr(verdict, key) for key in saved})) == saved


def test_a_gradient_of_version_1_stays_one():
    manifest = manifest_of(Path(__file__).with_name("simulated_v1.popviz"))
    (verdict,) = schema.stored(manifest, "Verdict")
    verdict["gradient"] = True
    schema.migrate(manifest)
    assert verdict["kind"] == "gradient"


@pytest.mark.parametrize("support", [{}, {2: 0.9, 3: float("nan"), 4: 0.25}])
def test_support_and_warnings_come_back_and_count_in_equality(support, tmp_path):
    old = pv.load(SAMPLES[0])
    verdict = replace(old.verdict, kind="families", support=support_by_k(support), warnings=("A.",))
    replace(old, verdict=verdict).save(tmp_path / "a")
    assert manifest_of(tmp_path / "a")["version"] == schema.VERSION
    back = pv.load(tmp_path / "a").verdict
    assert back == verdict
    assert (back.support.name, back.support.index.name) == ("support", "k")
    assert back != replace(verdict, support=support_by_k({2: 0.1}))
    assert back != replace(verdict, warnings=())
