"""The compiled scanner of large files must read what the plain reader of small files reads."""

import gzip

import numpy as np
import pytest

import popviz as pv
from popviz.readers import records, source

N = 37
IDS = "\t".join(f"s{n}" for n in range(N))


def simulated_vcf(rng):
    lines = [
        "##fileformat=VCFv4.2",
        "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t" + IDS,
    ]
    plain = ["0/0", "0/1", "1|0", "1/1", "./.", ".", "./1"]
    kinds = [("G", plain)] * 6 + [
        ("G,T", ["0/2", "1/1"]),
        (".", ["0/0"]),
        ("GT", ["0", "0/1/1", "1/1"]),
    ]
    for position in range(1, 400):
        alt, calls = kinds[rng.integers(len(kinds))]
        layout, extra = [("GT", ""), ("GT:AD", ":3,10")][rng.integers(2)]
        cells = [call + extra * (rng.random() < 0.9) for call in rng.choice(calls, N)]
        name = rng.choice([".", f"v{position}", "é"])
        lines.append(
            "\t".join([f"1\t{position}\t{name}\tA\t{alt}\t.\t.\tAF=0.1,0.2\t{layout}", *cells])
        )
    return lines


def simulated_hapmap(rng):
    lines = [
        "##SAMPLE=<ID=s0,pop=x>",
        "rs#\talleles\tchrom\tpos\tstrand\tassembly#\tcenter\tp\ta\tpanel\tQCcode\t" + IDS,
    ]
    kinds = [
        ("A/G", "AA AG GA GG NN AN -- ZZ"),
        ("T/C", "T C Y N -"),
        ("A/G", "TT CC"),
        ("A/G", "GG NN"),
        ("NA", "NN"),
        ("A/C/G", "AA CC GG"),
        ("A/-", "AA -- A-"),
        ("A/G", "AAGG AG aa"),
    ]
    for position in range(1, 400):
        alleles, calls = kinds[rng.integers(len(kinds))]
        fixed = f"v{position}\t{alleles}\t1\t{position if position % 50 else 'NA'}\t+" + "\tNA" * 6
        lines.append("\t".join([fixed, *rng.choice(calls.split(), N)]))
    return lines


@pytest.fixture
def stream(monkeypatch):
    def stream(path):
        with monkeypatch.context() as patch:
            patch.setattr(source, "SMALL_FILE", 1000)
            patch.setattr(records, "BLOCK_BYTES", 3000)
            patch.delattr(source.Source, "text")
            return pv.read(path)

    return stream


@pytest.mark.parametrize("simulate", [simulated_vcf, simulated_hapmap])
@pytest.mark.parametrize(
    ("ending", "last"), [("\n", "\n"), ("\r\n", "\r\n\r\n"), ("\n", ""), ("\t\n", "\n")]
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_streamed_equals_read_whole(save, stream, simulate, ending, last, pack):
    path = save(pack((ending.join(simulate(np.random.default_rng(len(last)))) + last).encode()))
    whole, streamed = pv.read(path), stream(path)
    np.testing.assert_array_equal(streamed.genotypes.calls(), whole.genotypes.calls())
    np.testing.assert_array_equal(streamed.genotypes.packed, whole.genotypes.packed)
    assert streamed.alleles.equals(whole.alleles) and streamed.ids.equals(whole.ids)
    assert streamed.locus_table.equals(whole.locus_table)


@pytest.mark.parametrize("simulate", [simulated_vcf, simulated_hapmap])
@pytest.mark.parametrize("line", range(300, 308))
@pytest.mark.parametrize(
    "damage",
    [
        lambda x: x.rsplit("\t", 1)[0],
        lambda x: x + "\t" + x.rsplit("\t", 1)[1],
        lambda x: x.rsplit("\t", 1)[0] + "\t0/7",
        lambda x: x[:9],
    ],
)
def test_a_fault_deep_in_the_file_names_its_line(save, stream, simulate, line, damage):
    lines = simulate(np.random.default_rng(0))
    lines[line - 1] = damage(lines[line - 1])
    with pytest.raises(pv.InputError, match=f"line {line}:"):
        stream(save("\n".join(lines) + "\n"))


def test_a_streamed_record_without_gt_has_no_calls(save, stream, said):
    lines = simulated_vcf(np.random.default_rng(0))
    right = pv.read(save("\n".join(lines) + "\n")).genotypes.calls()
    lines[202], right[200] = lines[202].replace("0.2\tGT", "0.2\tPG"), -1
    collection = stream(save("\n".join(lines) + "\n"))
    np.testing.assert_array_equal(collection.genotypes.calls().clip(-1), right.clip(-1))
    assert said(collection, "records without GT").startswith("1,")


def test_the_size_is_judged_from_the_first_block(save, stream, monkeypatch):
    needs = []
    monkeypatch.setattr(source, "require_memory", lambda n_bytes, *_: needs.append(n_bytes))
    lines = simulated_vcf(np.random.default_rng(0))
    genotypes = stream(save("\n".join(lines + lines[2:] * 30) + "\n")).genotypes
    assert needs[0] > genotypes.packed.nbytes + genotypes.general.nbytes
