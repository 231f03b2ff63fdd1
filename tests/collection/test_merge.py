"""Batches that are cut from one collection and disguised must merge back into it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import popviz as pv
from popviz.collection import Collection, Genotypes
from popviz.verdict.technical import technical_warnings

OTHER_STRAND = dict(zip("ACGT", "TGCA", strict=True))


def spelled(collection):
    """Loci x samples, each call as its alleles' names; "" where it is missing."""
    genotypes, names = collection.genotypes, collection.alleles.tolist()
    rows = [
        ["/".join(sorted(names[start + a] for a in call if a >= 0)) for call in calls]
        for start, calls in zip(genotypes.offsets, genotypes.calls().tolist(), strict=False)
    ]
    return pd.DataFrame(rows, collection.loci, collection.ids)


def of_calls(rows, ids, loci, kind="snp"):
    """A collection from loci x samples calls such as "A/G"; one base alone gets the partner "."."""
    calls, alleles = [], []
    for row in rows:
        names = list(dict.fromkeys(a for call in row if call for a in call.split("/")))
        alleles.append(names + ["."] * (2 - len(names)))
        calls.append([[names.index(a) for a in c.split("/")] if c else [-1, -1] for c in row])
    genotypes = Genotypes.from_calls(np.array(calls), np.array([*map(len, alleles)]))
    return Collection.build(genotypes, kind, ids=ids, loci=loci, alleles=np.concatenate(alleles))


def reread(table, kind="snp"):
    return of_calls(table.to_numpy().tolist(), table.columns, table.index, kind)


def renamed(collection, loci, rename):
    chosen = np.repeat(loci, collection.genotypes.n_alleles)
    names = [rename(a) if c else a for a, c in zip(collection.alleles, chosen, strict=True)]
    return replace(collection, alleles=pd.Index(names, dtype="str"))


def flipped(collection, loci):
    return renamed(collection, loci, lambda name: OTHER_STRAND.get(name, name))


def simulated(seed=0, n=120, n_loci=300, pairs=("AG", "CT", "AC", "AT", "CG"), frequency=None):
    rng = np.random.default_rng(seed)
    p = rng.beta(0.5, 0.5, n_loci) if frequency is None else frequency
    dosages = np.where(rng.random((n, n_loci)) < 0.03, -1, rng.binomial(2, p, (n, n_loci)))
    bases = [base for i in range(n_loci) for base in pairs[i % len(pairs)]]
    return replace(Collection.from_dosages(dosages), alleles=pd.Index(bases, dtype="str"))


def line(merged, topic):
    return next((row.value for row in merged.report.decisions if row.topic.endswith(topic)), "")


@pytest.fixture(scope="module")
def apricot(data):
    return pv.read(data.parent / "real/apricot/geno.csv.gz")


@pytest.mark.parametrize("by", [0, 1, -2, 19])
def test_halves_of_apricot_shifted_at_five_loci_give_the_whole(apricot, by):
    late = renamed(apricot.subset(apricot.ids[101:]), [True, False] * 5, lambda a: f"{int(a) + by}")
    merged = pv.merge([apricot.subset(apricot.ids[:101]), reread(spelled(late), "ssr")])
    np.testing.assert_allclose(pv.distance(merged).condensed, pv.distance(apricot).condensed)
    assert line(merged, " bp")[:2] == ("5:" if by else "")
    assert merged.passport["batch"].value_counts().tolist() == [101, 101]
    assert technical_warnings(merged) == ()


def test_two_reference_samples_align_a_batch_too_small_for_frequencies(apricot):
    late = renamed(apricot.subset(apricot.ids[98:101]), [True] * 10, lambda a: f"{int(a) + 2}")
    merged = pv.merge([apricot.subset(apricot.ids[:100]), late])
    assert spelled(merged).equals(spelled(apricot).iloc[:, :101])


def test_distant_populations_are_not_taken_for_two_labs(cattle):
    african = cattle.passport["country"] == "Africa"
    for first in african, ~african:
        merged = pv.merge([cattle.subset(first), cattle.subset(~first)])
        assert spelled(merged)[cattle.ids].equals(spelled(cattle))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_flipped_and_reordered_snps_never_give_a_wrong_call(seed, share):
    whole, rng = simulated(seed), np.random.default_rng(seed)
    truth = spelled(whole)
    late = flipped(whole.subset(whole.ids[60:]), rng.random(300) < share)
    merged = pv.merge(
        [reread(truth.iloc[:, :60]), reread(spelled(late).sample(frac=1, random_state=0))]
    )
    found = spelled(merged)
    # Where the first batch shows one allele only, the other's strand cannot always be known.
    both_seen = truth.iloc[:, :60].apply(lambda row: len({*"".join(row)} - {"/"}) == 2, axis=1)
    assert ((found == truth) | (found == ""))[both_seen].all(axis=None)
    lost = (found != truth).any(axis=1) & both_seen
    assert not lost[np.arange(300) % 5 < 3].any()
    assert lost.any() == (share == 0.3)
    if share != 0.3:
        assert found.equals(truth)


