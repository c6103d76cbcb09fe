"""What is finished of a study that is under way, as the smaller study that it is."""

from dataclasses import replace
from itertools import takewhile

from efs.methods.folds import Split
from efs.methods.registry import RECOMMENDED
from efs.study.cache import Fits
from efs.study.fitting.plan import Plan
from efs.study.run import conclude, suspects_in
from efs.study.scoring.evaluation import needs_permutations
from efs.study.study import Study


class Provisional:
    def __init__(self, plan: Plan, fits: Fits) -> None:
        self._plan = plan
        self._fits = fits
        self._reported = self._rounds_done()

    def newer(self) -> Study | None:
        """Give a study after the first round and whenever the rounds have doubled, but the last.

        There is none while a permutation test or another explanation could take its signal away.
        """
        plan = self._plan
        fits = self._fits
        done = self._rounds_done()
        is_due = max(2 * self._reported, 1) <= done < len(plan.rounds)
        if not (is_due and fits.ranked and fits.markers):
            return None
        self._reported = done

        settings = replace(plan.settings, methods=(), repeats=done)
        plan = replace(plan, settings=settings, rounds=plan.rounds[:done])
        tests = [test for _, test in plan.splits]
        if not tests or needs_permutations(plan.cohort.design, tests):
            return None
        study = conclude(plan, fits)
        is_open = study.evaluation.rule == "permutations" or suspects_in(study, plan)
        return None if is_open else study

    def _rounds_done(self) -> int:
        def is_finished(splits: list[Split]) -> bool:
            return all(RECOMMENDED in self._fits.fold(test).rankings for _, test in splits)

        return len([*takewhile(is_finished, self._plan.rounds)])
