"""BCF, the binary form of VCF, read through htslib."""

from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from popviz.collection import MISSING, PADDING, Genotypes, packing
from popviz.collection.genotypes import BLOCK_CELLS
from popviz.readers.declaration import Format
from popviz.readers.formats.vcf import check_whole, name_loci
from popviz.readers.markers import NO_ALLELE, Loci, Markers, check_ploidy
from popviz.readers.source import Source
from popviz.runtime.progress import progress

MAGIC = b"BCF\x02"


def read(source: Source) -> Markers:
    """Read the GT field of every record."""
    try:
        from cyvcf2 import VCF
    except ImportError as error:
        raise source.error(
            "reading BCF needs the package cyvcf2, which has no Windows build. Convert the file "
            "with: bcftools view -Oz -o markers.vcf.gz"
        ) from error
    check_whole(source)
    assert source.path is not None
    parts = []
    try:
        records = VCF(str(source.path.resolve()), lazy=True)
        ids = list(records.samples)
        size = max(1, BLOCK_CELLS // max(len(ids), 100))
        batches = iter(lambda: [_take(record) for record in islice(records, size)], [])
        for batch in progress(batches if ids else (), f"Reading {source.name}"):
            parts.append(_loci(source, batch))
            source.require_memory(len(parts) * size * packing.row_bytes(len(ids)))
        records.close()
    except Exception as error:  # cyvcf2 reports a damaged record as a bare Exception.
        if type(error) not in (Exception, OSError):
            raise
        raise source.error(
            f"this BCF is damaged, or has no GT field ({error}). Write it again."
        ) from error
    if not parts:
        raise source.error("this BCF has no samples or no records. Use one with genotypes.")
    source.decide("missing codes", ". for any allele of a call")
    source.decide("records", "all kept, whatever their FILTER")
    return Markers("snp", ids, Loci.concatenate(parts))


def _take(record: Any) -> tuple[Any, ...]:
    alleles = [record.REF, *(record.ALT or [NO_ALLELE])]
    # The last column of cyvcf2's array is the phase; it too marks gaps with -1 and -2.
    return record.genotype.array()[:, :-1], alleles, record.ID or ".", record.CHROM, record.POS


def _loci(source: Source, batch: list[tuple[Any, ...]]) -> Loci:
    arrays, alleles, names, chromosomes, positions = zip(*batch, strict=True)
    check_ploidy(source, ploidy := max(array.shape[1] for array in arrays))
    calls = np.full((len(arrays), len(arrays[0]), ploidy), PADDING, np.int16)
    for into, array in zip(calls, arrays, strict=True):
        into[:, : array.shape[1]] = array
    calls[calls < PADDING] = MISSING
    n_alleles = np.array([len(some) for some in alleles])
    for row in np.flatnonzero(calls.max(axis=(1, 2)) >= n_alleles)[:1]:
        raise source.error(
            f"a call at {chromosomes[row]}:{positions[row]} names an allele that ALT does not "
            "list. Correct the record."
        )
    text = pa.large_string()
    where, places = pa.array(chromosomes, text), pa.array(positions, pa.int64())
    flat = pa.array([allele for some in alleles for allele in some], text)
    named = name_loci(pa.array(names, text), where, places)
    return Loci(Genotypes.from_calls(calls, n_alleles), flat, named, where, places)


FORMAT = Format(
    "bcf",
    "BCF",
    read,
    "Danecek et al. 2021",
    ("n_loci",),
    fits=lambda source: source.start.startswith(MAGIC),
)
