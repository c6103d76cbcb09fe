"""The `efs` command.

Each subcommand is a module with `add_arguments(parser)` and `main(args)`. They import the heavy
libraries inside `main`, so that `--help` answers at once.
"""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence

from efs import __version__
from efs.cli import app, bridge, inputs, inspect, pathways, predict, rank, run, validate
from efs.cli.sections import Parser
from efs.cli.terminal import has_flag
from efs.errors import OUT_OF_MEMORY, InputError

COMMANDS = {
    "app": app,
    "inspect": inspect,
    "rank": rank,
    "pathways": pathways,
    "run": run,
    "predict": predict,
    "validate": validate,
    "bridge": bridge,
}
BAD_INPUT = 2
INTERRUPTED = 130


def _in_words(error: Exception, args: argparse.Namespace) -> str:
    """Word an error without naming a flag that this command lacks."""
    if type(error) is InputError and not has_flag(args, error.option):
        return error.message
    return OUT_OF_MEMORY if isinstance(error, MemoryError) else str(error)


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):  # redirected, Windows would write cp1252
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    parser = argparse.ArgumentParser(
        prog="efs",
        description="Find a short panel of features.",
        epilog="Start with `efs app`, or `efs run DATA --out study.zip`. "
        "`efs COMMAND --help` lists a command's flags.",
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, parser_class=Parser)
    for name, command in COMMANDS.items():
        command.add_arguments(
            commands.add_parser(
                name, help=command.__doc__, description=command.__doc__, allow_abbrev=False
            )
        )
    args, unknown = parser.parse_known_args(argv)
    # argparse settles an optional DATA as absent once a flag follows the argument before it.
    if getattr(args, "data", "") is None and unknown and not unknown[0].startswith("-"):
        args.data = unknown.pop(0)
    args.passed_on = unknown
    if args.passed_on and args.command != "app":
        parser.error(f"unrecognized arguments: {' '.join(args.passed_on)}")
    gc.set_threshold(50_000)  # by default, a third of the time for imports goes on collections
    atexit.register(gc.freeze)  # or the last collections would take a tenth of a short command
    try:
        if args.command != "app" and args.data is None:
            inputs.find_files(args)
        COMMANDS[args.command].main(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants; Python would complain again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError, MemoryError) as error:
        print(f"efs: {_in_words(error, args)}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("efs: stopped.", file=sys.stderr)
        return INTERRUPTED
    return 0
