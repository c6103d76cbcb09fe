"""The panel's score at each site and within each subgroup, and whether the subgroups differ."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
import pandas as pd
from msgspec import Meta
from scipy.special import chdtrc

from efs.data.dataset import Dataset
from efs.data.facts.column import Fact
from efs.data.facts.visits import MOST_VISITS, visits_in_order
from efs.errors import InputError
from efs.outcomes.base import Blocks
from efs.study.scoring.evaluation import Score, evaluate, wilson_interval
from efs.study.scoring.held_out import HeldOut, having
from efs.wording import listed, quoted

FEWEST_SUBJECTS = 8  # in a subgroup that is scored
MOST_CODES = 8  # a column with more different numbers is cut at its median

# For each column, its subgroups in order, and each sample's place among them or −1.
Groups = dict[str, tuple[list[str], list[int]]]


@dataclass(frozen=True)
class Subgroup:
    level: str
    samples: Annotated[int, Meta(ge=1)]
    estimate: Score
    interval: tuple[Score, Score]
    covariates_alone: Score | None = None


@dataclass(frozen=True)
class Subgroups:
    column: str
    scored: list[Subgroup]
    unscored: list[str]  # too small, or with one outcome
    p_value: float | None  # that the scores differ; None with fewer than two

    def summary(self) -> list[dict[str, Any]]:
        """Give the entries of the JSON's `subgroups`."""
        shared = {"column": self.column, "p_value": self.p_value}
        own = ({k: v for k, v in vars(each).items() if v is not None} for each in self.scored)
        return [shared | each | {"interval": [*each["interval"]]} for each in own]


def groups_of(dataset: Dataset, rows: np.ndarray, headings: tuple[str, ...]) -> Groups:
    """Sort these rows by each of the columns, and by any visits that are pooled."""
    facts = dataset.with_facts_named(headings).facts
    visits = (visit.take(rows) for visit in facts.having("visit"))
    found = [visit for visit in visits if len(visit.levels) > 1]
    for heading in headings:
        if not (fact := facts.find(heading)):
            others = listed(facts, most=20) or "no others"
            raise InputError(f"There is no column {quoted(heading)}. The data have {others}.", "by")
        found.append(fact.take(rows))
    return {fact.heading: _levels(fact, facts.role_of(fact.heading) == "visit") for fact in found}


def subgroup_choices(dataset: Dataset) -> list[str]:
    facts = dataset.facts
    return [
        heading
        for heading, fact in facts.items()
        if facts.role_of(heading) in ("note", "covariate", "site")
        and heading != dataset.options.label
        and _can_be_grouped(fact)
    ]


def _can_be_grouped(fact: Fact) -> bool:
    return len(fact.levels) > 1 and (fact.kind == "number" or len(fact.levels) <= MOST_VISITS)


def _levels(fact: Fact, is_visit: bool) -> tuple[list[str], list[int]]:
    fact.require_clear()
    if not _can_be_grouped(fact):
        text = f"{quoted(fact.heading)} has {len(fact.levels):,} different values in these samples"
        raise InputError(f"{text}, and subgroups take 2 to {MOST_VISITS}. Choose another.", "by")
    if fact.kind == "number" and len(fact.levels) > MOST_CODES and not is_visit:
        numbers = np.unique(fact.numbers[fact.given])
        cut = min(np.nanquantile(fact.numbers, 0.5, method="lower"), numbers[-2])
        places = np.where(np.isnan(fact.numbers), -1, fact.numbers > cut)
        return [f"{cut:g} or less", f"over {cut:g}"], places.tolist()
    levels = visits_in_order(fact) if is_visit or fact.is_numeric else fact.levels
    return levels, pd.Index(levels).get_indexer(fact.codes).tolist()


def subgroup_scores(held: HeldOut, groups: Groups) -> tuple[Subgroups, ...]:
    return tuple(
        _of_column(held, column, levels, np.array(places))
        for column, (levels, places) in groups.items()
    )


def _of_column(held: HeldOut, column: str, levels: list[str], places: np.ndarray) -> Subgroups:
    """Score each subgroup of a column by itself, corrected for the choices that the draws make."""
    blocks = held.blocks or Blocks.single(len(held.design))
    blocks = blocks._replace(codes=pd.factorize(blocks.codes * (len(levels) + 1) + places)[0])
    tested = np.unique(held.rows)
    weights = held.tested.outcome.weights_in(blocks.take(tested)) * (held.weights > 0)
    scored = []
    draws = []
    for place, level in enumerate(levels):
        own = weights * (places[tested] == place)
        if len({*held.tested.subjects[own > 0]}) < FEWEST_SUBJECTS:
            continue
        counted = np.isin(np.arange(len(places)), tested[own > 0])
        scores = held.design.outcome.scorer(held.tests, held.predicted, blocks.counting(counted))
        drawn = np.concatenate(
            [scores(each.scoring)[np.arange(len(each.size)), each.size] for each in held.draws()]
        )
        (curve,) = scores(None)
        estimate = float(curve[held.best])
        alone = float(curve[-1]) if len(curve) > len(held.sizes) else None
        if len(held.sizes) > 1:
            estimate = round(min(estimate, float(drawn.mean())), 12)
        wilson = estimate, estimate
        if held.design.outcome.kind == "classes":
            wilson = wilson_interval(estimate, held.effective_subjects(own > 0, own))
        interval = held.interval(drawn, *wilson)
        scored.append(Subgroup(level, int(counted.sum()), estimate, interval, alone))
        draws.append(drawn)
    unscored = [level for level in levels if level not in [each.level for each in scored]]
    return Subgroups(column, scored, unscored, _differ(scored, np.array(draws)))


def _differ(scored: list[Subgroup], draws: np.ndarray) -> float | None:
    """Give Wald's p, from the draws' covariance, which allows for subjects in several subgroups."""
    if len(scored) < 2:
        return None
    gaps = np.diff([each.estimate for each in scored])
    # A subgroup with a perfect score has draws that never vary, and is no surer than its interval.
    variances = np.array([np.ptp(each.interval) / 4 for each in scored]) ** 2
    covariance = np.cov(draws) + np.diag(np.maximum(variances - draws.var(axis=1), 1e-12))
    contrasts = np.diff(np.eye(len(scored)), axis=0)
    return float(
        chdtrc(len(gaps), gaps @ np.linalg.pinv(contrasts @ covariance @ contrasts.T) @ gaps)
    )


@dataclass(frozen=True)
class SiteScore:
    name: str
    samples: Annotated[int, Meta(ge=1)]
    score: Score
    interval: tuple[Score, Score]
    counts: bool  # towards the verdict. With one class, the score is only that class's recall.
    covariates_alone: Score | None = None


def site_scores(held: HeldOut) -> tuple[SiteScore, ...]:
    """Score each site by the panel of the other sites."""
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
            predicted = held.predicted[:, entries]
            own = HeldOut.of_cohort(design, outputs, predicted[[at]], held.seed)
            found = evaluate(own)
            alone = None
            if design.covariates:
                alone = float(own.of_predictions([1], predicted[[-1]]).scores(None)[0, 0])
            scores.append(
                SiteScore(str(name), len(entries), found.estimate, found.interval, varies, alone)
            )
    return tuple(scores)
