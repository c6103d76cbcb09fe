"""What the user can decide about how a file is read."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta

from efs.errors import InputError, flag
from efs.validation import check_fields, from_json, to_json
from efs.wording import listed, quoted

PreparationKind = Literal["counts", "log", "none"]
Orientation = Literal["rows", "columns"]
DecimalMark = Literal["point", "comma"]
ClassName = Annotated[str, Meta(pattern=r"\S")]
NO_GROUP = ""

CHOICES = {
    "prepare": get_args(PreparationKind),
    "samples_in": get_args(Orientation),
    "decimal": get_args(DecimalMark),
}


@dataclass(frozen=True)
class ReadOptions:
    """Plain JSON values. `None` leaves the decision to the reader."""

    label: str | None = None
    group: str | None = None  # the subject column; NO_GROUP treats all samples as independent
    prepare: PreparationKind | None = None
    restore: tuple[str, ...] = ()  # features to analyse although the audit would set them aside
    ignore: tuple[str, ...] = ()  # numbers that describe the samples and are not features
    samples_in: Orientation | None = None
    worksheet: str | None = None  # or a MATLAB variable, or an AnnData layer
    id_column: str | None = None  # the column that names the file's rows
    decimal: DecimalMark | None = None
    # A class's new name, or None to leave its samples out. Classes with one name are merged.
    classes: dict[str, ClassName | None] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        check_fields(self)

    def headings(self) -> list[str]:
        """The rows or columns that the user has said are not features."""
        return [name for name in (self.label, self.group, self.id_column, *self.ignore) if name]

    def to_json(self) -> dict[str, Any]:
        return to_json(self)

    @classmethod
    def from_json(cls, saved: Any) -> "ReadOptions":
        return from_json(cls, saved)


class NeedsChoice(InputError):
    """The file can be read in several ways. `option` names the field that settles it."""

    def __init__(self, question: str, option: str, choices: list[str]) -> None:
        super().__init__(f"{question}.", option)
        self.args, self.question, self.choices = (question, option, choices), question, choices

    def __str__(self) -> str:
        choices = listed(self.choices, most=20, last="or")
        return f"{self.question} with {flag(str(self.option))}: {choices}."


def choose_worksheet(sizes: dict[str, int], worksheet: str | None) -> str:
    """The worksheet, variable or layer that the user named, or else the largest."""
    if worksheet is None:
        return max(sizes, key=sizes.__getitem__)
    if worksheet not in sizes:
        question = f"The file has no table called {quoted(worksheet)}. Choose one"
        raise NeedsChoice(question, "worksheet", list(sizes))
    return worksheet
