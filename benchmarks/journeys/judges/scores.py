"""The measures, written plainly and apart from the product's."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score


def score(kind: str, table: pd.DataFrame, within: str | None = None) -> float:
    """Score `predicted` against the outcome's columns, comparing samples only `within` a column."""
    parts = [table] if within not in table else [part for _, part in table.groupby(within)]
    return {"classes": _balanced_accuracy, "value": _r2, "survival": _c_index}[kind](parts)


def _balanced_accuracy(parts: list[pd.DataFrame]) -> float:
    recalls = [(p["predicted"] == p["class"]).groupby(p["class"]).mean().mean() for p in parts]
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


def auc(is_case: pd.Series, chances: pd.Series, groups: pd.Series | None = None) -> float:
    parts = [is_case] if groups is None else [part for _, part in is_case.groupby(groups)]
    parts = [part for part in parts if part.nunique() > 1]
    areas = [roc_auc_score(part, chances[part.index]) for part in parts]
    return np.average(areas, weights=[*map(len, parts)])


def highest_plausible(kind: str, table: pd.DataFrame, within: str | None, level: float) -> float:
    """The upper end of a one-sided interval of the score, from its spread over bootstrap draws."""
    rng = np.random.default_rng(0)
    draws = [
        score(kind, table.sample(frac=1, replace=True, random_state=rng, ignore_index=True), within)
        for _ in range(40)
    ]
    return score(kind, table, within) + level * max(np.std(draws), 1 / len(table))
