"""A simulated stand-in for the coconut collection of Odong et al. (2011).

The regions, their sizes and the number of dwarfs are the paper's. The countries and all genetic
settings are invented, and calibrated so that the two trees resemble the published ones.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from popviz.collection import Collection
from popviz.errors import check_seed
from popviz.simulate.alleles import Frequencies, draw_calls, drift, ssr_frequencies
from popviz.simulate.assemble import ssr_collection

N_LOCI = 30
_FOUNDING_SEED = 2011
_OCEAN_FST = {"Pacific": 0.21, "Indo-Atlantic": 0.39}
_BOTTLENECK_FST = {"Panama": 0.44, "Dwarf": 0.35}
_COUNTRY_FST = 0.17
_INBREEDING = {"tall": 0.19, "dwarf": 0.9}
_MISSING = 0.015


class _Stand(NamedTuple):
    """Palms of one country and gene pool, of which a share has ancestors from the other ocean."""

    region: str
    country: str
    pool: str
    size: int
    admixed: float = 0.05


_CARIBBEAN = "Central America and the Caribbean"
_STANDS = (
    _Stand("West Africa", "Côte d'Ivoire", "Indo-Atlantic", 17),
    _Stand("West Africa", "Ghana", "Indo-Atlantic", 13),
    _Stand("West Africa", "Cameroon", "Dwarf", 2, 0),
    _Stand("North America", "Mexico", "Pacific", 41, 0.2),
    _Stand("North America", "Mexico", "Indo-Atlantic", 11),
    _Stand("South Asia", "India", "Indo-Atlantic", 30),
    _Stand("South Asia", "Sri Lanka", "Indo-Atlantic", 30),
    _Stand("South Asia", "Sri Lanka", "Dwarf", 2, 0),
    _Stand("Latin America", "Brazil", "Indo-Atlantic", 70),
    _Stand("Latin America", "Brazil", "Dwarf", 2, 0),
    _Stand(_CARIBBEAN, "Panama", "Panama", 101),
    _Stand(_CARIBBEAN, "Jamaica", "Indo-Atlantic", 8),
    _Stand("East Africa", "Tanzania", "Indo-Atlantic", 40, 0.3),
    _Stand("East Africa", "Mozambique", "Indo-Atlantic", 36, 0.3),
    _Stand("East Africa", "Kenya", "Indo-Atlantic", 24, 0.3),
    _Stand("East Africa", "Madagascar", "Indo-Atlantic", 24, 0.8),
    _Stand("South East Asia", "Philippines", "Pacific", 52),
    _Stand("South East Asia", "Indonesia", "Pacific", 48),
    _Stand("South East Asia", "Malaysia", "Pacific", 26, 0.2),
    _Stand("South East Asia", "Thailand", "Pacific", 26, 0.2),
    _Stand("South East Asia", "Philippines", "Dwarf", 16, 0),
    _Stand("South East Asia", "Malaysia", "Dwarf", 15, 0),
    _Stand("Pacific", "Papua New Guinea", "Pacific", 130),
    _Stand("Pacific", "Vanuatu", "Pacific", 92),
    _Stand("Pacific", "Solomon Islands", "Pacific", 48),
    _Stand("Pacific", "Fiji", "Pacific", 44),
    _Stand("Pacific", "Tonga", "Pacific", 30),
    _Stand("Pacific", "Kiribati", "Pacific", 30),
    _Stand("Pacific", "Papua New Guinea", "Dwarf", 6, 0),
)


def coconut(seed: int = 0) -> Collection:
    """A **simulated** stand-in for the 1,014 coconut palms x 30 SSRs of Odong et al. (2011).

    The passport has `region`, `country`, `type` (tall or dwarf) and `population`, the true gene
    pool: Indo-Atlantic, Pacific (which includes the dwarfs) or Panama. Every seed samples new
    palms from the same populations. It is for teaching and says nothing about real coconuts.

    >>> int((coconut().passport["type"] == "dwarf").sum())
    43
    """
    rng = np.random.default_rng(check_seed(seed))
    stands = pd.DataFrame(_STANDS)
    palms = stands.loc[stands.index.repeat(stands["size"])]
    n, stand = len(palms), palms.index.to_numpy()
    foreign = (rng.random(n) < palms["admixed"].to_numpy()) * rng.uniform(0.1, 0.45, n)
    q = np.zeros((n, len(stands) + 2))
    q[np.arange(n), stand] = 1 - foreign
    q[np.arange(n), np.where(palms["pool"] == "Indo-Atlantic", -2, -1)] = foreign
    passport = palms[["region", "country"]].assign(
        type=np.where(palms["pool"] == "Dwarf", "dwarf", "tall"),
        population=palms["pool"].replace("Dwarf", "Pacific"),
    )
    calls = draw_calls(rng, q, _frequencies(), passport["type"].map(_INBREEDING))
    ids = [f"SIM{number:04}" for number in range(1, n + 1)]
    collection = ssr_collection(rng, calls, "Coconut (simulated)", missing=_MISSING, ids=ids)
    return collection.with_passport(passport.set_axis(ids))


def pooled_frequencies() -> Frequencies:
    """The allele frequencies of the stand-in as a whole: loci x alleles."""
    sizes = [stand.size for stand in _STANDS]
    return np.asarray(np.average(_frequencies()[: len(sizes)], axis=0, weights=sizes))


def _frequencies() -> Frequencies:
    """Those of each stand, then of the Pacific and the Indo-Atlantic pool."""
    rng = np.random.default_rng(_FOUNDING_SEED)
    species = ssr_frequencies(rng, N_LOCI)
    oceans = {ocean: drift(rng, species, fst) for ocean, fst in _OCEAN_FST.items()}
    pools = oceans | {
        pool: drift(rng, oceans["Pacific"], fst) for pool, fst in _BOTTLENECK_FST.items()
    }
    stands = [drift(rng, pools[stand.pool], _COUNTRY_FST) for stand in _STANDS]
    return np.stack([*stands, *oceans.values()])
