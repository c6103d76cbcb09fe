"""The INPUT arguments that the commands share."""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from efs.data.options import CHOICES, NO_GROUP, ReadOptions
from efs.errors import InputError, flag
from efs.typecheck import checked

if TYPE_CHECKING:
    from efs.data.dataset import Dataset

OPTION_FLAGS = {
    "label": "the column or row that holds the classes",
    "time": "in place of a label: the column of times to an event, or to the end of follow-up",
    "event": "the column that says whether the event was seen",
    "event_code": "what that column holds where it was, if that is not clear",
    "value": "in place of a label: the column of a continuous outcome",
    "group": "the column that names each sample's subject",
    "prepare": "how to prepare the values (default: proposed from the values)",
    "missing": "whether a gap is unknown (mean) or not detected (low; for qPCR, a high Ct)",
    "normalise": "whether to divide each sample by its median ratio to the others",
    "ct": "whether the values are qPCR cycles, where higher means less",
    "site": "the column of sites, batches or studies, if its heading does not say so",
    "samples_in": "whether each sample is a row or a column of DATA",
    "worksheet": "the worksheet, MATLAB variable, AnnData layer or kind of column with the values",
    "id_column": "the column that names the rows of DATA",
    "decimal": "the decimal mark, where 1,234 could be read both ways",
}


def add_arguments(parser: argparse.ArgumentParser, needs_data: bool = False) -> None:
    group = parser.add_argument_group("input")
    group.add_argument(
        "data",
        metavar="DATA",
        nargs=None if needs_data else "?",
        help="the file of measurements" + " (default: as in --settings)" * (not needs_data),
    )
    group.add_argument("--labels", metavar="SHEET", help="a sample sheet or CLS file")
    group.add_argument("--symbols", metavar="TABLE", help="feature ids with their symbols")
    for name, text in OPTION_FLAGS.items():
        choices = CHOICES.get(name)
        group.add_argument(
            flag(name), type=_name, choices=choices, metavar=None if choices else "NAME", help=text
        )
    group.add_argument(
        "--no-group",
        dest="group",
        action="store_const",
        const=NO_GROUP,
        help="no subject column: all samples are independent",
    )
    group.add_argument("--log-value", action="store_true", help="predict the value's log")
    group.add_argument(
        "--covariates",
        type=_name,
        metavar="A,B",
        help="clinical columns that the panel must add to",
    )
    group.add_argument("--settings", metavar="FILE.json", help="settings saved by the dashboard")


def _name(text: str) -> str:
    return "" if text == "''" else text  # cmd.exe passes the apostrophes on


def find_files(args: argparse.Namespace) -> None:
    """Without DATA, the files are those that the settings file names, beside it."""
    read = checked("read", read_settings(args).get("read", {}), dict)
    files = checked("files", read.get("files", {}), dict[Literal["data", "labels", "symbols"], str])
    if "data" not in files:
        raise InputError("Give DATA, the file of measurements, or --settings that name it.")
    for role, name in files.items():
        if getattr(args, role) is None:
            if not (path := Path(args.settings).parent / name).exists():
                raise InputError(
                    f"{args.settings} names {name}, which is not beside it. Put it there, or give "
                    "DATA and any other files on the command line."
                )
            setattr(args, role, path)


def read_settings(args: argparse.Namespace) -> dict[str, Any]:
    if args.settings is None:
        return {}
    try:
        settings = json.loads(Path(args.settings).read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{args.settings} is not a JSON settings file: {error}.") from error
    if not isinstance(settings, dict):
        raise InputError(f"{args.settings} must hold a JSON object, in curly brackets.")
    return settings


def read_input(args: argparse.Namespace) -> Dataset:
    from efs.data.load import read_dataset

    options = read_options(args)
    return read_dataset(
        args.data, args.labels, symbols=args.symbols, options=options, needs_outcome=True
    )


def read_options(args: argparse.Namespace) -> ReadOptions:
    saved = ReadOptions.from_json(read_settings(args).get("read", {}))
    flags = {name: value for name in OPTION_FLAGS if (value := getattr(args, name)) is not None}
    if args.covariates is not None:
        flags["covariates"] = [name.strip() for name in args.covariates.split(",") if name.strip()]
    other = {
        n: flags[n]
        for n in ("label", "time", "event", "value")
        if flags.get(n) != vars(saved)[n] and n in flags
    }
    saved = saved.revised(**other, classes=saved.classes)
    flags["log_value"] = args.log_value or saved.log_value
    return ReadOptions.from_json(saved.to_json() | flags)
