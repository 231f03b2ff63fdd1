"""The real data sets, each with a tidy passport."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd

from popviz.collection import MISSING, Collection, Genotypes
from popviz.collection.matching import match_ids
from popviz.datasets.files import fetch
from popviz.readers.passport.countries import countries
from popviz.readers.reader import read

_LANDRACE_COLUMNS = {
    "Raza": "race",
    "Sanchezetal_grupo": "race_group",
    "Estado": "state",
    "Rbiogeo": "region",
    "Latitud": "latitude",
    "Longitud": "longitude",
    "Altitud": "altitude",
    "Categ.Altitud": "altitude_class",
}
# The published table went through a wrong encoding, which left these in place of accents.
_DAMAGED_ACCENTS = {"Ì±": "ñ", "Ì©": "é", "ÌÁ": "á", "dÌ_a": "día", "Ì_": "ó"}


def widiv() -> Collection:
    """The Wisconsin Diversity panel: 942 inbred maize lines x 2,000 common SNPs.

    The passport has `group` (heterotic or market group), `country` and `region`; about one line
    in eight has none of them.

    Genotypes: Mazaheri et al. (2019), as sampled in PyBrOpS (MIT licence). Groups and countries
    were labelled by the authors of the repository mgrzy/Maize_Genetic_Variants_v5.
    """
    groups = pd.read_csv(fetch("widiv/TableS1.csv"), dtype="str", index_col="ID")["Group"]
    origins = pd.read_csv(fetch("widiv/all1515.csv"), dtype="str", index_col="VCFname")
    places = countries(origins["CountryOfOrigin"])
    passport = pd.DataFrame(
        {"group": groups, "country": places["name"], "region": places["region"]}
    )
    collection = read(fetch("widiv/widiv_2000SNPs.vcf.gz"))
    # The labels name some lines of DeKalb and Northrup King without the company's initials.
    absent = collection.ids.difference(passport.index)
    full = {one[2:]: one for one in absent if one.startswith(("DK", "NK"))}
    return _finish(collection, "WiDiv maize", passport.rename(index=full))


def cattle() -> Collection:
    """704 cattle of 15 African and French breeds x 30 SSRs.

    The passport has `breed`, `country` (Africa or France) and `species`.

    Data of K. Moazami-Goudarzi and D. Laloë (INRA), distributed as `microbov` in the R package
    adegenet (GPL >= 2).
    """
    import rdata

    with warnings.catch_warnings(action="ignore", category=UserWarning):  # adegenet's own class
        genind = vars(rdata.read_rda(fetch("cattle/microbov.rda"))["microbov"])
    alleles = genind["all.names"]
    n_alleles = np.array([len(names) for names in alleles.values()])
    calls = []
    for copies in np.split(genind["tab"].to_numpy(), np.cumsum(n_alleles)[:-1], axis=1):
        so_far = copies.cumsum(axis=1)
        pairs = np.column_stack([(so_far < 1).sum(axis=1), (so_far < 2).sum(axis=1)])
        calls.append(np.where(so_far[:, -1:] == 2, pairs, MISSING))
    collection = Collection.build(
        Genotypes.from_calls(np.array(calls), n_alleles),
        "ssr",
        ids=genind["tab"]["dim_0"].to_numpy(),
        loci=[str(locus) for locus in alleles],
        alleles=np.concatenate(list(alleles.values())),
    )
    labels = pd.DataFrame(genind["other"], collection.ids).astype("str")
    passport = pd.DataFrame(
        {
            "breed": labels["breed"],
            "country": labels["coun"].map({"AF": "Africa", "FR": "France"}),
            "species": labels["spe"].map({"BI": "Bos indicus", "BT": "Bos taurus"}),
        }
    )
    return _finish(collection, "Cattle", passport)


def maize282() -> Collection:
    """The maize association panel: 281 inbred lines x 3,093 SNPs.

    The passport has `subpopulation` (ss: stiff stalk, nss: non-stiff stalk, ts: tropical and
    subtropical, popcorn, sweet, mixed); the published STRUCTURE memberships `q1`, `q2` and `q3`;
    and the traits `ear_height`, `days_to_pollen` and `ear_diameter`.

    Tutorial data of TASSEL, from the repository maize-genetics/rTASSEL (Apache-2.0).
    """
    groups = pd.read_csv(fetch("maize282/mdp_metadata.csv"), dtype="str").drop_duplicates()
    columns = [
        groups.replace("CI.7", "CI7").set_index("Taxa")["Subpopulation"].rename("subpopulation")
    ]
    for file, skipped, names in (
        ("mdp_population_structure.txt", 2, ["q1", "q2", "q3"]),
        ("mdp_traits.txt", 1, ["ear_height", "days_to_pollen", "ear_diameter"]),
    ):
        table = pd.read_csv(
            fetch(f"maize282/{file}"),
            sep=r"\s+",
            skiprows=skipped,
            names=["id", *names],
            dtype={"id": "str"},
            na_values=["-999"],
        )
        columns += [table.set_index("id")[name] for name in names]
    collection = read(fetch("maize282/mdp_genotype.hmp.txt"))
    return _finish(collection, "Maize 282 panel", pd.concat(columns, axis=1))


def landraces() -> Collection:
    """161 Mexican maize landraces and 4 teosintes x 36,931 SNPs.

    The passport has `race`, `race_group`, `state`, `region` (biogeographic), `latitude`,
    `longitude`, `altitude` (m) and `altitude_class`.

    Data of Arteaga et al., from the repository AliciaMstt/BioinfinvRepro (GPL-3.0).
    """
    for suffix in ("bim", "fam"):
        fetch(f"landraces/maicesArtegaetal2015.{suffix}")
    collection = read(fetch("landraces/maicesArtegaetal2015.bed"))
    table = pd.read_csv(
        fetch("landraces/maizteocintle_SNP50k_meta_extended.txt"),
        sep="\t",
        encoding="latin-1",
        dtype={"NSiembra": "str"},
    )
    ids = {one.partition("_")[2]: one for one in collection.ids}
    passport = table.set_index(table["NSiembra"].map(ids))[list(_LANDRACE_COLUMNS)]
    passport = passport.rename(columns=_LANDRACE_COLUMNS).replace(_DAMAGED_ACCENTS, regex=True)
    return _finish(collection, "Mexican maize landraces", passport)


def rice() -> Collection:
    """1,000 rice accessions x 15 SSRs, with so many missing calls that some pairs share no locus.

    The passport has `name`. Test data of Core Hunter 3 (Apache-2.0).
    """
    collection = read(fetch("rice/diploid_genotypic_data.csv"))
    return _finish(collection, "Rice", collection.passport.rename(columns=str.lower))


def _finish(collection: Collection, name: str, passport: pd.DataFrame) -> Collection:
    pairs = match_ids(list(collection.ids), passport.index)
    report = replace(
        collection.report,
        unmatched=tuple(one for one in collection.ids if one not in pairs),
        loosely_matched=tuple(pair for pair in pairs.items() if pair[0] != pair[1]),
    )
    table = passport.loc[list(pairs.values())].set_axis(list(pairs))
    return replace(collection.with_passport(table), name=name, report=report)
