"""CLS: classes without sample ids, in the order of the samples."""

import re
from dataclasses import dataclass

import numpy as np

from efs.data.reading.files import OpenFile
from efs.data.reading.parsing.delimited import read_text
from efs.errors import InputError

START = re.compile(r"\s*(\d{1,9})[ \t]+(\d{1,9})[ \t]+1\s*[\r\n]\s*#([^\r\n]*)(.*)", re.DOTALL)


@dataclass(frozen=True)
class Labels:
    labels: np.ndarray
    doubt: str = ""


def read(opened: OpenFile) -> Labels | None:
    start = opened.head.decode("utf-8-sig", "replace")
    if start.lstrip().lower().startswith("#numeric"):
        raise InputError("This CLS file holds a continuous outcome. Give one that holds classes.")
    if not START.match(start):
        return None
    match = START.match(read_text(opened))
    assert match
    names = _parted(match[3], int(match[2]))
    codes = _parted(match[4], int(match[1]))
    if len(names) != int(match[2]):
        raise InputError(
            f"This CLS file announces {match[2]} classes, but names {len(names)}. Put tabs between "
            "names that have spaces in them."
        )
    if len(codes) != int(match[1]):
        raise InputError(f"This CLS file announces {match[1]} samples, but labels {len(codes)}.")
    in_order = list(dict.fromkeys(codes))
    numbers = [str(number) for number in range(len(names))]
    doubt = ""
    if set(codes) <= set(names):
        meaning = {name: name for name in names}
    elif set(codes) <= set(numbers):
        meaning = dict(zip(numbers, names, strict=True))
        if in_order != sorted(in_order, key=int):
            doubt = (
                f"In the CLS file, 0 was read as '{names[0]}', as GenePattern does. GSEA gives "
                "that name to the code that comes first, so check that they are not swapped."
            )
    elif len(in_order) == len(names):
        meaning = dict(zip(in_order, names, strict=True))
    else:
        raise InputError(f"This CLS file names {len(names)} classes, but uses {len(in_order)}.")
    return Labels(np.array([meaning[code] for code in codes], object), doubt)


def _parted(text: str, count: int) -> list[str]:
    by_tabs = [name.strip() for name in text.split("\t") if name.strip()]
    return by_tabs if len(by_tabs) == count else text.split()
