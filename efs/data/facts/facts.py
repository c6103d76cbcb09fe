"""All that is known about the samples, from a sheet or from the table's own margins."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from efs.data.facts.column import Conventions, Fact
from efs.data.facts.dates import date_order_of
from efs.data.facts.numbers import cell_of, decimal_mark_of
from efs.data.options import DecimalMark, ReadOptions
from efs.data.reading.parsing.grid import texts_of
from efs.data.vocabulary import find_heading

Role = Literal["outcome", "subject", "site", "visit", "covariate", "split", "quality", "note"]
_SAMPLED = 200  # cells of a column, to see how a file writes its numbers and dates


@dataclass(frozen=True, eq=False)
class Facts(Mapping[str, Fact]):
    """The columns, by their headings."""

    columns: dict[str, Fact] = field(default_factory=dict)
    roles: dict[str, Role] = field(default_factory=dict)  # any other column is a note

    @classmethod
    def of(
        cls,
        notes: Mapping[str, Any],
        options: ReadOptions | None = None,
        decimal: DecimalMark | None = None,
        clashes: Mapping[str, list[str]] | None = None,
    ) -> "Facts":
        """From each column's cells. `decimal` is the mark of the table that they stand in."""
        options = options or ReadOptions()
        written = {heading: texts_of(cells) for heading, cells in notes.items()}
        for wanted, meanings in options.recode.items():
            if heading := find_heading(wanted, written):
                written[heading] = _recoded(written[heading], meanings)
        some = {text for texts in written.values() for text in texts[:_SAMPLED]}
        conventions = Conventions(
            options.decimal,
            decimal or decimal_mark_of(map(cell_of, some)),
            options.dates or date_order_of(some),
        )
        return cls(
            {
                heading: Fact(heading, texts, conventions, tuple((clashes or {}).get(heading, ())))
                for heading, texts in written.items()
            }
        )

    def __getitem__(self, heading: str) -> Fact:
        return self.columns[heading]

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)

    def find(self, wanted: str | None) -> Fact | None:
        """However the heading is spelled."""
        heading = find_heading(wanted, self.columns) if wanted else None
        return None if heading is None else self.columns[heading]

    def take(self, rows: np.ndarray) -> "Facts":
        return replace(self, columns={h: fact.take(rows) for h, fact in self.columns.items()})

    def role_of(self, heading: str) -> Role:
        return self.roles.get(heading, "note")

    def having(self, role: Role) -> list[Fact]:
        """In the order in which they got the role."""
        return [self.columns[heading] for heading, own in self.roles.items() if own == role]

    def first(self, role: Role) -> Fact | None:
        return next(iter(self.having(role)), None)

    @property
    def frame(self) -> pd.DataFrame:
        """As written."""
        return pd.DataFrame({h: fact.written for h, fact in self.columns.items()}, dtype=str)


def _recoded(texts: np.ndarray, meanings: dict[str, str]) -> np.ndarray:
    plain = Fact("", texts).texts
    folded = {old.casefold(): new for old, new in meanings.items()}
    return texts_of(
        meanings.get(text, folded.get(text.casefold(), written))
        for text, written in zip(plain, texts, strict=True)
    )
