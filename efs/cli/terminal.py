"""Progress and warnings, on standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from efs.errors import Finding, flag


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Takes the share that is done; shows only on a terminal."""
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}% |{bar}| {remaining} left"
    with tqdm(desc=title, total=1, bar_format=layout, disable=None, leave=False) as bar:
        yield lambda share: bar.update(share - bar.n)


def tell(text: str) -> None:
    """Above any progress bar."""
    from tqdm import tqdm

    tqdm.write(text, sys.stderr)


def announce(seconds: float, scheduler: str | None) -> None:
    from efs.study.cost import how_long

    if text := how_long(seconds, scheduler):
        tell(text)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"Warning: {warning}{_pointer(warning)}", file=sys.stderr)


def _pointer(warning: str) -> str:
    found = Finding.of(warning)
    has_flag = found.option and found.code in (
        "scale",
        "no-score",
        "try-sites",
        "sites-as-subjects",
    )
    return f" See {flag(str(found.option))}." if has_flag else ""
