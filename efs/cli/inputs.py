"""The INPUT arguments that the commands share."""

from __future__ import annotations

import argparse
import errno
import json
import re
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta

from efs.data.options import CHOICES, NO_GROUP, NO_SITE, ReadOptions
from efs.errors import InputError, flag
from efs.typecheck import checked

if TYPE_CHECKING:
    from efs.data.dataset import Dataset

OPTION_FLAGS = {
    "label": "the column or row that holds the classes",
    "time": "in place of a label: the column of times to an event, or to the end of follow-up",
    "event": "the column that says whether the event was seen",
    "event_code": "the code in that column which means that the event was seen",
    "competing": "the codes for competing events, such as deaths of other causes; "
    "--competing= if there is none",
    "follow_up": "the column of times for patients without the event, if --time lacks them",
    "start": "the column of dates, ages or days on study from which the times are counted",
    "time_unit": "the unit of the times, if the file does not say",
    "dates": "how a date such as 01/02/2024 is written",
    "value": "in place of a label: the column of a continuous outcome, or of ordered grades",
    "group": "the column that names each sample's subject",
    "prepare": "how to prepare the values (default: proposed from the values)",
    "missing": "whether a missing value is unknown (mean) or not detected (low)",
    "normalise": "what each sample is divided by: its median ratio, total or reference genes",
    "visit": "the column of visits, if each subject was sampled several times",
    "baseline": "the visit from which each sample's change is taken",
    "ct": "whether the values are qPCR cycles, where higher means less",
    "species": "whose genes the features are (default: judged from their names)",
    "site": "the column of sites, batches or studies, if its heading does not say so",
    "samples_in": "whether each sample is a row or a column of DATA",
    "worksheet": "the worksheet, MATLAB variable, AnnData layer or kind of column with the values",
    "id_column": "the column that names the rows of DATA",
    "decimal": "the decimal mark, where 1,234 could be read both ways",
}
_Role = Annotated[str, Meta(pattern="^(data|labels|symbols|table:.+)$")]
_FILES = ("data", "labels", "symbols", "settings", "candidates", "panel")
LIST_FLAGS = {
    "drop": "samples to leave out, by name",
    "covariates": "clinical columns that the panel must add to",
    "reference": "the reference genes by which each sample is normalised",
    "ignore": "columns that only describe the samples",
    "restore": "features, classes or samples to keep although they were set aside",
}


def add_arguments(parser: argparse.ArgumentParser, needs_data: bool = False) -> None:
    text = "the file of measurements" + ("" if needs_data else " (default: as in --settings)")
    parser.add_argument("data", metavar="DATA", nargs="?", help=text)
    parser.set_defaults(needs_data=needs_data)
    parser.add_argument(
        "--table",
        action="append",
        default=[],
        type=_table,
        metavar="NAME=FILE",
        help="a further table on the same samples; give it once for each",
    )
    parser.add_argument(
        "--labels", metavar="SHEET", help="a sample sheet or CLS file, if DATA lacks the outcome"
    )
    parser.add_argument("--symbols", metavar="TABLE", help="feature ids with their symbols")
    for name, text in OPTION_FLAGS.items():
        choices = CHOICES.get(name)
        parser.add_argument(
            flag(name), type=_name, choices=choices, metavar=None if choices else "NAME", help=text
        )
    parser.add_argument(
        "--no-group",
        dest="group",
        action="store_const",
        const=NO_GROUP,
        help="no subject column: all samples are independent",
    )
    parser.add_argument(
        "--no-site",
        dest="site",
        action="store_const",
        const=NO_SITE,
        help="no column holds sites or batches",
    )
    parser.add_argument("--log-value", action="store_true", help="predict the value's log")
    for name, text in LIST_FLAGS.items():
        parser.add_argument(flag(name), type=_name, metavar="A,B", help=text)
    parser.add_argument(
        "--only",
        action="append",
        metavar="CONDITION",
        help='keep only the samples where visit=baseline, stage=I,II or "age>=60"; all must hold',
    )
    parser.add_argument(
        "--recode",
        action="append",
        default=[],
        metavar="COLUMN:OLD=NEW,…",
        help="what a column's codes stand for; nothing after = is unknown",
    )
    parser.set_defaults(match=[])
    if needs_data:
        text = "which of another species' genes stands for a marker, where that is asked"
        parser.add_argument("--match", action="append", metavar="MARKER=GENE", help=text)
    parser.add_argument("--settings", metavar="FILE.json", help="settings saved by the dashboard")


