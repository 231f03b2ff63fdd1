"""Write genotypes for Genepop."""

import re
from pathlib import Path

import numpy as np

from popviz.collection import Collection
from popviz.readers.formats.genepop import NAMED
from popviz.writers.coding import allele_numbers, plain_names, populations, refuse


def write(collection: Collection, path: Path) -> None:
    """Three digits an allele, a population after another; the title lists their names."""
    if collection.kind == "dominant":
        refuse("Genepop", "dominant markers", "Write format='genalex' or 'structure'.")
    if collection.genotypes.ploidy > 2:
        refuse("Genepop", "polyploid calls", "Write format='structure' or 'genalex'.")
    ids = plain_names(collection.ids, "Genepop", "ids", r'[,\r\n]|^[\s"]|[\s"]$')
    names = plain_names(
        collection.loci, "Genepop", "locus names", r'(?i)[,\r\n]|^[\s"]|[\s"]$|^pop(\s|$)'
    )
    order, groups = populations(collection)
    numbers = allele_numbers(collection, largest=999)
    haploid = numbers.haploid_loci("Genepop")
    titles = [re.sub(r"[;\s]+", " ", group) for group in dict.fromkeys(groups[n] for n in order)]
    texts = np.array([f"{number:03}" for number in range(1000)], object)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        title = " ".join(collection.title.replace(NAMED, " ").split())
        print(f"Genotypes of {title}.{NAMED}{'; '.join(titles)}", *names, sep="\n", file=file)
        previous = None
        for place, alleles in numbers.by_sample(order):
            if groups[place] != previous:
                print("Pop", file=file)
            previous = groups[place]
            calls = texts[alleles[:, 0]] + np.where(haploid, "", texts[alleles[:, -1]])
            print(ids[place], ",", " ".join(calls), file=file)
