"""More work on a finished study, which needs its data again."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import numpy as np
import pandas as pd
from msgspec import Meta

from efs.data.audit import audit
from efs.data.dataset import Dataset
from efs.data.design import Design
from efs.errors import InputError
from efs.methods.registry import RECOMMENDED
from efs.outcomes.base import Blocks
from efs.runtime.cancel import Progress
from efs.runtime.parallel import Workers
from efs.study.cache import Fits
from efs.study.fitting.cost import fold_seconds, in_parallel
from efs.study.fitting.plan import Plan
from efs.study.fitting.procedure import Sizes
from efs.study.run import carry_out
from efs.study.scoring.permutation import DEFAULT_PERMUTATIONS, shuffled_estimates
from efs.study.source import described
from efs.study.study import Study
from efs.study.views.findings import UNFINISHED
from efs.typecheck import checked

_RERUN = "To test it, run it again first."


def resized(study: Study, dataset: Dataset, size: int, progress: Progress) -> Study:
    """Refit the panel at another size on the study's curves. The folds are not run again."""
    plan = Plan.of(dataset, replace(study.settings, size=size, by_eye=True))
    if size < len(plan.cohort.pinned):
        raise InputError(f"{len(plan.cohort.pinned):,} features are pinned: choose a larger size.")
    everyone = plan.cohort.everyone
    splits = [(np.setdiff1d(everyone, fold.test), fold.test) for fold in study.comparison.folds]
    plan = replace(plan, rounds=[splits], sizes=Sizes([size], study.comparison.sizes))
    stopped = [warning for warning in study.warnings if warning.code in UNFINISHED]
    other = carry_out(plan, Fits.of(study), progress, Workers())
    return replace(other, warnings=(*other.warnings, *stopped))


def describing(study: Study, dataset: Dataset, headings: Sequence[str]) -> Study:
    """Make Table 1 again, with these facts beside those that the study uses."""
    settings = replace(study.settings, describe=tuple(headings))
    rows = pd.Index(dataset.samples).get_indexer(study.source.samples)
    who = described(dataset, rows, study.design, settings)
    who = who._replace(flow=study.source.participants.flow if study.source.participants else [])
    return replace(study, settings=settings, source=replace(study.source, participants=who))


def require_count(count: int) -> None:
    checked("The number of permutations", count, Annotated[int, Meta(ge=1, le=100_000)])


def needs_rerun(study: Study) -> str:
    """Say why shuffles would not be scored as the study was, if they would not."""
    if study.evaluation.rule == "first release":
        return f"This study chose its size in an earlier way. {_RERUN}"
    if study.design.blocks and not study.comparison.blocks:
        return (
            f"This study pooled its sites, whereas samples are now compared within each. {_RERUN}"
        )
    return ""


def _blocks(design: Design) -> np.ndarray:
    return (design.blocks or Blocks.single(len(design))).codes


def run_permutations(
    study: Study,
    dataset: Dataset,
    count: int = DEFAULT_PERMUTATIONS,
    progress: Progress = lambda share: None,
    scheduler: str | None = None,
) -> Study:
    """Run the permutation test, and return the study with its `permuted` filled in."""
    require_count(count)
    if reason := needs_rerun(study):
        raise InputError(reason)
    if not study.is_of(dataset, audit(dataset, study.settings.pinned)):
        raise InputError(
            f"This needs the study's own data, {study.source.name}, read and prepared as it was "
            "then. Load it, or run a new study."
        )
    cohort = Plan.of(dataset, study.settings).cohort
    if not np.array_equal(_blocks(cohort.design), _blocks(study.design)):
        raise InputError(f"This study did not have the sites that the data now have. {_RERUN}")
    count = max(count, study.fewest_shuffles)
    estimates = shuffled_estimates(cohort, study.settings, count, progress, Workers(scheduler))
    return study.with_test(np.array(list(estimates)))


def permutation_seconds(study: Study, count: int) -> float:
    shape = len(study.design), len(study.panel.ranking)
    outputs = study.design.outcome.n_outputs
    each = fold_seconds(shape, outputs, [RECOMMENDED], study.settings.network)
    return in_parallel(count * len(study.comparison.folds) * each)
