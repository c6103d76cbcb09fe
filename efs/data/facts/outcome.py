"""The outcome that options name, for a training file and a new cohort alike."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from efs.data.facts.facts import Facts
from efs.data.facts.labels import could_be_classes, read_classes, require_comparable
from efs.data.facts.survival import (
    column_named,
    joined_intervals,
    read_survival,
    require_enough_events,
    survival_columns,
)
from efs.data.facts.values import read_values, require_enough_values, value_choices
from efs.data.options import ReadOptions
from efs.errors import Finding
from efs.outcomes import Classes, Outcome, Values


class Reading(NamedTuple):
    options: ReadOptions  # with the outcome's columns spelt out
    outcome: Outcome  # of the samples that have one
    known: np.ndarray  # a mask of those
    findings: list[Finding]


def read_outcome(
    facts: Facts, options: ReadOptions, samples: Sequence[str], rows: np.ndarray | None = None
) -> Reading:
    """Read the label, the value or the survival outcome that the options name, or name a part of.

    `samples` are the names of the facts' `rows`, by default all. The other rows may still say how
    a subject's follow-up ended.
    """
    joining: list[Finding] = []
    if not options.label and not options.value:
        facts, options, joining = joined_intervals(facts, options)
    if rows is not None:
        facts = facts.take(rows)
    names = np.array(samples, object)
    everyone: Outcome
    if options.label:
        candidates = [heading for heading, fact in facts.items() if could_be_classes(fact)]
        label = column_named(options.label, facts, "label", candidates)
        options = replace(options, label=label.heading)
        everyone, known, findings = read_classes(facts, options, names)
        return Reading(options, everyone.take(np.flatnonzero(known)).present(), known, findings)
    if options.value:
        value = column_named(options.value, facts, "value", value_choices(facts))
        options = replace(options, value=value.heading)
        everyone, known, findings = read_values(facts, options, names)
    else:
        options = survival_columns(facts, options)
        everyone, known, findings = read_survival(facts, options, names)
    return Reading(options, everyone.take(np.flatnonzero(known)), known, findings + joining)


def require_learnable(outcome: Outcome, options: ReadOptions) -> None:
    if isinstance(outcome, Classes):
        require_comparable(outcome)
    elif isinstance(outcome, Values):
        require_enough_values(outcome)
    else:
        require_enough_events(outcome, options)
