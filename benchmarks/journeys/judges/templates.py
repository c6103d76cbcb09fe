"""Sentences with holes, by which a judge says what must stand in each hole.

In a template, # is a number, @ is a list of quoted names, * is any other text that is judged, … is
text that is not, and {a|b} is either wording.
"""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache
from numbers import Real
from typing import Any

_NUMBER = r"[−-]?\d[\d,]*(?:\.\d+)?(?:e-\d+)?|over 100"
_HOLES = {"#": f"({_NUMBER})", "@": r"('.+'(?: and \d+ more)?)", "*": "(.+?)", "…": ".*?"}
_CHOICES = {"{": "(?:", "|": "|", "}": ")"}

# From what a study gave, to what each hole must hold; or to whether a sentence without any is true.
Judge = Callable[[Any], Any]


@dataclass(frozen=True)
class Such:
    """What a hole must satisfy, where no single value is known."""

    holds: Callable[[Any], Any]

    def __repr__(self) -> str:
        return f"<see {self.holds.__qualname__.partition('.')[0]}>"


@cache
def pattern_of(template: str) -> re.Pattern:
    return re.compile("".join((_HOLES | _CHOICES).get(c) or re.escape(c) for c in template))


def numbers_in(text: str) -> list[str]:
    return re.findall(_NUMBER, text)


def number_of(text: str) -> float:
    return float(text.replace(",", "").replace("−", "-").removeprefix("over "))


def is_shown_as(text: str, true: float) -> bool:
    """Tell whether the text is the number, to as many digits as the text has."""
    if text.startswith("over"):
        return true >= number_of(text)
    digits, _, power = text.partition("e")
    step = 10.0 ** (int(power or 0) - len(digits.partition(".")[2]))
    return abs(number_of(text) - true) <= step * 0.51


def fits(text: str, true: Any) -> bool:
    """`true` is a number, a text, a collection of names, a `Such`, or ... for anything."""
    if true is ...:
        return True
    if isinstance(true, Such):
        return bool(true.holds(number_of(text) if re.fullmatch(_NUMBER, text) else text))
    if isinstance(true, Real):
        return is_shown_as(text, true)
    if isinstance(true, str):
        return text.strip("'") == true
    return _lists(text, true)


def _lists(text: str, names: Collection[str]) -> bool:
    shown = re.findall(r"'([^']*)'", text)
    more = re.search(r"(\d+) more$", text)
    return {*shown} <= {*names} and len(shown) + int(more[1] if more else 0) == len(names)
