"""How long each stage of a study takes, and so its part of the progress bar."""

from itertools import takewhile

from efs.methods.registry import RECOMMENDED
from efs.runtime.cancel import Progress, part_of
from efs.study.cache import Fits
from efs.study.fitting.plan import Plan
from efs.study.scoring.decoys import DECOY_DRAWS
from efs.study.scoring.evaluation import needs_permutations
from efs.study.scoring.learning import SHARES
from efs.study.scoring.permutation import DEFAULT_PERMUTATIONS
from efs.study.scoring.secondary import SITE_GROUPS, analyses_for


class Schedule:
    def __init__(self, plan: Plan, fits: Fits, progress: Progress = lambda share: None) -> None:
        self._progress = progress
        tests = [test for _, test in plan.splits]
        analyses = analyses_for(plan.cohort, plan.settings, signal=True)
        is_shuffled = needs_permutations(plan.cohort.design, tests)
        later_folds = {
            "shuffles": is_shuffled * DEFAULT_PERMUTATIONS // 2 * len(tests),
            "explanations": 0,
            "secondary": sum(
                SITE_GROUPS if each == "new_site" else len(tests) for each in analyses
            ),
            "decoys": DECOY_DRAWS // 2,
            "signatures": len(plan.settings.signatures) * len(tests),
        }
        one_fold = plan.seconds([RECOMMENDED])
        own = plan.without_rivals
        first, in_all = (sum(each.seconds for each in fits.pending(p)) for p in (own, plan))
        curve = plan.settings.learning_curve * len(tests) * len(SHARES) // 2
        self._seconds = {"folds": first} | {name: n * one_fold for name, n in later_folds.items()}
        self._seconds |= {"rivals": in_all - first, "learning curve": curve * one_fold}

    @property
    def seconds(self) -> float:
        """The whole study takes about so long on one core."""
        return sum(self._seconds.values())

    def stage(self, name: str) -> Progress:
        """A stage that was not foreseen has no part of its own, and starts the progress again."""
        if not self._seconds[name]:
            return self._progress
        start = sum(map(self._seconds.__getitem__, takewhile(name.__ne__, self._seconds)))
        end = start + self._seconds[name]
        return part_of(self._progress, start / self.seconds, end / self.seconds)
