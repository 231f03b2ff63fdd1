"""Reading simulated marker files, beside the Python readers of each format.

`POPVIZ_BENCH_LOCI` sets the number of SNPs of the large files; the full size takes 6 GB of disk
while it runs.
"""

import importlib.util
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import popviz as pv
from benchmarks.harness import WORK, Cost, Result, best_of, in_fresh_python
from popviz.io import write

SAMPLES = 942
LOCI = int(os.environ.get("POPVIZ_BENCH_LOCI") or 899_784)

# Each peer only parses the calls, a block at a time; none of them stores or packs the whole file.
VCF_PEERS = {
    "cyvcf2": "for record in cyvcf2.VCF(path, gts012=True): record.gt_types",
    "allel": "for chunk in allel.iter_vcf_chunks(path, chunk_length=8192)[3]: pass",
}
HAPMAP_PEERS = {
    "pyarrow.csv": (
        "options = pyarrow.csv.ReadOptions(block_size=2**24), "
        "pyarrow.csv.ParseOptions(delimiter='\\t')\n"
        "for batch in pyarrow.csv.open_csv(path, *options): pass"
    ),
    "polars": (
        "for batch in polars.scan_csv(path, separator='\\t', infer_schema=False)"
        ".collect_batches(chunk_size=8192): pass"
    ),
    "pandas": "for chunk in pandas.read_csv(path, sep='\\t', dtype=str, chunksize=8192): pass",
}
_VCF = (
    "##fileformat=VCFv4.2\n##contig=<ID=1>\n"
    '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">\n'
    "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT",
    "1\t{0}\tS1_{0}\tA\tG\t.\tPASS\t.\tGT",
    (b"\t0/0", b"\t0/1", b"\t1/1", b"\t./."),
)
_HAPMAP = (
    "rs#\talleles\tchrom\tpos\tstrand\tassembly#\tcenter\tprotLSID\tassayLSID\tpanelLSID\tQCcode",
    "S1_{0}\tA/G\t1\t{0}\t+" + "\tNA" * 6,
    (b"\tAA", b"\tAG", b"\tGG", b"\tNN"),
)


def simulate_text(path: Path, header: str, fixed: str, calls: tuple[bytes, ...]) -> None:
    """Write `SAMPLES` x `LOCI` calls, 3% of them missing."""
    rng = np.random.default_rng(0)
    dosages = rng.binomial(2, rng.uniform(0.05, 0.95, (4096, 1)), (4096, SAMPLES))
    dosages[rng.random(dosages.shape) < 0.03] = 3
    rows = [row.tobytes() + b"\n" for row in np.array(calls)[dosages]]
    with path.open("wb") as file:
        file.write(f"{header}{''.join(f'{chr(9)}line{n}' for n in range(SAMPLES))}\n".encode())
        for position, row in enumerate(rng.integers(0, len(rows), LOCI), 1):
            file.write(fixed.format(position).encode() + rows[row])


def fastest_peer(peers: dict[str, str], path: Path) -> tuple[str, Cost | None]:
    """The quickest of the peers that are installed."""
    costs = {
        module: in_fresh_python(f"import {module}; path = {str(path)!r}", code)
        for module, code in peers.items()
        if importlib.util.find_spec(module.partition(".")[0])
    }
    name = min(costs, key=lambda module: costs[module].seconds, default=next(iter(peers)))
    return name, costs.get(name)


def run() -> Iterator[Result]:
    WORK.mkdir(parents=True, exist_ok=True)
    dosages = np.random.default_rng(0).integers(0, 3, (1000, 80_000), np.int8)
    bed = write(pv.Collection.from_dosages(dosages), WORK / "reading.bed")
    yield Result("read bed, 1,000 x 80,000", best_of(lambda: pv.read(bed), 7))
    for name, layout, peers in (("VCF", _VCF, VCF_PEERS), ("HapMap", _HAPMAP, HAPMAP_PEERS)):
        path = WORK / f"reading.{name.lower()}"
        try:
            simulate_text(path, *layout)
            setup = "from popviz import read; import popviz.readers.scanner"
            # The first run also compiles the scanner, if it is not in the cache.
            runs = [in_fresh_python(setup, f"read({str(path)!r})") for _ in range(2)]
            peer, theirs = fastest_peer(peers, path)
        finally:
            path.unlink(missing_ok=True)
        yield Result(f"read {name}, {SAMPLES} x {LOCI:,}", runs[1], peer, theirs, ">= 2x, <= 1 GB")
