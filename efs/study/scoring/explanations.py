"""What else could explain a panel: the study again, with each suspect as a covariate."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from efs.core.network import answers
from efs.data.design import Design
from efs.data.facts.covariates import Covariates
from efs.data.vocabulary import find_heading
from efs.methods.covariate_model import CovariateModel
from efs.methods.folds import Split
from efs.runtime.cancel import Progress, part_of
from efs.runtime.parallel import Workers
from efs.study.fitting.plan import Plan
from efs.study.scoring.evaluation import evaluate
from efs.study.scoring.secondary import Performance, held_out_of
from efs.study.scoring.suspects import LEVEL, MISSING, Suspect
from efs.wording import quoted

MOST_OTHERS = 2  # that are tried of the suspects that the outcome may have caused
# Nothing can add to a fact that all but gives the outcome, so the score must follow it closely.
COMPLETE = 0.95
FOLLOWS_CLOSELY = 0.005
_IN_WORDS = {
    LEVEL: "each sample's overall level",
    MISSING: "each sample's share of missing values",
}


@dataclass(frozen=True)
class Explanation:
    facts: tuple[str, ...]  # their headings
    derived: tuple[str, ...]  # "level" or "missing", which come from the measurements
    comes_first: bool  # the outcome cannot have caused it, and the user has not said otherwise
    alone: Performance  # this and the next with any of the study's covariates
    with_panel: Performance
    panel_adds: bool

    @property
    def names(self) -> tuple[str, ...]:
        return *self.facts, *self.derived

    @property
    def in_words(self) -> str:
        return " and ".join([*map(quoted, self.facts), *(_IN_WORDS[n] for n in self.derived)])

    @property
    def takes_the_signal(self) -> bool:
        return self.comes_first and not self.panel_adds

    def summary(self) -> dict[str, Any]:
        """Give an entry of the JSON's `other_explanations`."""
        return {
            "column": " + ".join(self.names),
            "estimate": self.alone.estimate,
            "signal_beyond": self.panel_adds,
            "with_panel": self.with_panel.estimate,
            "comes_first": self.comes_first,
        }


def explanations_of(
    plan: Plan, suspects: list[Suspect], progress: Progress, workers: Workers
) -> tuple[Explanation, ...]:
    """Try each suspect that could take the signal, those together, and the likeliest others."""
    consequence = plan.settings.consequence
    suspects = [
        replace(each, comes_first=False) if find_heading(each.name, consequence) else each
        for each in suspects
    ]
    first = [each for each in suspects if each.comes_first]
    others = [each for each in suspects if not each.comes_first][:MOST_OTHERS]
    trials = [[each] for each in first] + [first] * (len(first) > 1) + [[each] for each in others]
    found: list[Explanation] = []
    for done, trial in enumerate(trials):
        share = part_of(progress, done / len(trials), (done + 1) / len(trials))
        explanation = _tried(plan, trial, share, workers)
        is_complete = explanation.alone.estimate >= COMPLETE
        if is_complete and max(each.p_value for each in trial) >= FOLLOWS_CLOSELY:
            continue
        found.append(explanation)
        if explanation.takes_the_signal:
            break
    return tuple(found)


def _tried(plan: Plan, trial: list[Suspect], progress: Progress, workers: Workers) -> Explanation:
    """Run the study again with the suspects as covariates.

    The level would then hide any marker beside it. So it is divided out instead, and the features
    whose gaps would give it away are left out.
    """
    cohort = plan.cohort
    allowed = _allowing_for(cohort.design, [each for each in trial if not each.is_level])
    cohort = replace(cohort, design=allowed)
    if any(each.is_level for each in trial):
        recipes = (replace(r, normalise="median") if r.keeps_level else r for r in cohort.recipes)
        kept = np.setdiff1d(cohort.columns, [i for each in trial for i in each.fading])
        columns = kept if kept.size else cohort.columns
        cohort = replace(cohort, recipes=tuple(recipes), columns=columns)
    held = held_out_of(cohort, plan.settings, plan.splits, plan.sizes.candidates, progress, workers)
    together = evaluate(held)
    alone = _by_covariates(_allowing_for(plan.cohort.design, trial), plan.splits)
    return Explanation(
        facts=tuple(each.name for each in trial if each.is_fact),
        derived=tuple(dict.fromkeys(each.name for each in trial if not each.is_fact)),
        comes_first=trial[0].comes_first,
        alone=Performance.of(evaluate(held.of_predictions([1], alone[None]))),
        with_panel=Performance.of(together),
        panel_adds=together.signal,
    )


def _allowing_for(design: Design, suspects: list[Suspect]) -> Design:
    parts = [*filter(None, [design.covariates]), *(each.covariate for each in suspects)]
    if not parts:
        return design
    blocks = [block for part in parts for block in part.levels.values()]
    levels = {str(number): block for number, block in enumerate(blocks)}
    return replace(design, covariates=Covariates(levels, np.hstack([p.values for p in parts])))


def _by_covariates(design: Design, splits: list[Split]) -> np.ndarray:
    """Predict each split's test samples from the covariates alone."""
    assert design.covariates
    predicted = []
    for rows, test in splits:
        model = CovariateModel.fit(np.empty((len(rows), 0), np.float32), design.take(rows))
        predicted.append(answers(model.offset(design.covariates.values[test])))
    return np.concatenate(predicted)
