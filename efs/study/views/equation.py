"""A weighted sum, written out."""

import numpy as np
import pandas as pd

from efs.data.preparation.recipe import Recipe
from efs.outcomes import Values
from efs.study.results import Results
from efs.wording import quoted, sentences

_PREPARED = {
    "counts": "log2(counts per million + offset)",
    "log": "log2(value + offset)",
    "proportions": "log2(proportion + offset)",
    "none": "its value",
}


def equation_table(study: Results) -> pd.DataFrame:
    """A row for the constant, and one for each marker and each column of the covariates."""
    panel = study.panel
    covariates = study.design.covariates
    (V, b_out) = study.panel.model.network.last_layer()
    scaling = panel.model.preparation.scaling
    baseline = panel.model.baseline
    markers = {"term": [study.source.features[i] for i in panel.model.preparation.columns]}
    table = pd.DataFrame(markers)
    for block, at in panel.model.preparation.parts():
        for name, array in (each for step in block.steps for each in step.arrays.items()):
            table.loc[at, "if missing" if name == "fill" else name] = array
    table = table.assign(centre=scaling.mean, scale=scaling.scale)
    weights = np.vstack([b_out, (V @ panel.model.network.W).T])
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
            weight=(panel.model.inverse_temperature or 1)
            * weights[:, study.classes.index(test.positive)]
        )
    table[[f"weight for {name}" for name in study.classes] or ["weight"]] = weights
    return table


def equation(study: Results) -> str:
    outcome = study.design.outcome
    model = study.panel.model
    softens = model.network.softens
    recipes = [block.recipe for block, _ in model.preparation.parts()]
    prepared = ", or ".join(dict.fromkeys(map(_prepared, recipes)))
    answer = "The score is the predicted log hazard relative to the median."
    if test := study.diagnosis:
        answer = f"The probability of {quoted(test.positive)} is 1 / (1 + exp(−score))."
    elif study.classes:
        answer = "The class with the highest score is the answer."
    elif isinstance(outcome, Values):
        answer = f"The score is the predicted {outcome.title}."
    is_filled = any(recipe.missing == "low" for recipe in recipes)
    return sentences(
        f"Score = constant + Σ weight × {'2 tanh(z / 2)' if softens else 'z'} over the markers, "
        f"where z = (x − centre) / scale and x is {prepared}.",
        study.is_of_differences and "That of the subject's baseline, or its mean, is taken off x.",
        model.preparation.sites and "This is for a new site; the calculator knows the study's own.",
        "A missing marker has x as listed." if is_filled else "A missing marker has z = 0.",
        softens and "The tanh keeps an outlying value from deciding alone.",
        study.design.covariates
        and "Each covariate (a category is 0 or 1) is scaled likewise, adds weight × z to the "
        "score, and first takes slope × its z from each marker's z.",
        answer,
    )


def _prepared(recipe: Recipe) -> str:
    text = _PREPARED[recipe.kind]
    if recipe.signed:
        text += ", mirrored about log2(offset) for a negative value"
    by = {"median": "median ratio", "total": "total, in millions", "reference": "reference genes"}
    return (
        f"{text}, normalised by the sample's {by[recipe.normalise]}"
        if recipe.normalise in by
        else text
    )
