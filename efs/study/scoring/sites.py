"""Each site's score, by the panel of the other sites."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from msgspec import Meta

from efs.study.scoring.evaluation import Score, evaluate
from efs.study.scoring.held_out import HeldOut


@dataclass(frozen=True)
class SiteScore:
    name: str
    samples: Annotated[int, Meta(ge=1)]
    score: Score
    interval: tuple[Score, Score]
    counts: bool  # towards the verdict. With one class, the score is only that class's recall.


def site_scores(held: HeldOut, size: int) -> tuple[SiteScore, ...]:
    assert held.design.sites is not None
    at = held.sizes.index(size)
    scores = []
    for name in sorted({*held.design.sites[held.rows]}):
        entries = np.flatnonzero(held.design.sites[held.rows] == name)
        design = replace(held.design.take(held.rows[entries]), sites=None)
        if (varies := design.outcome.varies) or design.outcome.kind == "classes":
            outputs = held.outputs[at, entries]
            predicted = held.predicted[at, entries][None]
            found = evaluate(HeldOut.of_cohort(design, outputs, predicted, held.seed))
            scores.append(
                SiteScore(str(name), len(entries), found.estimate, found.interval, varies)
            )
    return tuple(scores)
