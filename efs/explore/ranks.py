"""What a study made of each feature."""

import numpy as np
import pandas as pd

from efs.methods.registry import RECOMMENDED
from efs.study.study import Study
from efs.study.views.effects import is_pinned
from efs.study.views.tables import chosen_by_folds, without_shares_of_pins


def study_ranks(study: Study) -> pd.DataFrame:
    """A row a feature: a rank under each method's name, `chosen_by_folds` and `pinned`.

    The rivals rank only in the folds, so theirs is a median, and a gap beyond the ranks kept.
    """
    panel = study.panel
    comparison = study.comparison
    n = len(study.source.features)
    # The features of tables that the panel does without come last, with no score.
    ranks = {RECOMMENDED: _ranks(panel.ranking[~np.isnan(panel.scores)])}
    for method in comparison.methods[1:]:
        folds = pd.concat([_ranks(fold.rankings[method]) for fold in comparison.folds], axis=1)
        medians = folds.fillna(np.inf).quantile(0.5, axis=1, interpolation="lower")
        ranks[method] = medians[np.isfinite(medians)]
    table = pd.DataFrame(ranks).rename(columns=comparison.names).reindex(range(n)).astype("Int64")
    table[is_pinned(study)] = pd.NA  # they were put first, and no method ranked them there
    table = table.assign(chosen_by_folds=chosen_by_folds(study), pinned=is_pinned(study))
    return without_shares_of_pins(table)


def _ranks(order: np.ndarray) -> pd.Series:
    return pd.Series(np.arange(1, len(order) + 1), order)
