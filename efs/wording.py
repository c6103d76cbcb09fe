"""Names and counts inside messages."""

from collections.abc import Iterable

LONGEST_NAME = 60
USUAL_NAME = 10


def quoted(name: str) -> str:
    name = " ".join(str(name).split())
    return f"'{name if len(name) <= LONGEST_NAME else name[:LONGEST_NAME] + '…'}'"


def listed(names: Iterable[str], most: int = 8, last: str = "and") -> str:
    """Such as: 'a', 'b' and 12 more."""
    names = list(names)
    shown = [quoted(name) for name in names[:most]]
    if len(names) > most:
        # A list that is cut short anyway only has to give an idea.
        while len(shown) > 2 and sum(map(len, shown)) > USUAL_NAME * most:
            shown.pop()
        shown.append(f"{len(names) - len(shown):,} more")
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def points(share: float) -> int:
    """Every page, the report and the command round a score through this."""
    return round(100 * float(share))


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
