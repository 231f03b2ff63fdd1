"""Run a paper's simulation study at the published size and save its table."""

import argparse
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from popviz.errors import InputError
from popviz.runtime.atomic import atomic_path
from popviz.simulate import odong, videla


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m popviz.simulate", description=__doc__)
    parser.add_argument("paper", choices=["odong", "videla"])
    parser.add_argument("-o", "--output", type=Path, required=True, help="a .csv or .csv.gz file")
    parser.add_argument("--replicates", type=int, default=100, help="a scenario (default 100)")
    parser.add_argument("--folder", type=Path, help="keep replicates here, and resume from them")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    given = parser.parse_args(arguments)
    paper = odong if given.paper == "odong" else videla
    if not given.output.parent.is_dir() or given.output.is_dir():
        parser.error(f"cannot write {given.output}: name a file in a folder that exists")
    if given.scheduler:
        from distributed import Client
    try:
        with Client(given.scheduler) if given.scheduler else nullcontext() as client:
            table = paper.run(given.replicates, folder=given.folder, client=client)
        with atomic_path(given.output) as scratch:
            table.round(4).to_csv(scratch, index=False)
    except InputError as error:
        parser.error(str(error))
    print(paper.findings(table)[["found here", "reproduced"]].to_string())


if __name__ == "__main__":
    main()
