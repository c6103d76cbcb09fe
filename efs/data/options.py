"""What the user can decide about how a file is read."""

from dataclasses import dataclass
from typing import Literal

PreparationKind = Literal["counts", "log", "none"]


@dataclass(frozen=True)
class ReadOptions:
    """Plain JSON values. `None` leaves the decision to the reader."""

    label: str | None = None
    group: str | None = None
    prepare: PreparationKind | None = None
    restore: tuple[str, ...] = ()
