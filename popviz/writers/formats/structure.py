"""Write genotypes for STRUCTURE."""

from pathlib import Path

import numpy as np

from popviz.collection import Collection
from popviz.readers.cells import LARGEST_ALLELE
from popviz.writers.coding import allele_numbers, plain_names, populations


def write(collection: Collection, path: Path) -> None:
    """A row of locus names, then a row for each allele of a sample: id, population, alleles."""
    ids = plain_names(collection.ids, "STRUCTURE", "ids")
    names = plain_names(collection.loci, "STRUCTURE", "locus names")
    _, groups = populations(collection)
    kept = all(group.isdecimal() and group.isascii() for group in groups)
    codes = {group: group if kept else str(n) for n, group in enumerate(dict.fromkeys(groups), 1)}
    dominant = collection.kind == "dominant"
    numbers = allele_numbers(collection, LARGEST_ALLELE)
    numbers.require_one_ploidy("STRUCTURE")
    texts = np.array(["-9", *map(str, range(1 - dominant, numbers.largest + 1))], object)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        print(" ".join(names), file=file)
        if dominant:
            print(" ".join("0" * len(names)), file=file)
        for place, alleles in numbers.by_sample(np.arange(len(ids))):
            for row in alleles.T:
                print(ids[place], codes[groups[place]], " ".join(texts[row]), file=file)
