"""Where loaded data came from, and which of the user's answers belong to which file."""

from dataclasses import dataclass, field, replace
from typing import Any

from efs.data.dataset import Dataset
from efs.data.examples import EXAMPLES, load_example
from efs.data.facts.assays import TABLE, short_stem, tables_among, title_of
from efs.data.load import read_files
from efs.data.options import TABLE_OPTIONS, ReadOptions
from efs.runtime.cancel import Progress
from efs.ui.widgets.tray import Files, Upload

REMEMBERED = 20  # sets of files


@dataclass(frozen=True)
class Origin:
    """An example, or uploaded files by their role."""

    example: str | None = None
    files: Files = field(default_factory=dict)

    @property
    def title(self) -> str:
        return EXAMPLES[self.example].title if self.example else title_of(self.opened())

    @property
    def size(self) -> int:
        return sum(len(content) for _, content in self.files.values())

    @property
    def tables(self) -> dict[str, int]:
        """Each table is known here by its name in the options, and by a hash of its content."""
        if self.example:
            return {}
        return {name: hash(file.getvalue()) for name, file in tables_among(self.opened()).items()}

    @property
    def sheet(self) -> int | None:
        return hash(self.files["labels"][1]) if "labels" in self.files else None

    def opened(self) -> dict[str, Any]:
        """Open the files under the reader's names for their roles."""
        if self.example:
            return EXAMPLES[self.example].files
        files = {role: Upload(*file) for role, file in self.files.items()}
        if others := [file for role, file in files.items() if role.startswith(TABLE)]:
            role = TABLE + short_stem(files["data"].name, others[0].name)
            if role not in files:
                return {role: files.pop("data")} | files
        return files

    def read(self, options: ReadOptions, progress: Progress) -> Dataset:
        if self.example:
            return load_example(self.example, options)
        return read_files(self.opened(), options, progress, needs_outcome=True)


@dataclass
class Answers:
    """An answer belongs to the content that it was about, and never goes by a file's name."""

    # The latest first: a set of files' tables and sheet, and the options that they last had.
    _known: list[tuple[dict[str, int], int | None, ReadOptions]] = field(default_factory=list)

    def remember(self, origin: Origin, options: ReadOptions) -> None:
        key = origin.tables, origin.sheet
        others = [each for each in self._known if each[:2] != key]
        self._known = [(*key, options), *others][:REMEMBERED]

    def recall(self, origin: Origin) -> ReadOptions:
        """Give each table its own options, and the question to the sheet that it was asked of."""
        tables = origin.tables
        related = [each for each in self._known if {*each[0].values()} & {*tables.values()}]
        options = next((had for _, sheet, had in related if sheet == origin.sheet), ReadOptions())
        first, *others = (self._of_table(content) for content in tables.values())
        by_table = {name: own for name, own in zip([*tables][1:], others, strict=True) if own}
        defaults = {name: getattr(ReadOptions(), name) for name in TABLE_OPTIONS}
        return replace(options, **defaults | first, by_table=by_table)

    def _of_table(self, content: int) -> dict[Any, Any]:
        for tables, _, options in self._known:
            for number, name in enumerate(tables):
                if tables[name] == content:
                    own = options.of_table(name, not number).to_json()
                    return {option: own[option] for option in TABLE_OPTIONS if own[option]}
        return {}
