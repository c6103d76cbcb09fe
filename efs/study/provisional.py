"""What is finished of a study that is under way, as the smaller study that it is."""

from dataclasses import replace
from itertools import takewhile

from efs.methods.folds import Split
from efs.methods.registry import RECOMMENDED
from efs.study.cache import Fits
from efs.study.fitting.plan import Plan
from efs.study.run import conclude
from efs.study.scoring.evaluation import needs_permutations
from efs.study.study import Study


class Provisional:
    def __init__(self, plan: Plan, fits: Fits) -> None:
        self._plan = plan
        self._fits = fits
        self._reported = self._rounds_done()

    def newer(self) -> Study | None:
        """Give a study after the first round, whenever the rounds have doubled, and after the last.

        A study that a permutation test decides has none.
        """
        plan = self._plan
        fits = self._fits
        done = self._rounds_done()
        is_due = done > self._reported and done >= min(2 * self._reported, len(plan.rounds))
        if not (is_due and fits.ranked and fits.markers):
            return None
        self._reported = done

        tests = [test for splits in plan.rounds[:done] for _, test in splits]
        wanted = plan.settings
        methods = [m for m in wanted.methods if all(m in fits.fold(t).rankings for t in tests)]
        repeats = wanted.repeats if done == len(plan.rounds) else done
        settings = replace(wanted, methods=tuple(methods), repeats=repeats)
        if not tests or settings == wanted or needs_permutations(plan.cohort.design, tests):
            return None
        study = conclude(replace(plan, settings=settings, rounds=plan.rounds[:done]), fits)
        return None if study.evaluation.rule == "permutations" else study

    def _rounds_done(self) -> int:
        def is_finished(splits: list[Split]) -> bool:
            return all(RECOMMENDED in self._fits.fold(test).rankings for _, test in splits)

        return len([*takewhile(is_finished, self._plan.rounds)])
