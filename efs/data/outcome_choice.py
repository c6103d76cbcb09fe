"""Which outcome a file is about, when the user has not said."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from efs.data.facts.column import Fact
from efs.data.facts.facts import Facts
from efs.data.facts.follow_up import entries_for, may_be_follow_up, starts_for, survival_choices
from efs.data.facts.labels import (
    MOST_CLASS_CODES,
    could_be_classes,
    empty_outcomes,
    label_candidates,
    obvious_label,
    require_classes,
)
from efs.data.facts.status import (
    ALIVE,
    DEAD,
    MOST_CODES,
    NO,
    PLAIN_STATUS,
    SURVIVAL,
    YES,
    endpoint_of,
    is_status,
)
from efs.data.facts.units import DAYS
from efs.data.facts.values import value_choices
from efs.data.options import NeedsChoice, ReadOptions
from efs.data.samples import Layout, SampleSet
from efs.data.vocabulary import (
    CASE,
    CLASS,
    CLASS_LIKE,
    CLINICAL,
    CONTROL,
    SAMPLE_FACT,
    UNQUALIFIED_CLASS,
)
from efs.errors import InputError
from efs.wording import counted, listed, quoted

OUTER = 20  # columns at either end of the block, among which class codes may stand
SIZEABLE = 5  # samples of a class, for it to be a likely question beside survival


class NoOutcome(InputError):
    """None was named, and nothing in the table could be one."""


def choose_outcome(samples: SampleSet, facts: Facts, options: ReadOptions) -> ReadOptions:
    """With a label, a value or a status named. Raises the question where there is real doubt."""
    if options.value or options.time or options.event:
        return options
    if wanted := options.label or _layout(samples).label:
        if not facts.find(wanted):
            raise _no_label(samples, facts, f"There is no column or row {quoted(wanted)}.", wanted)
        return replace(options, label=wanted)

    label = _obvious(samples, facts)
    own = _own_survival(facts)
    pairs = own or survival_choices(facts)
    is_plain = bool(label and _is_plain_label(facts[label]))
    if pairs and label != "class" and (own or not is_plain):
        return replace(options, time=pairs[0][0], event=pairs[0][1])
    if pairs and label and label not in CLASS and label not in UNQUALIFIED_CLASS:
        time, status = pairs[0]
        if not _has_two_sizeable_classes(facts[label]):
            return replace(options, time=time, event=status)
        raise _survival_or_classes(time, status, label)
    if "value" in facts and facts["value"].is_numeric and not is_plain:
        return replace(options, value="value")
    if not is_plain and (label or not any(map(_is_plain_label, facts.values()))):
        _ask_if_survival(samples, facts, label)
    if label:
        return replace(options, label=label)
    unclear = label_candidates(_unasked(samples, facts))
    problem = (
        "It is not clear which column is the label." if unclear else "No label column was found."
    )
    if empty := empty_outcomes(facts):
        problem = f"No sample has a value in {listed(empty)}. {problem}"
    raise _no_label(samples, facts, problem, None)


def _own_survival(facts: Facts) -> list[tuple[str, str]]:
    """Find the product's own headings, "time" with any unit and "event", however few the times."""
    if "event" not in facts or not is_status(facts["event"]):
        return []
    times = ["time", *(f"time ({unit})" for unit in DAYS)]
    return [(time, "event") for time in times if time in facts and facts[time].is_numeric]


def _has_two_sizeable_classes(fact: Fact) -> bool:
    sizes = Counter(filter(None, fact.labels)).values()
    return sum(size >= SIZEABLE for size in sizes) > 1


def _survival_or_classes(time: str, status: str, label: str) -> NeedsChoice:
    choices = {
        f"Survival: {time} and {status}": {"time": time, "event": status},
        f"Classes: {label}": {"label": label},
    }
    question = (
        f"The outcome could be survival, from {quoted(time)} and {quoted(status)}, or the classes "
        f"in {quoted(label)}. Say which it is"
    )
    usage = f'--time "{time}" --event "{status}"; or --label "{label}"'
    return NeedsChoice(question, "time", choices, usage)


def label_choices(samples: SampleSet, facts: Facts) -> list[str]:
    """Whatever the user could name as the label, class codes among the numbers included."""
    choices = [heading for heading, fact in facts.items() if could_be_classes(fact)]
    outer = _outer_columns(samples)
    whole = {name: numbers for name, numbers in outer.items() if not (numbers % 1).any()}
    # In a table of counts, any gene that is hardly read would pass for class codes.
    are_counts = np.mean(np.concatenate([*outer.values()]) % 1 == 0) > 0.3
    if not are_counts or (
        len(outer) == len(samples.features) and _layout(samples).samples_in == "rows"
    ):
        for name, numbers in whole.items():
            codes, sizes = np.unique(numbers, return_counts=True)
            if 1 < len(codes) <= MOST_CLASS_CODES and sizes.min() > 1:
                choices.append(name)
    return list(dict.fromkeys(choices))


