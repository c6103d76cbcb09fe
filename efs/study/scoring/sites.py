"""Each site's score, by the panel of the other sites."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from msgspec import Meta

from efs.study.scoring.evaluation import Score, evaluate
from efs.study.scoring.held_out import HeldOut, having


@dataclass(frozen=True)
class SiteScore:
    name: str
    samples: Annotated[int, Meta(ge=1)]
    score: Score
    interval: tuple[Score, Score]
    counts: bool  # towards the verdict. With one class, the score is only that class's recall.


def site_scores(held: HeldOut) -> tuple[SiteScore, ...]:
    assert held.design.sites is not None
    at = held.best
    scores = []
    for name in sorted({*held.design.sites[held.rows]}):
        is_scored = having(held.design, held.table)
        is_there = held.design.sites == name
        entries = np.flatnonzero(
            (is_there if is_scored is None else is_there & is_scored)[held.rows]
        )
        if not len(entries):
            continue
        design = replace(held.design.take(held.rows[entries]), sites=None)
        if (varies := design.outcome.varies) or design.outcome.kind == "classes":
            outputs = held.outputs[at, entries]
            predicted = held.predicted[at, entries][None]
            found = evaluate(HeldOut.of_cohort(design, outputs, predicted, held.seed))
            scores.append(
                SiteScore(str(name), len(entries), found.estimate, found.interval, varies)
            )
    return tuple(scores)
