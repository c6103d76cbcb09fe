"""New samples' covariates, in the study's codes and units."""

from itertools import permutations
from typing import cast

import numpy as np

from efs.data.dataset import Dataset
from efs.data.facts.column import Fact
from efs.data.facts.covariates import Covariates, folded
from efs.data.facts.units import DATE
from efs.data.options import NeedsChoice, ReadOptions
from efs.data.vocabulary import find_heading
from efs.errors import Finding, InputError
from efs.study.external.predictor import Covariate, Predictor
from efs.study.external.reading import in_unit
from efs.wording import listed, quoted


def new_covariates(predictor: Predictor, dataset: Dataset) -> tuple[Covariates, list[Finding]]:
    trained = predictor.covariates
    facts = dataset.facts
    if absent := [name for name in trained if not facts.find(name)]:
        raise InputError(
            f"{dataset.name} lacks the {'covariates' if absent[1:] else 'covariate'} "
            f"{listed(absent)}, which the model needs. Add a column of that name, left empty where "
            "it is not known."
        )

    blocks = []
    findings: list[Finding] = []
    for name, known in trained.items():
        fact = cast(Fact, facts.find(name))
        unit = predictor.source.units.get(name, "")
        if levels := known.levels:
            _ask_about_categories(fact, levels, dataset.options)
            block = Covariates.coded({name: fact}, {name: levels}).values
        elif unit == DATE:
            block = _dates(fact, known)
        else:
            block = _numbers(fact, known, unit, dataset.options)
        blocks.append(block)
        findings += fact.findings()
        if (gaps := np.isnan(block[:, 0])).any():
            samples = listed(np.array(dataset.samples)[gaps])
            why = "not known, or outside the study's period," if unit == DATE else "not known"
            text = f"{quoted(name)} is {why} in {samples}; the training mean stands in."
            findings.append(Finding("covariate-gaps", text))
    coding = {name: known.levels for name, known in trained.items()}
    return Covariates(coding, np.hstack(blocks)), findings


def _dates(fact: Fact, known: Covariate) -> np.ndarray:
    """Give a column of days. A trend in time says nothing of a date outside the study's period."""
    fact.require_clear()
    is_within = (known.least <= fact.days) & (fact.days <= known.most)
    return np.where(is_within, fact.days, np.nan)[:, None]


def _numbers(fact: Fact, known: Covariate, unit: str, options: ReadOptions) -> np.ndarray:
    """Give a column of numbers in the study's unit."""
    if known.codes:
        _ask_about_codes(fact, known.codes, options)
    if fact.levels and not fact.is_numeric:
        text = f"{quoted(fact.heading)} was a number in the study, but holds {listed(fact.levels)}."
        raise InputError(f"{text} Give numbers, or say what those stand for.", "recode")
    numbers = in_unit(fact, unit)
    margin = 3 * (known.most - known.least)
    far = (numbers < known.least - margin) | (numbers > known.most + margin)
    if far.sum() > fact.given.sum() / 2:
        raise InputError(
            f"{quoted(fact.heading)} is about {np.nanmedian(numbers):.3g} here, but lay between "
            f"{known.least:.3g} and {known.most:.3g} in the study. Give it in the study's unit."
        )
    return numbers[:, None]


def _ask_about_categories(fact: Fact, levels: list[str], options: ReadOptions) -> None:
    fact.require_one_value()
    unseen = [code for code in fact.levels if folded([code])[0] not in folded(levels)]
    if not unseen:
        return
    meanings = [{unseen[0]: level} for level in levels]
    if len(unseen) == len(levels) == 2:
        meanings = [dict(zip(unseen, order, strict=True)) for order in permutations(levels)]
    raise _question(fact, unseen, levels, [*meanings, dict.fromkeys(unseen, "")], options)


def _ask_about_codes(fact: Fact, codes: list[str], options: ReadOptions) -> None:
    """A 1 among 1 and 2 need not be the 1 of a study that had 0 and 1."""
    unseen = [code for code in fact.levels if code not in codes]
    if not unseen or (fact.is_numeric and find_heading(fact.heading, options.recode)):
        return
    if not fact.is_numeric:
        _ask_about_categories(fact, codes, options)
        return
    theirs = sorted(fact.levels, key=lambda code: fact.numbers[fact.codes == code][0])
    meanings = []
    if len(theirs) == len(codes):
        meanings = [dict(zip(theirs, order, strict=True)) for order in (codes, codes[::-1])]
    meanings += [{code: code for code in unseen}, dict.fromkeys(unseen, "")]
    raise _question(fact, unseen, codes, meanings, options)


def _question(
    fact: Fact,
    unseen: list[str],
    known: list[str],
    meanings: list[dict[str, str]],
    options: ReadOptions,
) -> NeedsChoice:
    heading = fact.heading
    choices = {}
    for meaning in meanings:
        words = ", ".join(f"{old} is {new or 'unknown'}" for old, new in meaning.items())
        recode = options.recode | {heading: options.recode.get(heading, {}) | meaning}
        choices[words] = {"recode": recode}
    example = ",".join(f"{old}={new}" for old, new in meanings[0].items())
    question = (
        f"The covariate {quoted(heading)} has {listed(unseen)}, which the study never saw: it had "
        f"{listed(known)}. Say what the codes mean"
    )
    usage = f'such as --recode "{heading}:{example}", with nothing after = for unknown'
    return NeedsChoice(question, "recode", choices, usage)
