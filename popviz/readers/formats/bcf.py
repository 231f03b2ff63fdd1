"""BCF, the binary form of VCF, read through htslib."""

from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from popviz.collection import MISSING, PADDING, Genotypes, packing
from popviz.collection.genotypes import BLOCK_CELLS, NO_ALLELE
from popviz.readers.declaration import Format
from popviz.readers.formats.vcf import check_whole, name_loci, report
from popviz.readers.markers import Loci, Markers, check_ploidy
from popviz.readers.source import Source
from popviz.runtime.progress import progress

MAGIC = b"BCF\x02"


def read(source: Source) -> Markers:
    """Read the GT field of every record."""
    try:
        from cyvcf2 import VCF
    except ImportError as error:
        raise source.error(
            "reading BCF needs one more package: pip install cyvcf2. It has no Windows build; "
            "there, convert the file with: bcftools view -Oz -o markers.vcf.gz"
        ) from error
    check_whole(source)
    assert source.path is not None
    if source.archived:
        raise source.error("BCF is not read from an archive. Unpack it.")
    parts, n_bare = [], 0
    try:
        records = VCF(str(source.path.resolve()))
        ids = list(records.samples)
        size = max(1, BLOCK_CELLS // max(len(ids), 100))
        batches = iter(lambda: [_take(record, len(ids)) for record in islice(records, size)], [])
        for batch in progress(batches if ids else (), f"Reading {source.name}"):
            parts.append(_loci(source, batch))
            n_bare += sum(not calls.size for calls, *_ in batch)
            source.require_memory(len(parts) * size * packing.row_bytes(len(ids)))
        records.close()
        top = list(islice(VCF(str(source.path.resolve())), size if ids else 0))
        n_unread = sum(map(_count_unread, top))
    except Exception as error:  # cyvcf2 reports a damaged record as a bare Exception.
        if type(error) not in (Exception, OSError):
            raise
        raise source.error(f"this BCF is damaged ({error}). Write it again.") from error
    if not parts:
        raise source.error("this BCF has no samples or no records. Use one with genotypes.")
    report(source, loci := Loci.concatenate(parts), n_bare, (n_unread, len(top)))
    return Markers("snp", ids, loci)


def _count_unread(record: Any) -> int:
    """The reference calls with a depth of 0."""
    if not {"GT", "DP"} <= set(record.FORMAT):
        return 0
    calls = record.genotype.array()[:, :-1]
    is_reference = ((calls == 0) | (calls == PADDING)).all(axis=1)
    return int((is_reference & (record.format("DP")[:, 0] == 0)).sum())


def _take(record: Any, n_samples: int) -> tuple[Any, ...]:
    alleles = [record.REF, *(record.ALT or [NO_ALLELE])]
    # The last column of cyvcf2's array is the phase; it too marks gaps with -1 and -2.
    calls = record.genotype.array()[:, :-1] if "GT" in record.FORMAT else np.empty((n_samples, 0))
    return calls, alleles, record.ID or ".", record.CHROM, record.POS


def _loci(source: Source, batch: list[tuple[Any, ...]]) -> Loci:
    arrays, alleles, names, chromosomes, positions = zip(*batch, strict=True)
    check_ploidy(source, ploidy := max(1, *(array.shape[1] for array in arrays)))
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
