"""Which columns could hold the classes, and what those are."""

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from efs.data.facts.column import ALLELES, Fact
from efs.data.facts.facts import Facts
from efs.data.facts.follow_up import survival_choices
from efs.data.facts.numbers import cell_of
from efs.data.names import repeated
from efs.data.options import NeedsChoice, ReadOptions
from efs.data.quality import failed_by
from efs.data.reading.limits import MAX_CLASSES
from efs.data.reading.parsing.cells import plainly
from efs.data.reading.parsing.table import Notes
from efs.data.vocabulary import (
    ANY_ID,
    BATCH,
    CLASS,
    CLASS_LIKE,
    DESCRIPTION,
    DESIGN,
    FEATURE_FACT,
    OUTCOME,
    SAMPLE_ID,
    SEX,
    SEXES,
    SUBJECT,
    Meaning,
    find_heading,
    look_like_ids,
    words,
)
from efs.errors import Finding, InputError
from efs.outcomes import Classes
from efs.wording import counted, listed, quoted

NEVER_CLASSES = Meaning.any_of(ANY_ID, BATCH, DESCRIPTION, DESIGN, FEATURE_FACT, SAMPLE_ID, SUBJECT)
MOST_CLASS_CODES = 10
_SITE = Meaning(rf"({BATCH.pattern})( .*|\d+)?")


def label_candidates(facts: Mapping[str, Fact]) -> list[str]:
    """The columns that could be taken for the classes without being named."""
    return [h for h, fact in facts.items() if not _never_classes(fact) and could_be_classes(fact)]


def candidates_in(notes: Notes) -> list[str]:
    """The same, before it is known that the notes are about samples."""
    return label_candidates({heading: Fact(heading, note) for heading, note in notes.items()})


def _never_classes(fact: Fact) -> bool:
    """A column called "Sample" holds classes, if what it holds is no ids."""
    if words(fact.heading) == "sample":
        return look_like_ids(fact.written)
    return fact.heading in NEVER_CLASSES or bool(failed_by(fact.heading, fact.written).any())


def could_be_classes(fact: Fact) -> bool:
    if len(set(fact.written)) > 2 * MAX_CLASSES:
        return False
    sizes = Counter(label for label in fact.labels if label)
    shared = [size for size in sizes.values() if size > 1]
    enough = len(shared) > 1 and sum(shared) > sizes.total() / 2
    return enough and len(sizes) <= MAX_CLASSES and not _is_continuous(sizes)


def obvious_label(facts: Mapping[str, Fact]) -> str | None:
    """Give the column of classes, or None if the user must be asked."""
    if "class" in facts and facts["class"].given.any():
        return "class"
    candidates = label_candidates(facts)
    empty = empty_outcomes(facts)
    for meaning in (CLASS, CLASS_LIKE, None):
        fitting = [heading for heading in candidates if meaning is None or heading in meaning]
        if meaning is not CLASS and any(meaning is None or h in CLASS_LIKE for h in empty):
            return None
        if meaning is None and any(_is_sex_or_site(facts[heading]) for heading in fitting):
            return None
        # Two spellings of one grouping, such as 0/1 and healthy/ill, leave nothing to ask.
        if len({pd.factorize(facts[heading].written)[0].tobytes() for heading in fitting}) == 1:
            return min(fitting, key=lambda heading: facts[heading].is_numeric)
        if fitting:
            return None
        # A faulty "diagnosis" is refused for its fault, rather than passed over for "sex".
        if meaning is CLASS_LIKE and (faulty := [h for h in facts if h in CLASS_LIKE]):
            return None if candidates else faulty[0]
    return None


def empty_outcomes(facts: Mapping[str, Fact]) -> list[str]:
    """Give the columns that are headed as an outcome and hold nothing."""
    return [h for h, fact in facts.items() if h in OUTCOME and not fact.given.any()]


def _is_sex_or_site(fact: Fact) -> bool:
    """Tell by the heading or the values, such as "Hospital A", that this is seldom the question."""
    if fact.heading in SEX or all(level in SEXES for level in fact.levels):
        return True
    return all(level in _SITE for level in fact.levels) or fact.heading in _SITE


