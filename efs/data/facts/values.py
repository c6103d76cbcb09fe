"""A number for each sample, as the outcome."""

import numpy as np

from efs.data.facts.column import Fact
from efs.data.facts.facts import Facts
from efs.data.facts.follow_up import survival_choices
from efs.data.facts.grades import grades_of, is_graded
from efs.data.options import ReadOptions
from efs.data.vocabulary import ANY_ID
from efs.errors import Finding, InputError
from efs.outcomes import Values
from efs.wording import counted, listed, quoted

FEWEST_VALUES = 8


def value_choices(facts: Facts) -> list[str]:
    return [heading for heading, fact in facts.items() if is_continuous(fact) or is_graded(fact)]


def is_continuous(fact: Fact) -> bool:
    return fact.is_numeric and len(fact.levels) >= FEWEST_VALUES and fact.heading not in ANY_ID


def read_values(
    facts: Facts, options: ReadOptions, samples: np.ndarray
) -> tuple[Values, np.ndarray, list[Finding]]:
    """All samples' outcome, which of them have one, and findings."""
    fact = facts[str(options.value)]
    fact.require_clear()
    heading = quoted(fact.heading)
    numbers, findings = _numbers_of(fact)
    if options.log_value and (wrong := numbers <= 0).any():
        text = f"{heading} is 0 or less in {listed(samples[wrong])}, so it has no log."
        raise InputError(text, "log_value")

    if (lacking := np.isnan(numbers)).any():
        text = f"Left out {counted(lacking.sum(), 'sample')} with no {heading}"
        findings.append(Finding("no-outcome", f"{text}: {listed(samples[lacking])}."))
    if fact.heading in dict(survival_choices(facts)):
        text = (
            f"{heading} is a follow-up time. As a plain value, a short follow-up counts as an "
            "early event: choose it with its status, as a survival outcome."
        )
        findings.append(Finding("time-as-value", text, "time"))
    y = np.log10(numbers) if options.log_value else numbers
    return Values(fact.heading, y, options.log_value), ~lacking, findings


def _numbers_of(fact: Fact) -> tuple[np.ndarray, list[Finding]]:
    """Return a column's own numbers, or else those of its grades."""
    grades = grades_of(fact)
    unordered = [level for level in fact.levels if level not in grades]
    if fact.is_numeric and (unordered or not np.isnan(fact.numbers[fact.given]).any()):
        return fact.numbers, list(fact.findings())
    heading = quoted(fact.heading)
    if fact.kind == "date":
        raise InputError(f"{heading} holds dates. Give an age or a duration instead.", "value")
    if unordered:
        raise InputError(
            f"A value is a number or an ordered grade, and {heading} holds {listed(unordered)}, "
            f'with no known order. Give each a number, as in "{fact.heading}:{unordered[0]}=1", or '
            "use the column as a label.",
            "recode",
        )
    numbers = np.array([grades.get(code, np.nan) for code in fact.codes])
    ordered = sorted((number, level) for level, number in grades.items() if not np.isnan(number))
    given = ", ".join(f"{quoted(level)} = {number:g}" for number, level in ordered)
    text = f"The grades in {heading} are taken as numbers: {given}."
    return numbers, [Finding("grades", text, "recode")] if ordered else []


def require_enough_values(outcome: Values) -> None:
    different = len(set(outcome.y))
    if len(outcome) >= FEWEST_VALUES and different >= 3:
        return
    way_out = f"A value needs 3 or more in {FEWEST_VALUES} samples; two are classes, for a label."
    if different == 1:
        way_out = "It is constant, so there is nothing to predict."
    found = f"{counted(different, 'different number')} in {counted(len(outcome), 'sample')}"
    raise InputError(f"{quoted(outcome.name)} has {found}. {way_out}", "value")