def test_an_even_a_t_snp_is_left_out_unless_samples_were_typed_twice():
    whole = simulated(frequency=np.full(300, 0.5))
    first, turned = whole.subset(whole.ids[:60]), flipped(whole, np.arange(300) % 2 == 0)
    blind = pv.merge([first, turned.subset(whole.ids[60:])])
    assert (spelled(blind).iloc[3::5, 60:] == "").all(axis=None)
    assert spelled(blind).iloc[:, :60].equals(spelled(first))
    assert line(blind, "no evidence which allele is which").startswith("120: L4, L5, L9")
    merged = pv.merge([first, turned.subset(whole.ids[35:])])
    assert spelled(merged).equals(spelled(whole))
    assert line(merged, "concordance") == "100.00% in 25 repeated samples"


def test_dosages_that_count_the_other_allele_are_turned():
    dosages = np.random.default_rng(0).binomial(2, 0.1, (200, 50))
    late = np.where(np.arange(50) < 10, 2 - dosages, dosages)[100:]
    merged = pv.merge(
        [Collection.from_dosages(dosages[:100]), Collection.from_dosages(late, range(100))]
    )
    np.testing.assert_array_equal(merged.genotypes.calls().sum(axis=2).T, dosages)
    assert line(merged, "swapped or renamed").startswith("10: L1, ")


def test_a_repeated_sample_fills_gaps_and_drops_conflicts():
    old = of_calls([["A/G", "A/A"], ["", "C/T"], ["A/A", "A/C"]], ["a", "b"], [*"xyz"])
    new = of_calls([["G/G", "A/G"], ["C/C", "T/T"], ["A/A", "C/C"]], ["a", "c"], ["x", "Y", "w"])
    old = old.with_passport(pd.DataFrame({"site": ["Jaca", None], "year": [1, 2]}, ["a", "b"]))
    new = new.with_passport(pd.DataFrame({"site": ["Lugo", "Vic"], "use": "oil"}, ["a", "c"]))
    merged = pv.merge({"old": old, "new": new})
    assert spelled(merged)["a"].to_dict() == {"x": "", "y": "C/C", "z": "A/A", "w": "A/A"}
    assert merged.passport.loc["a"].tolist() == ["Jaca", 1, "old + new", "oil"]
    assert line(merged, "the earlier is kept") == "1: a (site)"
    again = pv.merge([merged, of_calls([["A/G"]], ["d"], ["x"])])
    assert again.passport["batch"].tolist() == ["old + new", "old", "new", "batch 1"]


def test_different_plants_with_one_id_are_kept_apart():
    whole = simulated()
    table = spelled(whole)
    merged = pv.merge(
        [reread(table.iloc[:, :60]), reread(table.iloc[:, 60:].set_axis(whole.ids[:60], axis=1))]
    )
    assert merged.ids[60] == "S1_2"
    np.testing.assert_array_equal(spelled(merged), table)


def test_other_alleles_are_reported_and_a_third_allele_is_matched_by_name():
    old = of_calls([["A/G", "A/A"], ["A/G", "C/C"]], ["a", "b"], [*"xy"])
    merged = pv.merge([old, of_calls([["A/C"], ["C/A"]], ["c"], [*"xy"])])
    assert spelled(merged)["c"].tolist() == ["", "A/C"]
    assert line(merged, "other alleles") == "1: x"


@pytest.mark.parametrize("kind", ["dominant", "snp"])
def test_bands_and_polyploids(kind):
    calls = np.random.default_rng(0).integers(0, 2, (40, 20, 1 if kind == "dominant" else 4))
    whole = Collection.build(Genotypes.from_calls(calls, np.full(40, 2)), kind)
    parts = whole.subset(whole.ids[:12], loci=whole.loci[:30]), whole.subset(whole.ids[8:])
    expected = spelled(whole)
    expected.iloc[30:, :8] = ""
    assert spelled(pv.merge(parts)).equals(expected)


@pytest.mark.parametrize("order", [1, -1])
def test_plink_gets_the_reference_allele_whichever_format_comes_first(tmp_path, order):
    def vcf(ids, loci):
        head = "##fileformat=VCFv4.2\n#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT " + ids
        rows = [f"1 {i} s{i} G A . . . GT 0/0 0/1" for i in loci]
        (tmp_path / "a.vcf").write_text("\n".join([head, *rows, ""]).replace(" ", "\t"))
        return pv.read(tmp_path / "a.vcf")

    batches = [pv.read(pv.io.write(vcf("c d", [2, 3]), tmp_path / "b.bed")), vcf("a b", [1, 2])]
    merged = pv.merge(batches[::order])
    back = pv.read(pv.io.write(merged, tmp_path / "m.bed"))
    assert [row[-3:] for row in (tmp_path / "m.bim").read_text().splitlines()] == ["A\tG"] * 3
    assert spelled(back).equals(spelled(merged))
    assert spelled(back).loc["s2", [*"abcd"]].tolist() == ["G/G", "A/G"] * 2


def test_what_cannot_be_merged_is_refused(apricot):
    snps = simulated()
    for batches, message in (
        ([], "nothing to merge"),
        (snps, "list of collections"),
        ([snps, apricot], "different markers"),
        ([snps, of_calls([["A/G"]], ["a"], ["x"])], "share no sample"),
        ([snps, Collection.from_distances([[0, 1], [1, 0]])], "needs genotypes"),
    ):
        with pytest.raises(pv.InputError, match=message):
            pv.merge(batches)