def read_classes(
    facts: Facts, options: ReadOptions, samples: np.ndarray
) -> tuple[Classes, np.ndarray, list[Finding]]:
    """All samples' classes as the user has merged them, which samples have one, and findings."""
    fact = facts[str(options.label)]
    fact.require_one_value()
    sizes = Counter(fact.labels[fact.labels != ""])
    require_classes(sizes, fact.heading)
    _ask_about_case(fact, sizes, options)
    findings = [*fact.findings(), *_spelling_findings(fact, sizes)]
    if (lacking := fact.labels == "").any():
        text = (
            f"Left out {counted(lacking.sum(), 'sample')} with no class in "
            f"{quoted(fact.heading)}: {listed(samples[lacking])}."
        )
        findings.append(Finding("no-class", text))
    if unknown := sorted(set(options.classes) - set(sizes)):
        text = f"Merged or dropped earlier, but no class of these data: {listed(unknown)}."
        findings.append(Finding("absent-classes", text))
    for time in [time for time, event in survival_choices(facts) if event == fact.heading]:
        text = (
            f"{quoted(fact.heading)} and {quoted(time)} make a survival outcome. As classes, "
            "someone followed for a month counts the same as someone followed for years: consider "
            "using the time too."
        )
        findings.append(Finding("status-as-class", text, "time"))
    labels = np.array([options.classes.get(label, label) or "" for label in fact.labels], str)
    return Classes.of(labels, fact.heading), labels != "", findings


def _ask_about_case(fact: Fact, sizes: Counter[str], options: ReadOptions) -> None:
    """Where neither of two spellings is a stray."""
    is_answered = find_heading(fact.heading, options.recode) or options.classes
    usual = dict(zip(fact.labels, fact.codes, strict=True))
    twins = repeated(filter(None, usual.values()))
    alike = sorted(name for name in sizes if usual[name] in twins)
    if is_answered or not alike or len(alike) == len(sizes) == 2:
        return
    merged = {
        text: code for text, code in zip(fact.texts, fact.codes, strict=True) if code in twins
    }
    answers = {"They are the same": merged, "They differ": {name: name for name in alike}}
    choices = {
        what: {"recode": options.recode | {fact.heading: meant}} for what, meant in answers.items()
    }
    same, differ = (
        ",".join(f"{old}={new}" for old, new in each.items()) for each in answers.values()
    )
    question = f"The classes {listed(alike)} differ only in case. Say whether they are the same"
    usage = f'--recode "{fact.heading}:{same}" if so, or else --recode "{fact.heading}:{differ}"'
    raise NeedsChoice(question, "recode", choices, usage)


def _spelling_findings(fact: Fact, sizes: Counter[str]) -> Iterator[Finding]:
    heading = quoted(fact.heading)
    if "NA" in sizes:
        yield Finding(
            "na-class",
            f"'NA' in {heading} was read as a class, since only one other is there. If it means "
            "that the class is unknown, these samples cannot be compared with the rest.",
        )
    strays = {(a, b) for a, b in zip(fact.texts, fact.labels, strict=True) if a and b and a != b}
    if strays:
        pairs = ", ".join(f"{quoted(stray)} as {quoted(usual)}" for stray, usual in sorted(strays))
        yield Finding("stray-spelling", f"In {heading}, read {pairs}.")
    plain = {name: "".join(plainly(name).split()).rstrip(".") for name in sizes}
    twins = repeated(plain.values())
    if alike := sorted(n for n in sizes if plain[n] in twins and not ALLELES.fullmatch(n)):
        yield Finding(
            "alike-classes",
            f"The classes {listed(alike)} are spelled almost alike, and were kept apart. "
            "Merge them if they are the same.",
            "classes",
        )


def require_comparable(outcome: Classes) -> None:
    sizes = Counter(outcome.labels.tolist())
    heading = quoted(outcome.name)
    if len(sizes) == 1:
        raise InputError(
            f"Only one class is there: {heading} is {quoted(outcome.labels[0])} in every sample, "
            "so there is nothing to tell apart. Choose another label, or add another class.",
            "label",
        )
    if sum(size > 1 for size in sizes.values()) < 2:
        found = ", ".join(f"{quoted(name)} has {size}" for name, size in sizes.most_common(5))
        raise InputError(
            f"It takes two classes with at least two samples each, but by {heading}, "
            f"{found or 'no sample has a class'}. Choose another label, or add samples.",
            "label",
        )


def _is_continuous(sizes: Counter[str]) -> bool:
    cells = [cell for name in sizes if (cell := cell_of(name)) and not cell.unit]
    if len(cells) <= 0.9 * len(sizes):
        return False
    whole = all(name.lstrip("+-").isdecimal() for name in sizes)
    crowded = whole and sizes.total() >= 5 * len(sizes) and len(sizes) <= 3 * MOST_CLASS_CODES
    return (len(sizes) > MOST_CLASS_CODES and not crowded) or len(sizes) > max(sizes.total() / 2, 3)


def require_classes(sizes: Counter[str], heading: str) -> None:
    if _is_continuous(sizes):
        question = (
            f"{quoted(heading)} has {len(sizes):,} different numbers, so it is no label but a "
            "continuous outcome. To predict it as a value, choose it"
        )
        raise NeedsChoice(question, "value", [heading])
    if len(sizes) > MAX_CLASSES:
        raise InputError(
            f"{quoted(heading)} has {len(sizes):,} different values, and the limit is "
            f"{MAX_CLASSES} classes. If they are ids, choose another label.",
            "label",
        )
