"""Names and counts inside messages."""

from collections.abc import Iterable
from itertools import takewhile
from operator import eq

LONGEST_NAME = 60
USUAL_NAME = 10


def quoted(name: str) -> str:
    """A long name loses its middle, since its end often tells it apart, as a taxon's does."""
    name = " ".join(str(name).split())
    if len(name) > LONGEST_NAME:
        name = f"{name[: LONGEST_NAME // 3]}…{name[-2 * LONGEST_NAME // 3 :]}"
    return f"'{name}'"


def listed(names: Iterable[str], most: int = 8, last: str = "and") -> str:
    """Such as: 'a', 'b' and 12 more."""
    names = list(names)
    shown = [quoted(name) for name in names[:most]]
    if len(names) > most:
        # A list that is cut short anyway only has to give an idea.
        while len(shown) > 2 and sum(map(len, shown)) > USUAL_NAME * most:
            shown.pop()
        shown.append(f"{len(names) - len(shown):,} more")
    return joined(shown, last)


def joined(parts: list[str], last: str = "and") -> str:
    return f"{', '.join(parts[:-1])} {last} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def points(share: float) -> int:
    """Every page, the report and the command round a score through this."""
    return round(100 * float(share))


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def duration(seconds: float) -> str:
    if seconds < 55:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.0f} hours"


def shortened(names: Iterable[str], limit: int = 24) -> dict[str, str]:
    """Each cut to the limit, so that no two look alike."""
    names = list(dict.fromkeys(names))
    for head in (limit - 1, limit // 3):
        short = [_cut(name, head, limit - 1 - head, names) for name in names]
        if len(set(short)) == len(names):
            return dict(zip(names, short, strict=True))
    return {name: f"{name[: limit - 4]}… {sorted(names).index(name) + 1}" for name in names}


def _cut(name: str, head: int, tail: int, others: list[str]) -> str:
    """Its start, and then the word where it parts from the name most like it."""
    if len(name) <= head + tail + 1:
        return name
    shared = max((_shared(name, o) for o in others if o != name), default=0)
    start = max(name.rfind(" ", 0, shared) + 1, shared - tail // 2, head)
    return f"{name[:head]}…{name[start : start + tail]}"


def _shared(one: str, other: str) -> int:
    return sum(1 for _ in takewhile(bool, map(eq, one, other)))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentences(*parts: object) -> str:
    """Those that are text, one after the other. A condition that is false leaves its part out."""
    return " ".join(part.strip() for part in parts if isinstance(part, str) and part.strip())
