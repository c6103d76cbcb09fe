"""Names that come more than once, or that a spreadsheet would take for a formula."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from efs.data.taxa import short_name

FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def escaped(cell: Any) -> Any:
    if isinstance(cell, str) and FORMULA.match(cell) and not NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def unescaped(text: str) -> str:
    return text[1:] if text.startswith("'") and escaped(text[1:]) == text else text


def repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def made_unique(names: Iterable[str]) -> list[str]:
    """A repeated name gets __2, __3 and so on."""
    names = list(names)
    taken = set(names)
    if len(taken) == len(names):
        return names
    seen = Counter[str]()
    unique = []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name}__{seen[name]}" in taken:
            seen[name] += 1
        unique.append(name if seen[name] == 1 else f"{name}__{seen[name]}")
    return unique


def bare(name: str) -> str:
    """A feature of one of several tables is TABLE:feature."""
    return name.partition(":")[2]


def label(name: str, symbol: str, in_table: bool = False) -> str:
    """How a feature is shown: by its symbol, with an id that is short enough to be read."""
    if in_table:
        return f"{label(bare(name), symbol)} · {name.partition(':')[0]}"
    if not symbol or symbol == name:
        return name
    return symbol if len(name) > 20 or symbol == short_name(name) else f"{symbol} ({name})"


def labels_of(features: Iterable[str], symbols: Iterable[str]) -> dict[str, str]:
    """Of the features that have a symbol."""
    named = zip(features, symbols, strict=True)
    return {name: label(name, symbol) for name, symbol in named if symbol}


def with_labels(text: str, labels: Mapping[str, str]) -> str:
    """With a label in place of each quoted id."""
    return re.sub(r"'([^'\s][^']*)'", lambda found: f"'{labels.get(found[1], found[1])}'", text)
