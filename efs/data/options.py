"""What the user can decide about how a file is read."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal, cast, get_args

from msgspec import Meta

from efs.biology.species import Species
from efs.data.question import Question, TimeUnit
from efs.data.vocabulary import find_heading
from efs.errors import InputError, flag
from efs.typecheck import from_json, to_json
from efs.wording import listed, quoted

PreparationKind = Literal["counts", "log", "proportions", "none"]
Missing = Literal["mean", "low"]
Normalisation = Literal["none", "median", "total", "reference"]
ControlFilter = Literal["pools", "blanks"]
Orientation = Literal["rows", "columns"]
DecimalMark = Literal["point", "comma"]
Answer = Literal["yes", "no"]
DateOrder = Literal["day-first", "month-first"]
NO_GROUP = NO_SITE = ""
LETTERS = "[A-Z]{1,5}"
CELL = rf"({LETTERS})([1-9]\d{{0,6}})"

_SURVIVAL = ("time", "event", "event_code", "competing", "follow_up", "start", "time_unit")
_VALUE = ("value", "log_value")
OUTCOME_OPTIONS = ("label", *_SURVIVAL, *_VALUE)
# The decisions that rest on another.
DEPENDENTS = {
    "worksheet": ("samples_in", "id_column", "cells"),
    "cells": ("id_column",),
    "samples_in": (
        "group",
        "site",
        "visit",
        "baseline",
        "reference",
        "classes",
        "covariates",
        "only",
        "drop",
        *OUTCOME_OPTIONS,
    ),
    "visit": ("baseline",),
    "reference": ("normalise",),
    "normalise": ("reference",),
    "label": ("classes", *_SURVIVAL, *_VALUE),
    "time": ("label", "classes", "follow_up", "start", "time_unit", *_VALUE),
    "event": ("label", "classes", "event_code", "competing", "follow_up", *_VALUE),
    "event_code": ("competing",),
    "value": ("label", "classes", "log_value", *_SURVIVAL),
}
# The decisions that each of several tables has for itself.
TableOption = Literal[
    "samples_in", "worksheet", "id_column", "decimal", "cells",
    "prepare", "missing", "normalise", "reference", "ct", "filters", "species",
]  # fmt: skip
TABLE_OPTIONS = get_args(TableOption)

# Those on which it depends what the samples, features and facts are.
READING_OPTIONS = (
    "samples_in", "worksheet", "id_column", "decimal", "cells",
    "ignore", "restore", "dates", "recode", "species",
)  # fmt: skip
CHOICES = {
    "prepare": get_args(PreparationKind),
    "missing": get_args(Missing),
    "normalise": get_args(Normalisation),
    "samples_in": get_args(Orientation),
    "decimal": get_args(DecimalMark),
    "ct": get_args(Answer),
    "species": get_args(Species),
    "dates": get_args(DateOrder),
    "time_unit": get_args(TimeUnit),
}


@dataclass(frozen=True)
class Cells:
    """Where the user says that the table is, as a spreadsheet would put it."""

    header: Annotated[int, Meta(ge=1)]  # the row that names the block's columns
    ids: Annotated[str, Meta(pattern=f"^{LETTERS}$")]  # the column that names its rows
    values: Annotated[str, Meta(pattern=f"^{CELL}:{CELL}$")]  # such as C5:Z120


@dataclass(frozen=True)
class ReadOptions(Question):
    """The question, and how the files are read. A settings file has them under one key."""

    restore: tuple[str, ...] = ()  # features and classes to analyse, although they were set aside
    ignore: tuple[str, ...] = ()  # columns that only describe the samples
    dates: DateOrder | None = None
    study_time_unit: TimeUnit | None = None  # for new samples, if their study names none
    # Column → what a cell holds → what that stands for. "" is a blank, or unknown.
    recode: dict[str, dict[str, str]] = field(default_factory=dict, hash=False)
    # Of new samples of another species: the gene that stands for a marker with several orthologues.
    match: dict[str, str] = field(default_factory=dict, hash=False)

    # The rest are the first table's. Each later one has its own in `by_table`, under its name.
    samples_in: Orientation | None = None
    worksheet: str | None = None  # or a MATLAB variable, an AnnData layer, a kind of column
    id_column: str | None = None  # the column that names the file's rows
    decimal: DecimalMark | None = None
    cells: Cells | None = None
    prepare: PreparationKind | None = None
    missing: Missing | None = None
    normalise: Normalisation | None = None
    reference: tuple[str, ...] = ()  # the genes by which each sample is normalised
    ct: Answer | None = None  # whether the values are qPCR cycles
    filters: tuple[ControlFilter, ...] = ()  # the controls by which features are filtered
    species: Species | None = None  # whose genes the features are
    by_table: dict[str, dict[TableOption, Any]] = field(default_factory=dict, hash=False)

    def with_outcome_of(self, other: "ReadOptions") -> "ReadOptions":
        return replace(self, **{name: getattr(other, name) for name in OUTCOME_OPTIONS})

    def revised(self, **changes: Any) -> "ReadOptions":
        """With these changes, and without the decisions that rested on what they replace."""
        void = {
            name
            for changed in changes
            if changes[changed] or changed == "cells"
            for name in DEPENDENTS.get(changed, ())
        }
        return replace(self, **{name: getattr(ReadOptions(), name) for name in void} | changes)

    def of_table(self, name: str, is_first: bool) -> "ReadOptions":
        """As if that one of several were the only table."""
        own: dict[str, Any] = {"by_table": {}}
        own["restore"] = [each.removeprefix(f"{name}:") for each in self.restore]
        if not is_first:
            own |= {option: getattr(ReadOptions(), option) for option in TABLE_OPTIONS}
            own |= cast(dict[str, Any], self.by_table.get(name, {}))
        return replace(self, **own)

    def changing_table(self, name: str, changes: dict[str, Any]) -> dict[str, Any]:
        """The changes by which a table after the first gets these."""
        revised = self.of_table(name, False).revised(**changes).to_json()
        own = {option: revised[option] for option in TABLE_OPTIONS if revised[option]}
        return {"by_table": self.by_table | {name: own}}

    def headings(self) -> list[str]:
        """The rows or columns that the user has given a role."""
        named = self.group, self.site, self.visit, self.id_column, *self.covariates
        conditions = (condition.heading for condition in self.conditions)
        return [*self.outcome_headings, *filter(None, named), *conditions]

    @property
    def for_analysis(self) -> tuple:
        """What moves a study of the same table. Older studies name no gaps or normalisation."""
        gaps = self.missing or "mean"
        depth = self.normalise or "none"
        chosen = {*self.filters}, {*self.restore}, {*self.reference}
        others = [self.of_table(name, False).for_analysis for name in sorted(self.by_table)]
        return self.prepare, gaps, depth, *chosen, self.ct, self.baseline, *others

    def to_json(self) -> dict[str, Any]:
        return to_json(self)

    @classmethod
    def from_json(cls, saved: Any) -> "ReadOptions":
        if isinstance(saved, dict):  # a study's settings also name the files that were read
            saved = {key: value for key, value in saved.items() if key != "files"}
        return from_json(cls, saved)


class NeedsChoice(InputError):
    """The file can be read in several ways. `option` names the field that settles it.

    Choices that change other fields are given as a dict of those changes, and `usage` then says
    how to make them on the command line.
    """

    def __init__(
        self,
        question: str,
        option: str,
        choices: list[str] | dict[str, dict[str, Any]],
        usage: str = "",
    ) -> None:
        super().__init__(f"{question}.", option)
        self.args = question, option, choices, usage
        self.question = question
        self.choices = list(choices)
        self.usage = usage
        self._changes = choices if isinstance(choices, dict) else {}

    def answered(self, options: ReadOptions, choice: str) -> ReadOptions:
        changes = self._changes.get(choice, {str(self.option): choice})
        if changes.keys() & {"label", "value", "time"}:
            return options.revised(**changes, classes=options.classes)
        return replace(options, **changes)

    def of_table(self, name: str, is_first: bool, options: ReadOptions) -> "NeedsChoice":
        """The same question, about one of several tables."""
        question = f"In {quoted(name)}: {self.question}"
        option = str(self.option)
        if is_first or option not in TABLE_OPTIONS:
            return NeedsChoice(question, option, self._changes or self.choices, self.usage)
        choices = {
            choice: options.changing_table(name, self._changes.get(choice, {option: choice}))
            for choice in self.choices
        }
        key = json.dumps({"read": {"by_table": {name: choices[self.choices[0]]["by_table"][name]}}})
        usage = f"{listed(self.choices, 8, 'or')}, in a --settings file such as {key}"
        return NeedsChoice(question, option, choices, usage)

    def __str__(self) -> str:
        if self.usage:
            return f"{self.question}: {self.usage}."
        asked = f"{self.question} with {flag(str(self.option))}"
        if choices := listed(filter(None, self.choices), most=20, last="or"):
            asked += f": {choices}"
        if self.option == "group":
            asked += ". For none, use --no-group"
        return f"{asked}."


@contextmanager
def about_table(name: str, is_first: bool, options: ReadOptions) -> Iterator[ReadOptions]:
    """Gives its own options, and names it in any complaint."""
    try:
        yield options.of_table(name, is_first)
    except NeedsChoice as error:
        raise error.of_table(name, is_first, options) from error
    except InputError as error:
        raise InputError(f"In {quoted(name)}: {error.message}", error.option) from error


def choose_worksheet(sizes: dict[str, int], worksheet: str | None) -> str:
    """The worksheet, variable or layer that the user named, or else the largest."""
    if worksheet is None:
        return max(sizes, key=sizes.__getitem__)
    if found := find_heading(worksheet, sizes):
        return found
    question = f"The file has no table called {quoted(worksheet)}. Choose one"
    raise NeedsChoice(question, "worksheet", list(sizes))
