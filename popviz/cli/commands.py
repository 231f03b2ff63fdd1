"""What `popviz report`, `assign`, `serve` and `prepare` do."""

import ast
import inspect
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import popviz as pv
from popviz.errors import InputError, check_choice, check_seed

if TYPE_CHECKING:
    from popviz.collection import Collection


def report(options: Namespace) -> None:
    """Analyse a marker file, print the verdict and write the page."""
    from popviz.writers.groups import write_groups

    inputs = [path for path in (options.markers, options.passport) if path]
    _check_output(options.output, (".html", ".htm"), inputs)
    if options.groups:
        _check_output(options.groups, (".csv", ".xlsx"), inputs)
    if options.save:
        _check_output(options.save, (".popviz",), inputs)
    if options.paper and options.paper.is_file():
        raise InputError(f"--paper takes a folder, but {options.paper} is a file.")
    if options.k is not None and not 1 <= options.k <= options.max_k:
        raise InputError(f"--k must lie between 1 and --max-k ({options.max_k}), not {options.k}.")
    if options.max_k < 2:
        raise InputError(f"--max-k must be at least 2, not {options.max_k}.")
    check_seed(options.seed)
    collection = _read(options)
    if options.color_by:
        check_choice("--color-by", options.color_by, collection.passport.columns)
    ks = range(2, options.max_k + 1)
    analysis = pv.analyze(
        collection, ks, methods=options.method, metric=options.metric, seed=options.seed
    )
    method = options.method[0] if options.method else None
    pv.explore(analysis, color_by=options.color_by, method=method, k=options.k).save(options.output)
    print(f"{analysis!r}\n\nWrote {options.output}")
    if options.groups:
        write_groups(analysis, options.groups, method=method, k=options.k)
        print(f"Wrote {options.groups}")
    if options.save:
        analysis.save(options.save)
        print(f"Wrote {options.save}")
    if options.paper:
        print(f"Wrote {pv.io.write_paper(analysis, options.paper)}")


def assign(options: Namespace) -> None:
    """Place the accessions of a marker file in the groups of a saved analysis."""
    from popviz.writers.sheets import table_rows, write_sheets

    inputs = [path for path in (options.analysis, options.markers, options.passport) if path]
    _check_output(options.output, (".csv", ".xlsx"), inputs)
    analysis = pv.load(options.analysis)
    new = _read(options)
    table = analysis.assign(new, method=options.method, k=options.k)
    passport = new.passport.rename(columns={name: f"passport_{name}" for name in table.columns})
    write_sheets({"placed": table_rows(table.join(passport))}, options.output)
    print(f"{table.attrs['report']!r}\n")
    print(f"{table['fits'].sum():,} of {len(table):,} fit a group. Wrote {options.output}")


def serve(options: Namespace) -> None:
    """Run the upload page, starting from a marker file if one is named."""
    from popviz.app.server import serve

    if not options.markers and (options.passport or options.read):
        raise InputError("--passport and --read go with a marker file. Name one too.")
    collection = _read(options) if options.markers else None
    serve(
        collection,
        address=options.address,
        port=options.port,
        show=not options.no_browser,
        origins=options.origin,
        token=options.token,
    )


def prepare() -> None:
    """Compile the kernels by using them on small simulated data, then fetch the data sets."""
    print("Compiling...", flush=True)
    for collection in (
        pv.simulate.island(n_samples=60, generations=2),
        pv.simulate.snp_panel(n_samples=60, n_loci=300, missing=0.05).prune_ld(0.9),
    ):
        analysis = pv.analyze(collection, k=range(2, 4))
        pv.admixture(collection, k=2, model="structure", iterations=20, burn_in=10)
        pv.amova(analysis.distances, collection.passport["population"], permutations=1)
        pv.core_set(analysis)
    pv.figures.k_curves(analysis)  # Matplotlib lists the fonts on first use
    print("Fetching the data sets...", flush=True)
    for name in pv.datasets.__all__:
        print(f"  {getattr(pv.datasets, name)().title}")


def _read(options: Namespace) -> "Collection":
    parameters = inspect.signature(pv.read).parameters.values()
    known = [one.name for one in parameters if one.kind == one.KEYWORD_ONLY]
    keywords: dict[str, Any] = {}
    for pair in options.read:
        keyword, _, text = pair.partition("=")
        check_choice("--read", keyword, known)
        try:
            keywords[keyword] = ast.literal_eval(text)
        except (ValueError, SyntaxError):
            keywords[keyword] = text
    collection = pv.read(options.markers, options.passport, **keywords)
    print(f"{collection.report!r}\n", flush=True)
    return collection


def _check_output(path: Path, endings: tuple[str, ...], inputs: list[Path]) -> None:
    """Refuse before the slow part, and never write over an input."""
    if path.suffix.lower() not in endings:
        raise InputError(f"The name {path} must end in {' or '.join(endings)}.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}. Create it.")
    if path.exists() and any(one.exists() and path.samefile(one) for one in inputs):
        raise InputError(f"{path} is one of the input files. Choose another name for the output.")
