"""Write genotypes for GenAlEx."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from popviz.collection import Collection
from popviz.readers.cells import LARGEST_ALLELE
from popviz.writers.coding import allele_numbers, populations
from popviz.writers.sheets import write_sheets


def write(collection: Collection, path: Path) -> None:
    """Write a workbook or CSV, by the suffix, with one population after another."""
    order, groups = populations(collection)
    groups = [group or "unknown" for group in groups]
    sizes = Counter(groups[place] for place in order)
    numbers = allele_numbers(collection, LARGEST_ALLELE)
    numbers.require_one_ploidy("GenAlEx")
    blanks = [None] * (collection.genotypes.ploidy - 1)

    def rows() -> Iterator[list[object]]:
        yield [len(collection.loci), len(collection), len(sizes), *sizes.values()]
        yield [collection.title, None, None, *sizes]
        yield ["Sample", "Pop", *(cell for name in collection.loci for cell in (name, *blanks))]
        for place, alleles in numbers.by_sample(order):
            # Bands are 0 and 1, with -1 for no call.
            values = alleles.ravel() - (collection.kind == "dominant")
            yield [collection.ids[place], groups[place], *values.tolist()]

    write_sheets({"Genotypes": rows()}, path)
