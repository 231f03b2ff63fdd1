"""Write genotypes for PLINK."""

import re
from pathlib import Path

import numpy as np

from popviz.collection import Collection, packing
from popviz.collection.genotypes import NO_ALLELE
from popviz.errors import name_some
from popviz.readers.formats.plink import MAGIC
from popviz.readers.table import as_text
from popviz.writers.coding import plain_names, populations, refuse
from popviz.writers.gwas_ids import check_names


def write(collection: Collection, bed: Path, bim: Path, fam: Path) -> None:
    """The population is the family id; unmapped loci get chromosome 0 and position 0."""
    genotypes = collection.genotypes
    other = "Write format='structure' or 'genalex'."
    if collection.kind == "dominant":
        refuse("PLINK", "dominant markers", other)
    if len(many := collection.loci[genotypes.n_alleles > 2]):
        refuse("PLINK", f"loci with more than two alleles ({name_some(many, 4)})", other)
    if (
        genotypes.packed_ploidy != 2
        or not np.isin((genotypes.general >= 0).sum(axis=2), (0, 2)).all()
    ):
        refuse("PLINK", "calls that are not diploid", other)
    ids = plain_names(collection.ids, "PLINK", "ids")
    check_names(ids, "plink", "ids")
    names = plain_names(collection.loci, "PLINK", "locus names")
    families = family_ids(collection)
    with fam.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(
            f"{family}\t{one}\t0\t0\t0\t-9\n" for family, one in zip(families, ids, strict=True)
        )

    alleles, starts = collection.alleles.to_numpy(object), genotypes.offsets[:-1]
    pairs = np.column_stack([alleles[starts], alleles[starts + genotypes.n_alleles - 1]])
    pairs[(pairs == ["0", "1"]).all(axis=1)] = "A", "B"  # To PLINK, the allele 0 is no allele.
    pairs[genotypes.n_alleles == 1, 1] = pairs[pairs == NO_ALLELE] = "0"
    pairs = pairs[:, ::-1] if collection.report.reference_first else pairs
    table = collection.locus_table.reindex(columns=["chromosome", "position"])
    chromosomes = ["_".join(as_text(name).split()) or "0" for name in table["chromosome"]]
    places = [as_text(place) or "0" for place in table["position"]]
    with bim.open("w", encoding="utf-8", newline="\n") as file:
        for chromosome, name, place, pair in zip(chromosomes, names, places, pairs, strict=True):
            file.write(f"{chromosome}\t{name}\t0\t{place}\t{pair[0]}\t{pair[1]}\n")

    with bed.open("wb") as binary:
        binary.write(MAGIC)
        for block in genotypes.blocks():
            packed = block.packed
            if len(block.general):
                packed = packing.pack(block.calls().sum(axis=2).clip(-1).astype(np.int8))
            body = packed[:, : -(-len(ids) // 4)].copy()
            if collection.report.reference_first:
                # 00 and 11 change places; 01 (missing) and 10 (heterozygous) stay.
                body ^= (~(body ^ body >> 1) & 0b01010101) * 3
            body[:, -1] &= 255 >> 2 * (-len(ids) % 4)
            binary.write(body.tobytes())


def family_ids(collection: Collection) -> list[str]:
    """The family id that each sample is written with: its population, or 0."""
    # PLINK skips a line that starts with #.
    groups = (re.sub('"|^#', "_", group.strip()) for group in populations(collection)[1])
    return ["_".join(group.split()) or "0" for group in groups]
