"""Each table's score alone, and that of all together, on the same folds and samples."""

from efs.data.design import Design
from efs.outcomes.base import Blocks
from efs.study.fitting.fold import Fold
from efs.study.scoring.asides import Aside
from efs.study.scoring.evaluation import evaluate
from efs.study.scoring.held_out import Candidate, HeldOut, candidates_of, comparable


def table_scores(
    folds: list[Fold], design: Design, sizes: list[int], seed: int, blocks: Blocks | None
) -> dict[str, Aside]:
    """Each pays for the choice of its own size."""
    blocks = blocks and blocks.counting(comparable(design))
    candidates = candidates_of(folds, sizes)
    scores = {}
    for name in folds[0].tables:
        if all(name in fold.tables for fold in folds):
            own = [each for each in candidates if each.table == name] or [Candidate(name, sizes[0])]
            found = evaluate(HeldOut.among(folds, design, own, seed, blocks))
            scores[name] = Aside(found.estimate, found.interval, found.chance)
    return scores
