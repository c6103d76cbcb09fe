"""What the user can decide about how a file is read."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal, get_args

from efs.data.wording import listed, quoted
from efs.errors import InputError

PreparationKind = Literal["counts", "log", "none"]
Orientation = Literal["rows", "columns"]
DecimalMark = Literal["point", "comma"]
NO_GROUP = ""

CHOICES = {
    "prepare": get_args(PreparationKind),
    "samples_in": get_args(Orientation),
    "decimal": get_args(DecimalMark),
}
LISTS = ("restore", "ignore")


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
    classes: dict[str, str | None] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if expected := _expected(name, value):
                raise InputError(f"The reading option '{name}' must be {expected}, not {value!r}.")
        for name in LISTS:
            object.__setattr__(self, name, tuple(getattr(self, name)))

    def headings(self) -> list[str]:
        """The rows or columns that the user has said are not features."""
        return [name for name in (self.label, self.group, self.id_column, *self.ignore) if name]

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {name: list(getattr(self, name)) for name in LISTS}

    @classmethod
    def from_json(cls, saved: Any) -> "ReadOptions":
        if not isinstance(saved, dict):
            raise InputError('The reading options must be a JSON object, such as {"label": "…"}.')
        known = [option.name for option in fields(cls)]
        for name in saved:
            if name not in known:
                raise InputError(f"There is no reading option '{name}'. Use: {', '.join(known)}.")
        return cls(**saved)


def _expected(name: str, value: Any) -> str | None:
    """What the option should have been, or None if the value is sound."""
    if name in LISTS:
        sound = isinstance(value, list | tuple) and all(isinstance(item, str) for item in value)
        return None if sound else "a list of names"
    if name == "classes":
        sound = isinstance(value, dict) and all(
            isinstance(old, str) and (new is None or (isinstance(new, str) and new.strip()))
            for old, new in value.items()
        )
        return None if sound else "an object that gives each class a new name, or null to drop it"
    if name in CHOICES:
        return None if value in (None, *CHOICES[name]) else " or ".join(CHOICES[name])
    return None if value is None or isinstance(value, str) else "a name"


class NeedsChoice(InputError):
    """The file can be read in several ways. `option` names the field that settles it."""

    def __init__(self, question: str, option: str, choices: list[str]) -> None:
        super().__init__(question, option, choices)
        self.question, self.option, self.choices = question, option, choices

    def __str__(self) -> str:
        flag = "--" + self.option.replace("_", "-")
        return f"{self.question} with {flag}: {listed(self.choices, most=20, last='or')}."


def choose_worksheet(sizes: dict[str, int], worksheet: str | None) -> str:
    """The worksheet, variable or layer that the user named, or else the largest."""
    if worksheet is None:
        return max(sizes, key=sizes.__getitem__)
    if worksheet not in sizes:
        question = f"The file has no table called {quoted(worksheet)}. Choose one"
        raise NeedsChoice(question, "worksheet", list(sizes))
    return worksheet
