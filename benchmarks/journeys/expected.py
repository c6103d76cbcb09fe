"""Claims that are known to be false in some journeys, until the work that is named is done."""

from collections.abc import Callable
from typing import NamedTuple

from benchmarks.journeys.lab.choices import Choices


class Expected(NamedTuple):
    claim: str  # the start of its name, or of a rate's
    until: str
    where: Callable[[Choices], bool] = lambda choices: True


EXPECTED: list[Expected] = []


def expectation(claim: str, choices: Choices) -> Expected | None:
    return next((e for e in EXPECTED if claim.startswith(e.claim) and e.where(choices)), None)
