"""Sorting kept records into pieces of work: a table, with every step and study made on it."""

from dataclasses import dataclass

from efs.ui.keeping.store import Record


@dataclass(frozen=True)
class Work:
    records: list[Record]  # the latest first

    @property
    def title(self) -> str:
        return self.records[0].title

    @property
    def studies(self) -> list[Record]:
        by_content = {record.study: record for record in reversed(self.records) if record.study}
        return sorted(by_content.values(), key=lambda record: -record.saved)

    @property
    def table(self) -> Record | None:
        """Give the table as it was last left, with its choices if they were kept."""
        tables = [record for record in self.records if record.table]
        same = [record for record in tables if record.checksum == tables[0].checksum]
        return min(same, key=lambda record: record.choices is None, default=None)


def pieces_of_work(records: list[Record]) -> list[Work]:
    """Join the records that share measurements. An example without a study is not listed."""
    groups: list[tuple[set[str], list[Record]]] = []
    for record in records:
        marks, members = _marks(record), [record]
        for other in [group for group in groups if group[0] & marks]:
            groups.remove(other)
            marks, members = marks | other[0], members + other[1]
        groups.append((marks, members))
    works = [Work(sorted(members, key=lambda record: -record.saved)) for _, members in groups]
    own = [w for w in works if any(r.study or (r.table and r.table.files) for r in w.records)]
    return sorted(own, key=lambda work: -work.records[0].saved)


def _marks(record: Record) -> set[str]:
    """A sheet or a list of symbols may serve many experiments, and so joins none."""
    marks = {record.checksum}
    if table := record.table:
        marks |= {
            kept for role, (_, kept) in table.files.items() if role not in ("labels", "symbols")
        }
        marks |= {table.example} if table.example else set()
    return marks
