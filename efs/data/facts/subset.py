"""Which samples a question is about."""

import operator
from collections.abc import Sequence

import numpy as np

from efs.data.facts.column import Fact
from efs.data.facts.covariates import folded
from efs.data.facts.facts import Facts
from efs.data.facts.numbers import cell_of
from efs.data.question import Condition, Question
from efs.errors import InputError
from efs.wording import listed, quoted

DROPPED = "that were dropped by name"
_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


def exclusions(samples: Sequence[str], facts: Facts, question: Question) -> np.ndarray:
    """Say for each sample why the question leaves it out, or "" if it does not."""
    if unknown := sorted({*question.drop} - {*samples}):
        text = f"There is no sample {listed(unknown, last='or')} to drop. The first ones are"
        raise InputError(f"{text} {listed(samples[:3])}.", "drop")
    causes = np.full(len(samples), "", object)
    for condition in question.conditions:
        fact = facts.find(condition.heading)
        if not fact:
            others = listed(facts, most=20) or "no others"
            text = f"There is no column {quoted(condition.heading)}. The data have {others}."
            raise InputError(text, "only")
        holds = meets(fact, condition)
        causes[(causes == "") & ~fact.given] = f"whose {fact.heading} is not known"
        causes[(causes == "") & ~holds] = f"outside the subset where {condition.in_words}"
    causes[(causes == "") & np.isin(samples, question.drop)] = DROPPED
    if len(samples) and (causes != "").all():
        where = f" {question.subset_in_words}" if question.only else ""
        raise InputError(f"No sample is left{where}. Ask about more of them.", "only")
    return causes


def meets(fact: Fact, condition: Condition) -> np.ndarray:
    """Tell for each sample whether the condition holds. It never does where the fact is unknown."""
    fact.require_one_value()
    if condition.sign in _COMPARISONS:
        return _COMPARISONS[condition.sign](_numbers(fact), _bound(fact, condition))
    is_named = np.isin(fact.codes, _levels_named(fact, condition.wanted))
    return fact.given & (is_named if condition.sign == "=" else ~is_named)


def _numbers(fact: Fact) -> np.ndarray:
    fact.require_clear()
    if not fact.is_numeric:
        raise InputError(
            f"{quoted(fact.heading)} holds no numbers to compare. Name its categories after =, "
            f"from {listed(fact.levels, 20)}.",
            "only",
        )
    return fact.numbers


def _bound(fact: Fact, condition: Condition) -> float:
    cell = cell_of(condition.wanted)
    if not cell or cell.unit not in ("", fact.unit):
        unit = f", in {fact.unit}" if fact.unit else ""
        raise InputError(f"{quoted(str(condition))} takes a plain number{unit}.", "only")
    return cell.as_comma if np.isnan(cell.as_point) else cell.as_point


def _levels_named(fact: Fact, wanted: str) -> list[str]:
    """A category may itself hold a comma, so the longest that fits is taken each time."""
    levels = {_plain(level): level for level in fact.levels}
    parts = wanted.split(",")
    named = []
    while parts:
        texts = (_plain(",".join(parts[:count])) for count in range(len(parts), 0, -1))
        if (text := next((text for text in texts if text in levels), None)) is None:
            raise InputError(
                f"{quoted(fact.heading)} has no {quoted(parts[0])}. It has "
                f"{listed(fact.levels, 20) or 'no values'}.",
                "only",
            )
        named.append(levels[text])
        del parts[: text.count(",") + 1]
    return named


def _plain(level: str) -> str:
    return folded([",".join(part.strip() for part in level.split(","))])[0]


def levels_meeting(fact: Fact, conditions: Sequence[Condition]) -> list[str]:
    holds = np.all([meets(fact, condition) for condition in conditions], axis=0)
    return sorted({*fact.codes[holds]})
