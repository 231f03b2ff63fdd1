"""The command line's arguments."""

import argparse
from pathlib import Path

import popviz
from popviz.stats.distance import METRICS
from popviz.stats.methods import METHODS


def build_parser() -> argparse.ArgumentParser:
    """The parser of all commands."""
    parser = argparse.ArgumentParser(
        prog="popviz", description="Find and explore the genetic structure of a collection."
    )
    parser.add_argument("--version", action="version", version=popviz.__version__)
    commands = parser.add_subparsers(dest="command", required=True)

    lab = commands.add_parser(
        "lab",
        help="open the notebooks in JupyterLab",
        epilog="Other options, such as --port=8890 or --no-browser, go to JupyterLab.",
    )
    lab.add_argument(
        "--folder",
        type=Path,
        default=Path("popviz-notebooks"),
        help="where your copies are kept; none is ever overwritten (default: %(default)s)",
    )

    report = commands.add_parser("report", help="write the explorer as one HTML file")
    _add_input(report)
    report.add_argument(
        "-o", "--output", type=Path, default=Path("report.html"), help="default: %(default)s"
    )
    report.add_argument("--groups", type=Path, help="also write the groups, as .csv or .xlsx")
    report.add_argument(
        "--paper", type=Path, metavar="FOLDER", help="also write a paper's tables and figures"
    )
    report.add_argument("--save", type=Path, metavar="FILE", help="also save the analysis")
    report.add_argument("-k", "--k", type=int, help="the K to open at; default: the verdict's")
    report.add_argument("--color-by", metavar="COLUMN", help="the passport column to show first")
    report.add_argument("--max-k", type=int, default=15, metavar="K", help="default: %(default)s")
    report.add_argument("--metric", choices=list(METRICS), default="shared_alleles")
    report.add_argument(
        "--method",
        action="append",
        choices=list(METHODS),
        help="may be repeated, and the page opens at the first; default: all, at the verdict's",
    )
    report.add_argument("--seed", type=int, default=0)

    assign = commands.add_parser("assign", help="place new accessions in an analysis's groups")
    assign.add_argument("analysis", type=Path, help="a saved analysis, as from report --save")
    _add_input(assign)
    assign.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("placed.csv"),
        help=".csv or .xlsx; default: %(default)s",
    )
    assign.add_argument("-k", "--k", type=int, help="default: the verdict's")
    assign.add_argument("--method", help="default: the verdict's")

    serve = commands.add_parser("serve", help="run the explorer, with upload, in a browser")
    _add_input(serve, nargs="?")
    serve.add_argument("--address", default="127.0.0.1", help="default: this computer only")
    serve.add_argument("--port", type=int, default=5006, help="default: %(default)s")
    serve.add_argument(
        "--origin", action="append", default=[], metavar="HOST:PORT", help="a proxy's address"
    )
    serve.add_argument("--token", help='default: POPVIZ_TOKEN, or a random one; "" asks for none')
    serve.add_argument("--no-browser", action="store_true", help="do not open a browser")

    commands.add_parser("prepare", help="download the data sets and compile, before a workshop")
    return parser


def _add_input(command: argparse.ArgumentParser, nargs: str | None = None) -> None:
    command.add_argument("markers", nargs=nargs, type=Path, help="a marker file")
    command.add_argument("--passport", type=Path, metavar="FILE", help="a passport table")
    command.add_argument(
        "--read",
        action="append",
        default=[],
        metavar="KEYWORD=VALUE",
        help="override what the reader infers, as in --read format=genepop; may be repeated",
    )
