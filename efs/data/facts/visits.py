"""Visits: a column that crosses the subjects, where each subject has one outcome."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from efs.data.facts.column import Fact
from efs.data.facts.covariates import folded
from efs.data.facts.subjects import subject_numbers
from efs.data.options import NeedsChoice
from efs.data.vocabulary import Mention
from efs.outcomes import Outcome
from efs.wording import quoted

MOST_VISITS = 20
_REPLICATE = Mention(r"\brep|techn|aliquot|inject|duplic")
_BASELINE = Mention(
    r"base ?line|\bbl\b|\bpre|before|screening|initial|\bvor|avant|antes|prima|basal|inclusion"
)


def visit_among(free: Mapping[str, Fact], subject: Fact, outcome: Outcome) -> str | None:
    subjects = subject_numbers(subject)
    outcomes = pd.DataFrame(outcome.numbers).groupby(subjects).nunique().max(axis=1)
    if (outcomes > 1).mean() > 0.1:
        return None
    found = [
        fact
        for fact in free.values()
        if fact.heading not in _REPLICATE and _crosses(fact, subjects)
    ]
    return min(found, key=lambda fact: len(fact.levels)).heading if found else None


def _crosses(fact: Fact, subjects: np.ndarray) -> bool:
    """Most subjects have several of its levels, and seldom one of them twice."""
    if not 1 < len(fact.levels) <= min(MOST_VISITS, (subjects.max() + 1) / 2):
        return False
    visits = pd.Series(fact.codes[fact.given]).groupby(subjects[fact.given]).nunique()
    return bool((visits > 1).sum() > subjects.max() / 2 and visits.sum() >= 0.45 * len(subjects))


def visits_in_order(visit: Fact) -> list[str]:
    """The likeliest baseline first."""

    def lateness(level: str) -> tuple[bool, float, str]:
        number = re.search(r"(?<![^\s_])-?\d+|\d+", level)
        return level not in _BASELINE, float(number[0]) if number else np.inf, level

    return sorted(visit.levels, key=lateness)


def is_baseline(visit: Fact, level: str) -> np.ndarray:
    """For each sample, whether it is of that visit."""
    if not (found := folded(visit.codes) == folded([level])[0]).any():
        question = f"{quoted(visit.heading)} has no visit {quoted(level)}. Choose the baseline"
        raise NeedsChoice(question, "baseline", visits_in_order(visit))
    return found
