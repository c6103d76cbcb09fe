"""What the user asks: which samples count, what is predicted, and what is allowed for."""

import re
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple, Self

from msgspec import Meta

from efs.errors import InputError
from efs.typecheck import check_fields
from efs.wording import quoted

ClassName = Annotated[str, Meta(pattern=r"\S")]
TimeUnit = Literal["hours", "days", "weeks", "months", "years"]

SIGNS = {
    "=": "is {}",
    "!=": "is not {}",
    ">=": "is {} or more",
    "<=": "is {} or less",
    ">": "is over {}",
    "<": "is under {}",
}
# A sign in brackets is part of the heading, as in "status (1 = dead)".
_CONDITION = re.compile(r"((?:\([^)]*\)|\[[^]]*\]|[^=<>])+?)\s*(!=|>=|<=|=|>|<)\s*(\S.*)")


class Condition(NamedTuple):
    heading: str
    sign: str
    wanted: str  # a number, or categories with commas between them

    @classmethod
    def of(cls, text: str) -> Self:
        if not (found := _CONDITION.fullmatch(text.strip().replace("≥", ">=").replace("≤", "<="))):
            raise InputError(
                f"{quoted(text)} is no condition. Write one as visit=baseline, stage=I,II or "
                '"age>=60".',
                "only",
            )
        return cls(*found.groups())

    def __str__(self) -> str:
        return "".join(self)

    @property
    def in_words(self) -> str:
        wanted = self.wanted
        if self.sign in ("=", "!="):
            wanted = " or ".join(part.strip() for part in wanted.split(","))
        return f"{self.heading} {SIGNS[self.sign].format(wanted)}"


@dataclass(frozen=True)
class Question:
    """The fields are plain JSON values. `None` leaves the decision to the reader."""

    # The outcome is a label, or a time with an event, or a value.
    label: str | None = None
    # A class's new name, or None to leave its samples out. Classes with one name are merged.
    classes: dict[str, ClassName | None] = field(default_factory=dict, hash=False)
    time: str | None = None
    event: str | None = None
    event_code: str | None = None  # what that column holds where the event was seen
    competing: str | None = None  # and where another event ruled it out; "" if none can
    follow_up: str | None = None  # the column that completes `time` for those without the event
    start: str | None = None  # the column from which follow-up is counted
    time_unit: TimeUnit | None = None
    value: str | None = None
    log_value: bool = False

    only: tuple[str, ...] = ()  # conditions, all of which a sample must meet
    drop: tuple[str, ...] = ()  # samples to leave out, by name

    group: str | None = None  # the subject column; "" treats all samples as independent
    site: str | None = None  # the column of sites or batches; "" if there is none
    visit: str | None = None  # the column of visits
    baseline: str | None = None  # the visit from which each sample's change is taken
    covariates: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_fields(self)
        if sum(map(bool, (self.label, self.time or self.event, self.value))) > 1:
            raise InputError("Name one outcome: a label, or a time with an event, or a value.")
        object.__setattr__(self, "only", tuple(map(str, self.conditions)))

    @property
    def conditions(self) -> list[Condition]:
        return [Condition.of(text) for text in self.only]

    @property
    def subset_in_words(self) -> str:
        return "where " + " and ".join(condition.in_words for condition in self.conditions)

    @property
    def outcome_headings(self) -> list[str]:
        names = self.label, self.time, self.event, self.follow_up, self.start, self.value
        return [name for name in names if name]
