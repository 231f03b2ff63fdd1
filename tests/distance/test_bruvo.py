from itertools import combinations, permutations, product

import numpy as np
import pytest

import popviz as pv
from popviz.stats.distance.tables import repeat_length


def at_locus(a, b):
    a, b = sorted((a, b), key=len)

    def matched(full):
        return min(np.mean(1 - 0.5 ** np.abs(np.subtract(full, o))) for o in permutations(b))

    fills = [product(source, repeat=len(b) - len(a)) for source in (a, b)]
    return np.mean([np.mean([matched([*a, *extra]) for extra in fill]) for fill in fills])


@pytest.mark.parametrize("ploidies", [(1,), (2,), (4,), (1, 2, 3, 4)])
def test_equals_the_definition(random_collection, ploidies):
    col, plain = random_collection(1, 7, 5, (2, 6), ploidies, kind="ssr")
    sizes = [100 + 3 * allele for count in col.genotypes.n_alleles for allele in range(count)]
    col = pv.Collection.build(col.genotypes, "ssr", alleles=sizes)
    expected = [
        np.mean([at_locus(a, b) for a, b in zip(*pair, strict=True) if a and b])
        for pair in combinations(plain, 2)
    ]
    for repeats in (None, 3, [3] * 5, {"L2": 3}):
        np.testing.assert_allclose(pv.distance(col, "bruvo", repeats=repeats).condensed, expected)
    assert (pv.distance(col, "bruvo", repeats=1).condensed > expected).all()


@pytest.mark.parametrize(
    ("sizes", "length"),
    [
        ([150, 152, 156, 160, 164], 2),
        ([150, 151, 152, 153, 155, 157], 2),
        ([201, 204, 210, 213], 3),
        ([180, 184, 186, 188, 192, 196, 200], 4),
        ([8, 9, 11, 13, 15], 1),
        ([99], 2),
    ],
)
def test_the_motif_is_inferred(sizes, length):
    assert repeat_length(np.array(sizes, float)) == length


def test_what_has_no_repeats_is_refused(random_collection):
    snps, _ = random_collection(0, loci=1)
    with pytest.raises(pv.InputError, match="SSR allele sizes"):
        pv.distance(snps, "bruvo")
    letters = pv.Collection.build(snps.genotypes, "ssr", alleles=["a", "b"])
    with pytest.raises(pv.InputError, match="L1 has alleles that are not numbers"):
        pv.distance(letters, "bruvo")
    for repeats in (0, [2, 2], {"other": 2}, "two"):
        with pytest.raises(pv.InputError, match="repeats must be"):
            pv.distance(letters, "bruvo", repeats=repeats)


def test_cattle_agree_with_poppr(cattle):
    """poppr 2.9.8: bruvo.dist with a motif of 2, and rogers.dist on the fully typed."""
    some = cattle.subset(cattle.ids[:40])
    assert pv.distance(some, "bruvo").condensed.mean() == pytest.approx(0.4922487, abs=1e-7)
    some = some.subset(some.genotypes.typed_per_sample == 30)
    assert pv.distance(some, "rogers").condensed.mean() == pytest.approx(0.5567171, abs=1e-7)
