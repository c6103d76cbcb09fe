"""How each of the panel's features goes with the outcome, in the samples that chose it."""

from dataclasses import replace
from functools import partial
from typing import assert_never

import numpy as np
import pandas as pd

from efs.data.preparation.scaling import Scaling
from efs.outcomes import Classes, Survival, Values
from efs.study.markers.table import plain_tests, tested
from efs.study.markers.units import Units
from efs.study.results import Results
from efs.study.views.route import has_ratios, ratio_values

MOST_SITES_SHOWN = 8

MOST_IN_A_FOREST = 16
MAX_NAMED_ROWS = 48  # of the heat map


def effects(study: Results) -> pd.DataFrame:
    """Tabulate each feature's effect, in the columns that panel.csv has."""
    table = study.markers.table().reset_index(drop=True)
    match outcome := study.design.outcome:
        case Classes():
            return pd.DataFrame({"higher_in": table["higher_in"], "effect_size": table["size"]})
        case Values():
            return pd.DataFrame({"correlation": table["effect"]})
        case Survival():
            ratios = 2 ** table[["effect", "low", "high"]].clip(-30, 30)
            names = ["hazard_ratio", "hazard_ratio_low", "hazard_ratio_high"]
            return ratios.set_axis(names, axis=1)
    assert_never(outcome)


def evidence(study: Results) -> pd.DataFrame:
    """Tabulate each marker's effect, 95% interval and q. One of a pair gets the pair's q."""
    positive = study.diagnosis.positive if study.diagnosis else None
    table = study.markers.table(positive)[["effect", "low", "high", "q"]].assign(acts_with="")
    panel = study.panel
    units = Units.of(study.design)
    tried = max(len(panel.ranking) * (len(panel.ranking) - 1) / 2, 1)
    for pair in panel.pairs[::-1]:
        if has_ratios(study):
            together = ratio_values(study, pair)[:, None]
        else:
            values = np.column_stack([panel.values_of(i) for i in pair])
            together = Scaling.of(values).apply(values).prod(axis=1, keepdims=True)
        q = min(tried * float(plain_tests(units.means(together), units)[1][0]), 1)
        for feature, other in pair, pair[::-1]:
            if not table.loc[feature, "q"] < q:
                table.loc[feature, ["q", "acts_with"]] = q, study.source.label_of(other)
    return table.reset_index(drop=True)


def chance_in_words(study: Results) -> str:
    if (expected := study.expected_false) is None:
        return ""
    chosen = study.panel.size - int(is_pinned(study)[study.panel.features].sum())
    kind = "marker" if chosen == study.panel.size else "unpinned marker"
    if chosen == 0:
        return ""
    if chosen == 1:
        return (
            f"The {kind} {'may well' if expected >= 0.5 else 'is unlikely to'} be there by chance."
        )
    if expected < 0.5:
        return f"Fewer than one of these {chosen:,} {kind}s would be chosen by chance alone."
    return f"Up to {max(round(expected), 1):,} of these {chosen:,} {kind}s may be there by chance."


def is_pinned(study: Results) -> np.ndarray:
    """Tell, for each feature of the data set, whether the user pinned it."""
    return pd.Index(study.source.features).isin(study.settings.pinned)


def standardised_values(study: Results) -> tuple[np.ndarray, np.ndarray]:
    """Order the panel's features by where they are highest, and give samples × z-scores.

    Higher is more, in qPCR too.
    """
    panel = study.panel
    figures = study.markers.figures
    highest = figures["highest"] if study.classes else figures["effect"] > 0
    features = panel.features[np.argsort(highest.to_numpy(), kind="stable")]
    signs = [panel.model.preparation.recipe_of(i).direction for i in features]
    values = np.column_stack([panel.values_of(i) for i in features]).astype(float) * signs
    scores = (values - np.nanmean(values, axis=0)) / (np.nanstd(values, axis=0) + 1e-30)
    return features, scores.astype(np.float32)


def effects_by_site(study: Results) -> pd.DataFrame:
    """Tabulate each marker's standardised effect at the largest sites whose outcome varies."""
    design = study.design
    preparation = study.panel.model.preparation
    values = study.panel.training_values
    assert design.sites is not None
    positive = study.diagnosis.positive if study.diagnosis else None
    columns: dict[str, pd.Series] = {}
    for rows in sorted(design.site_rows, key=len, reverse=True):
        own = replace(design.take(rows), sites=None, covariates=None)
        own = replace(own, outcome=own.outcome.present())
        if own.outcome.varies and own.limiting_group[1] > 1 and len(columns) < MOST_SITES_SHOWN:
            found = tested(partial(values[rows].take, axis=1), preparation, own, "standardised")
            columns[design.sites[rows[0]]] = found.table(positive)["effect"]
    return pd.DataFrame(columns, index=study.panel.features)
