"""A weighted sum, written out."""

import numpy as np
import pandas as pd

from efs.outcomes import Values
from efs.study.study import Study
from efs.wording import quoted

_PREPARED = {
    "counts": "log2(counts per million + offset)",
    "log": "log2(value + offset)",
    "none": "its value",
}


def equation_table(study: Study) -> pd.DataFrame:
    """A row for the constant, and one for each marker and each column of the covariates."""
    panel = study.panel
    covariates = study.design.covariates
    (V, b_out) = study.panel.model.last_layer()
    scaling = panel.preparation.scaling
    baseline = panel.baseline
    markers = {"term": [study.source.features[i] for i in panel.preparation.columns]}
    for step in panel.preparation.steps:
        markers |= {{"fill": "gap"}.get(name, name): array for name, array in vars(step).items()}
    table = pd.DataFrame(markers | {"centre": scaling.mean, "scale": scaling.scale})
    weights = np.vstack([b_out, (V @ panel.model.W).T])
    if baseline and covariates:
        names = [
            f"{name}: {level}" if level else name
            for name, levels in covariates.levels.items()
            for level in levels or [""]
        ]
        table["scale"] *= baseline.spread
        table[[f"slope on {name}" for name in names]] = (baseline.slopes / baseline.spread).T
        facts = pd.DataFrame({"term": names, "centre": baseline.mean, "scale": baseline.scale})
        table = pd.concat([table, facts])
        weights = np.vstack(
            [weights[0] + baseline.weights[:, 0], weights[1:], baseline.weights[:, 1:].T]
        )
    table = pd.concat([pd.DataFrame({"term": ["constant"]}), table], ignore_index=True)
    if test := study.diagnosis:
        return table.assign(
            weight=(panel.power or 1) * weights[:, study.classes.index(test.positive)]
        )
    table[[f"weight for {name}" for name in study.classes] or ["weight"]] = weights
    return table


def equation(study: Study) -> str:
    outcome = study.design.outcome
    recipe = study.panel.preparation.recipe
    softened = "2 tanh(z / 2)" if study.panel.model.softens else "z"
    text = (
        f"Score = constant + Σ weight × {softened} over the markers, where "
        f"z = (x − centre) / scale and x is {_PREPARED[recipe.kind]}"
        + ", normalised by the sample's median" * (recipe.normalise == "median")
        + (
            ". A missing marker is given under gap. "
            if recipe.missing == "low"
            else ". A gap has z = 0. "
        )
    )
    text += "The tanh keeps an outlying value from deciding alone. " * study.panel.model.softens
    if study.design.covariates:
        text += (
            "Each covariate (a category is 0 or 1) is scaled likewise, adds weight × z to the "
            "score, and first takes slope × its z from each marker's z. "
        )
    if test := study.diagnosis:
        return f"{text}The probability of {quoted(test.positive)} is 1 / (1 + exp(−score))."
    if study.classes:
        return f"{text}The class with the highest score is the answer."
    meaning = outcome.title if isinstance(outcome, Values) else "log hazard relative to the median"
    return f"{text}The score is the predicted {meaning}."
