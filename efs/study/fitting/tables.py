"""Which assay is needed: the procedure on each table alone, and on their best features together."""

import numpy as np

from efs.core.network import Network
from efs.methods.registry import RECOMMENDED
from efs.methods.task import Ranking
from efs.study.fitting.procedure import Procedure

TOGETHER = ""  # in place of a table's name
SHORTLIST = 64  # of each table, so that a large one cannot swamp a small one


def rank_by_table(procedure: Procedure) -> dict[str, tuple[Procedure, Ranking[Network]]]:
    """A table is no choice by itself if a feature of another is pinned."""
    cohort = procedure.cohort
    columns = procedure.preparation.columns
    count = max(SHORTLIST, procedure.settings.size or 0, len(cohort.pinned))
    found = {}
    best = []
    for name, recipe in zip(cohort.tables, cohort.recipes, strict=True):
        if (own := columns[recipe.holds(columns)]).size:
            part = procedure.among(own)
            ranking = part.rank(RECOMMENDED)
            best.append(part.preparation.columns[ranking.order[:count]])
            if recipe.holds(np.array(cohort.pinned)).all():
                found[name] = part, ranking
    together = procedure.among(np.concatenate(best))
    return found | {TOGETHER: (together, together.rank(RECOMMENDED))}
