"""How each of the panel's features goes with the outcome, in the samples that chose it."""

import numpy as np
import pandas as pd

from efs.data.preparation.scaling import Scaling
from efs.outcomes import Classes, Survival
from efs.study.study import Study

SLIGHT = 0.2  # Cohen's d
_RIDGE = 1e-3  # keeps Cox's fit finite where a marker orders the events perfectly


def effects(study: Study) -> pd.DataFrame:
    """A row a feature. Hazard ratios and correlations allow for the covariates.

    `effect_size` is Cohen's d: the class with the highest mean against the other samples.
    `higher_in` is empty where that is slight, or within its error. A hazard ratio is for one
    standard deviation.
    """
    outcome = study.design.outcome
    covariates = study.design.covariates
    columns = [study.panel.values_of(i) for i in study.panel.features]
    if isinstance(outcome, Classes):
        found = [_effect(values, outcome.y) for values in columns]
        rows = [(_direction(study, *effect), effect[1]) for effect in found]
        return pd.DataFrame(rows, columns=["higher_in", "effect_size"])
    X = _scaled(np.column_stack(columns))
    C = _scaled(covariates.values) if covariates else X[:, :0]
    if isinstance(outcome, Survival):
        fits = [outcome.cox(np.column_stack([x, C]), _RIDGE) for x in X.T]
        logs, errors = np.array([(beta[0], error[0]) for beta, error in fits]).T
        # Further samples of a subject are no further evidence.
        errors *= 1.96 * np.sqrt(len(outcome) / study.design.n_subjects)
        ends = {"low": logs - errors, "high": logs + errors}
        ratios = {"hazard_ratio": logs} | {f"hazard_ratio_{end}": ends[end] for end in ends}
        return np.exp(pd.DataFrame(ratios).clip(-20, 20))
    both = np.column_stack([X, outcome.y - outcome.y.mean()])
    left = pd.DataFrame(both - C @ (np.linalg.pinv(C) @ both))
    return pd.DataFrame({"correlation": left.iloc[:, :-1].corrwith(left.iloc[:, -1])})


def _scaled(values: np.ndarray) -> np.ndarray:
    return Scaling.of(values).apply(values).astype(float)


def _direction(study: Study, highest: int, effect: float) -> str:
    design = study.design.take(study.design.independent_rows())
    inside = np.sum(design.outcome.groups.y == highest)
    error = np.sqrt(1 / inside + 1 / (len(design) - inside))
    return study.classes[highest] if effect >= max(SLIGHT, 2 * error) else ""


def _effect(values: np.ndarray, y: np.ndarray) -> tuple[int, float]:
    values, y = values[~np.isnan(values)].astype(float), y[~np.isnan(values)]
    highest = max(np.unique(y).tolist(), key=lambda k: values[y == k].mean())
    inside = values[y == highest]
    outside = values[y != highest]
    if not outside.size or len(values) < 3:
        return highest, np.nan
    pooled = (inside.var() * len(inside) + outside.var() * len(outside)) / (len(values) - 2)
    return highest, (inside.mean() - outside.mean()) / pooled**0.5 if pooled else np.inf


def standardised_values(study: Study) -> tuple[np.ndarray, np.ndarray]:
    """The panel's features, grouped by the class they are highest in, and samples × z-scores."""
    panel = study.panel
    highest = [
        _effect(panel.values_of(i), study.design.outcome.groups.y)[0] for i in panel.features
    ]
    features = panel.features[np.argsort(highest, kind="stable")]
    values = np.column_stack([panel.values_of(i) for i in features]).astype(float)
    scores = (values - np.nanmean(values, axis=0)) / (np.nanstd(values, axis=0) + 1e-30)
    return features, scores.astype(np.float32)
