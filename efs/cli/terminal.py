"""Progress and warnings, on standard error."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from efs.errors import Finding, flag

_FLAGS = (
    "rescale",
    "ct",
    "restore",
    "recode",
    "splits",
    "event_code",
    "competing",
    "time",
    "time_unit",
    "study_time_unit",
    "follow_up",
    "start",
    "baseline",
    "only",
    "reference",
    "no_site",
    "same_sites",
    "paired",
)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Takes the share that is done; shows only on a terminal."""
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}% |{bar}| {remaining} left"
    with tqdm(desc=title, total=1, bar_format=layout, disable=None, leave=False) as bar:
        yield lambda share: bar.update(share - bar.n)


def tell(text: str, stream: TextIO | None = None) -> None:
    """Above any progress bar."""
    from tqdm import tqdm

    tqdm.write(text, stream or sys.stderr)
    (stream or sys.stderr).flush()


def announce(seconds: float, scheduler: str | None) -> None:
    from efs.study.fitting.cost import how_long

    if text := how_long(seconds, scheduler):
        tell(text)


def warn(warnings: Iterable[str], named: Any = None, args: Namespace | None = None) -> None:
    """`named` has the features and their symbols, which are shown beside any ids.

    With a command's `args`, no flag is named that the command lacks.
    """
    from efs.data.names import labels_of, with_labels

    labels = labels_of(named.features, named.symbols) if named else {}
    for warning in warnings:
        finding = Finding.of(warning)
        if args and not has_flag(args, finding.option):
            finding = Finding(finding.code, finding)
        print(with_labels(as_line(finding), labels), file=sys.stderr)


def has_flag(args: Namespace, option: str | None) -> bool:
    return hasattr(args, str(option).removeprefix("no_"))


def as_line(text: str) -> str:
    """With the flag that settles it, where there is one."""
    finding = Finding.of(text)
    line = f"{'Note' if finding.is_note else 'Warning'}: {text}"
    if finding.option in _FLAGS:
        line += f" See {flag(finding.option)}."
    return line