def _table(text: str) -> tuple[str, str]:
    name, _, file = text.partition("=")
    if not name or not file:
        raise argparse.ArgumentTypeError(f"it takes NAME=FILE, such as protein={text}")
    return name, file


def tables_of(args: argparse.Namespace) -> dict[str, str]:
    if len(tables := dict(args.table)) < len(args.table):
        raise InputError("Give each --table a name of its own.")
    return tables


def _name(text: str) -> str:
    return "" if text == "''" else text  # cmd.exe passes the apostrophes on


def find_files(args: argparse.Namespace) -> None:
    """Without DATA, the files are those that the settings file names, beside it."""
    if args.needs_data:
        if not args.table:
            raise InputError("Give DATA, the file of new samples.")
        return
    read = checked("read", read_settings(args).get("read", {}), dict)
    files = checked("files", read.get("files", {}), dict[_Role, str])
    if not args.table and not any(role == "data" or role.startswith("table:") for role in files):
        raise InputError("Give DATA, the file of measurements, or --settings that name it.")
    given = tables_of(args)
    for role, name in files.items():
        table = role.partition(":")[2]
        if (given.get(table) if table else getattr(args, role)) is None:
            if not (path := Path(args.settings).parent / name).exists():
                raise InputError(
                    f"{args.settings} names {name}, which is not beside it. Put it there, or give "
                    "DATA and any other files on the command line."
                )
            if table:
                args.table = [*args.table, (table, path)]
            else:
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


def file_in_settings(args: argparse.Namespace, key: str) -> Path | None:
    """Beside the settings file, if that names one under this key."""
    name = read_settings(args).get(key)
    return Path(args.settings).parent / name if isinstance(name, str) else None


def read_input(args: argparse.Namespace) -> Dataset:
    from efs.data.load import read_dataset

    options = read_options(args)
    return read_dataset(
        args.data,
        args.labels,
        tables=tables_of(args),
        symbols=args.symbols,
        options=options,
        needs_outcome=True,
    )


def read_options(args: argparse.Namespace) -> ReadOptions:
    saved = ReadOptions.from_json(read_settings(args).get("read", {}))
    flags = {name: value for name in OPTION_FLAGS if (value := getattr(args, name)) is not None}
    for name in LIST_FLAGS:
        if (text := getattr(args, name)) is not None:
            flags[name] = [part.strip() for part in text.split(",") if part.strip()]
    if args.only is not None:  # an empty one clears those of the settings file
        flags["only"] = list(filter(None, map(_name, args.only)))
    other_outcome = {
        name: flags[name]
        for name in ("label", "time", "event", "value")
        if name in flags and flags[name] != getattr(saved, name)
    }
    saved = saved.revised(**other_outcome, classes=saved.classes)
    saved = saved.revised(**{n: flags[n] for n in ("reference", "normalise") if n in flags})
    if flags.get("visit") and not (flags.get("baseline") or saved.baseline):
        raise InputError("--visit serves to take changes: name the first visit too.", "baseline")
    flags["log_value"] = args.log_value or saved.log_value
    flags["recode"] = saved.recode | dict(map(_recoding, args.recode))
    flags["match"] = saved.match | dict(text.partition("=")[::2] for text in args.match)
    return ReadOptions.from_json(saved.to_json() | flags)


def _recoding(text: str) -> tuple[str, dict[str, str]]:
    found = re.fullmatch(r"(.+?):([^:=]*=.*)", text)
    pairs = [pair.partition("=") for pair in found[2].split(",")] if found else []
    if not found or not all(sign for _, sign, _ in pairs):
        raise InputError(f"--recode takes COLUMN:OLD=NEW,OLD=NEW, such as sex:1=m,2=f; not {text}.")
    return found[1], {old.strip(): new.strip() for old, _, new in pairs}


def require_writable(
    args: argparse.Namespace, output: str | Path | None, option: str, *more: str
) -> None:
    """Found out by trying, before any long work. No command overwrites its own input."""
    if output is None:
        return
    path = Path(output)
    given = [getattr(args, name, None) for name in _FILES]
    given += getattr(args, "signature", None) or []
    given += [*more, *tables_of(args).values()]
    if path.exists() and any(
        name and Path(name).exists() and path.samefile(name) for name in given
    ):
        raise InputError(f"{path} is one of the inputs. Give {flag(option)} another name.")
    if path.is_char_device() or path.is_fifo():
        return
    try:
        if path.is_dir():
            raise IsADirectoryError(errno.EISDIR, "It is a folder")
        tempfile.TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        way_out = f"Give {flag(option)} a file in a folder you can write to."
        raise InputError(f"Cannot write {path}: {error.strerror}. {way_out}") from error
