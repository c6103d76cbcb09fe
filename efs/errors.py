"""What the user is told about their input: errors stop the work, and findings go with it."""

from enum import StrEnum
from typing import Self

OUT_OF_MEMORY = (
    "There was not enough memory. Close other programs or keep fewer features or samples, and try "
    "again."
)


class InputError(ValueError):
    """Something the user can put right. The message names the cause and the way out.

    `option` is the one that settles it: a flag for the command, a control in the dashboard.
    """

    def __init__(self, message: str, option: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.option = option

    def __str__(self) -> str:
        return f"{self.message} See {flag(self.option)}." if self.option else self.message


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


# What was met and handled, so that nothing is left for the user to mend.
NOTES = {
    "adjustment",
    "averaged",
    "duplicates",
    "exchanged-dates",
    "few-folds",
    "leak",
    "outcome-found",
    "own-split",
    "subjects-apart",
    "baseline",
    "bounds",
    "reference",
    "signed-log",
    "tables",
    "sites",
    "competing",
    "controls-left-out",
    "counters",
    "failed-ct",
    "failed-measurements",
    "failed-samples",
    "filtered",
    "flagged",
    "grades",
    "near-ids",
    "no-site",
    "normal-tissue",
    "not-detected",
    "only-in-sheet",
    "over-range",
    "repeated-names",
    "repeated-subjects",
    "sample-facts",
    "several-samples",
    "spike-ins",
    "stray-spelling",
    "survival",
    "synthetic-left-out",
    "time-unit",
    "told-apart",
    "totals",
    "unknown-code",
    "unusable",
}


class Advice(StrEnum):
    """These parts of a note tell how to use the program, and so are left out of the report."""

    RESTORE_FACT = " Restore any that is a measurement, or name it as a covariate."
    RESTORE_FEATURE = "; restore a feature that is a true measurement"
    NAME_SUBJECTS = ": if there are any, name the subjects in a column"
    ONE_VISIT = " You can study one of them by itself instead, or the change from a baseline."


def without_advice(text: str) -> str:
    for advice in Advice:
        text = text.replace(advice, "")
    return text


class Finding(str):
    """A warning with a code to know it by. It is a `str`, as the public `warnings` promise."""

    code: str
    option: str | None

    def __new__(cls, code: str, text: str, option: str | None = None) -> Self:
        finding = super().__new__(cls, text)
        finding.code = code
        finding.option = option
        return finding

    @classmethod
    def of(cls, text: str) -> "Finding":
        return text if isinstance(text, Finding) else cls("", text)

    @property
    def is_note(self) -> bool:
        return self.code in NOTES

    def __reduce__(self) -> tuple[type, tuple[str, str, str | None]]:
        return Finding, (self.code, str(self), self.option)
