"""The `popviz` command."""

import sys
from collections.abc import Sequence

from popviz.cli import commands
from popviz.cli.lab import open_lab
from popviz.cli.options import build_parser
from popviz.errors import InputError


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. A problem with the input is a message on standard error, and status 2."""
    parser = build_parser()
    options, unknown = parser.parse_known_args(arguments)
    if unknown and options.command != "lab":
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    try:
        match options.command:
            case "lab":
                open_lab(options.folder, unknown)
            case "report":
                commands.report(options)
            case "assign":
                commands.assign(options)
            case "serve":
                commands.serve(options)
            case "prepare":
                commands.prepare()
    except (InputError, OSError) as error:
        print(f"popviz: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
