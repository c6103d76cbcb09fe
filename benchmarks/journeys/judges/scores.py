"""The measures, written plainly and apart from the product's."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score


def score(kind: str, table: pd.DataFrame, within: str | None = None) -> float:
    """Score `predicted` against the outcome's columns, comparing samples only `within` a column."""
    parts = [table] if within not in table else [part for _, part in table.groupby(within)]
    return {"classes": _balanced_accuracy, "value": _r2, "survival": _c_index}[kind](parts)


def _balanced_accuracy(parts: list[pd.DataFrame]) -> float:
    pairs = [(part["predicted"].to_numpy(), part["class"].to_numpy()) for part in parts]
    recalls = [np.mean([(calls[true == k] == k).mean() for k in {*true}]) for calls, true in pairs]
    return np.average(recalls, weights=[*map(len, parts)])


def _r2(parts: list[pd.DataFrame]) -> float:
    errors = [part["value"] - part["predicted"].astype(float) for part in parts]
    if len(parts) > 1:  # a site's level is no skill
        errors = [each - each.mean() for each in errors]
    total = sum(part["value"].var(ddof=0) * len(part) for part in parts)
    return 1 - sum((each**2).sum() for each in errors) / total


def _c_index(parts: list[pd.DataFrame]) -> float:
    ordered = pairs = 0.0
    for part in parts:
        time, risk = (part[name].to_numpy(float) for name in ("time", "predicted"))
        event = part["event"].to_numpy() > 0
        # Someone who was censored at the time of an event outlasted it.
        is_first = event[:, None] & ((time[:, None] < time) | ((time[:, None] == time) & ~event))
        ordered += ((np.sign(risk[:, None] - risk) + 1) / 2)[is_first].sum()
        pairs += is_first.sum()
    return ordered / pairs


def auc(
    is_case: pd.Series,
    chances: pd.Series,
    groups: pd.Series | None = None,
    weights: pd.Series | float = 1.0,
) -> float:
    table = pd.DataFrame({"is_case": is_case, "chance": chances, "weight": weights})
    parts = [table] if groups is None else [part for _, part in table.groupby(groups)]
    parts = [p for p in parts if p["is_case"][p["weight"] > 0].nunique() > 1]
    areas = [roc_auc_score(p["is_case"], p["chance"], sample_weight=p["weight"]) for p in parts]
    return np.average(areas, weights=[part["weight"].sum() for part in parts])


def standard_error(
    kind: str, table: pd.DataFrame, draws: int = 40, measure: Callable[..., float] = score
) -> float:
    """Return the spread of the score, within any sites, over bootstrap draws of the subjects."""
    rng = np.random.default_rng(0)
    subjects = [*table.groupby(table.get("subject", table.index)).indices.values()]
    table = table.filter(["predicted", "class", "value", "time", "event", "site"])
    scores = []
    for drawn in rng.integers(len(subjects), size=(draws, len(subjects))):
        rows = np.concatenate([subjects[k] for k in drawn])
        if kind != "classes" or table["class"].take(rows).nunique() > 1:
            scores.append(measure(kind, table.take(rows).reset_index(drop=True), "site"))
    return max(np.std(scores), 1 / len(table))


def error_of_share(share: float, count: float) -> float:
    """Return Agresti and Coull's standard error, which does not vanish near 0 or 1."""
    share = (share * count + 2) / (count + 4)
    return np.sqrt(share * (1 - share) / (count + 4))


def least_error(kind: str, table: pd.DataFrame, estimate: float) -> float:
    """A balanced accuracy is no more precise than a share of as many subjects, by Kish's count."""
    if kind != "classes":
        return 0
    counts = subjects_by_class(table)
    return error_of_share(estimate, len(counts) ** 2 / (1 / counts).sum())


def subjects_by_class(table: pd.DataFrame) -> pd.Series:
    return table.get("subject", table.index.to_series()).groupby(table["class"]).nunique()


def regressed(kind: str, table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Predict by a regression on any of these columns, in too many samples to overfit."""
    known = table.filter(columns)
    if "site" in table:
        known = known - known.groupby(table["site"]).transform("mean")
    if kind == "classes":
        model = LogisticRegression(class_weight="balanced").fit(known, table["class"])
    else:
        target = table["value"] if kind == "value" else -table["onset"].rank()
        model = LinearRegression().fit(known, target)
    return table.assign(predicted=model.predict(known))


def at_prevalence(chances: pd.Series, before: float, after: float) -> pd.Series:
    """Move probabilities from one prevalence to another, by Bayes' rule."""
    return expit(logit(chances) - logit(before) + logit(after))