def _obvious(samples: SampleSet, facts: Facts) -> str | None:
    every = _unasked(samples, facts)
    from_sheet = {h: every[h] for h in _layout(samples).sheet_headings or () if h in every}
    # The sheet comes first, unless only the data file has a heading such as "class".
    headed = {h for h, fact in every.items() if h in CLASS_LIKE and fact.given.any()}
    sheet_has, any_has = bool(headed & {*from_sheet}), bool(headed)
    return obvious_label(from_sheet if from_sheet and sheet_has == any_has else every)


def _unasked(samples: SampleSet, facts: Facts) -> dict[str, Fact]:
    """A dose or a grade among the features can be chosen, but is never taken unasked."""
    passed_over = {heading for heading in _layout(samples).not_features if heading in SAMPLE_FACT}
    return {heading: fact for heading, fact in facts.items() if heading not in passed_over}


def _is_plain_label(fact: Fact) -> bool:
    if fact.heading in CLASS:
        return True
    return fact.heading in CLASS_LIKE and not is_status(fact) and not _may_be_status(fact, True)


def _may_be_status(fact: Fact, only_if_headed: bool = False) -> bool:
    """Two codes that do not say what they are, as "tumour" and "normal" or "male" do."""
    if is_status(fact):
        return True
    heading = fact.heading
    is_headed = heading in PLAIN_STATUS or heading in SURVIVAL or endpoint_of(heading)
    if only_if_headed and not is_headed:
        return False
    if len(fact.levels) <= MOST_CODES and any(c in DEAD or c in ALIVE for c in fact.levels):
        return True
    named = [
        level for level in fact.levels if len(level) > 1 and level not in YES and level not in NO
    ]
    says_classes = any(level in CASE or level in CONTROL or level in SAMPLE_FACT for level in named)
    common = [size for size in Counter(fact.codes[fact.given]).values() if size > 1]
    return len(common) == 2 and not says_classes and fact.heading not in CLINICAL


def _ask_if_survival(samples: SampleSet, facts: Facts, label: str | None) -> None:
    """Whatever the language: what may be a status, beside what may be a time, is no two classes."""
    others = [label] if label else label_candidates(_unasked(samples, facts))
    statuses = [heading for heading, fact in facts.items() if is_status(fact)]
    statuses += [heading for heading in others if _may_be_status(facts[heading])]
    times = [h for h, fact in facts.items() if h not in statuses and may_be_follow_up(fact)]
    times = [h for h in times if facts[h].kind != "date" or starts_for(facts[h], facts)]
    if statuses:
        times = [h for h in facts if h not in times and entries_for(facts[h], facts)] + times
    times = times or _layout(samples).possible_times
    if not statuses or not times:
        return
    status = statuses[0]
    choices: dict[str, dict[str, Any]] = {
        f"Survival: {time} and {status}": {"time": time, "event": status} for time in times[:8]
    }
    others = others or [status]
    choices |= {f"Classes: {name}": {"label": name} for name in others}
    question = (
        f"{quoted(status)} may be a status that goes with a time, such as "
        f"{listed(times, 3, 'or')}. Say whether the outcome is survival or classes"
    )
    usage = f'--time "{times[0]}" --event "{status}"; or --label with {listed(others, 20, "or")}'
    raise NeedsChoice(question, "time", choices, usage)


def _no_label(samples: SampleSet, facts: Facts, problem: str, wanted: str | None) -> InputError:
    candidates = [] if wanted else label_candidates(_unasked(samples, facts))
    if choices := candidates or label_choices(samples, facts):
        return NeedsChoice(f"{problem} Choose the one that holds the classes", "label", choices)
    for name, numbers in _outer_columns(samples).items():
        if name in CLASS_LIKE and not wanted:
            require_classes(Counter(map(str, numbers)), name)
    if (headings := _layout(samples).sheet_headings) is not None:
        if not wanted and (values := value_choices(facts)):
            return NeedsChoice(f"{problem} To predict a value, choose it", "value", values)
        matched = len(samples.samples) if samples.unlisted is None else sum(samples.unlisted == "")
        return InputError(
            f"{problem} The sample sheet has {listed(headings) or 'ids only'}, and for "
            f"the {counted(matched, 'sample')} that it matches, none holds two classes.",
            "labels",
        )
    return (InputError if wanted else NoOutcome)(
        f"{problem} Add a sample sheet that gives each sample's id and class, or put "
        "the classes in a column or row called 'class'. For a continuous outcome, name its "
        "column as the value.",
        "labels",
    )


def _outer_columns(samples: SampleSet) -> dict[str, np.ndarray]:
    """Return the numbers of the features at either end of the first table, without their gaps."""
    first = samples.only_table(0)
    every = range(len(first.features))
    outer = {
        first.features[at]: first.values[:, at] for at in sorted({*every[:OUTER], *every[-OUTER:]})
    }
    return {name: numbers[~np.isnan(numbers)] for name, numbers in outer.items()}


def _layout(samples: SampleSet) -> Layout:
    assert samples.layout, "only a file leaves its outcome open"
    return samples.layout
