"""Each site's score, by the panel of the other sites."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from efs.study.scoring.evaluation import Score, evaluate
from efs.study.scoring.held_out import HeldOut, entries_of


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
    for place, test in enumerate(held.tests):
        design = held.design.take(test)
        entries = entries_of(held.tests, place)
        if (varies := design.outcome.varies) or design.outcome.kind == "classes":
            outputs = held.outputs[at, entries]
            predicted = held.predicted[at, entries][None]
            found = evaluate(HeldOut.of_cohort(design, outputs, predicted, held.seed))
            name = str(held.design.sites[test[0]])
            scores.append(SiteScore(name, len(test), found.estimate, found.interval, varies))
    return tuple(sorted(scores, key=lambda site: site.name))
