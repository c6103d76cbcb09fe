"""A weighted sum, written out."""

import numpy as np
import pandas as pd
from scipy.special import logit

from efs.data.preparation.recipe import Recipe
from efs.outcomes import Values
from efs.outcomes.survival import Survival
from efs.study.external.predictor import Predictor
from efs.study.fitting.model import Model
from efs.study.scoring.risk import Risk
from efs.wording import quoted, sentences

_PREPARED = {
    "counts": "log2(counts per million + offset)",
    "log": "log2(value + offset)",
    "proportions": "log2(proportion + offset)",
    "none": "its value",
}


def equation_table(predictor: Predictor, model: Model | None = None) -> pd.DataFrame:
    """A row for the constant, each marker and each column of the covariates.

    `model` is the predictor's own, as it was applied to a cohort on another scale.
    """
    model = model or predictor.model
    V, b_out = model.network.last_layer()
    scaling = model.preparation.scaling
    inputs = predictor.model.preparation.columns
    table = pd.DataFrame({"term": [predictor.source.features[i] for i in inputs]})
    if any(symbols := [predictor.source.symbols[i] for i in inputs]):
        table["symbol"] = symbols
    for block, at in model.preparation.parts():
        for name, array in (each for step in block.steps for each in step.arrays.items()):
            table.loc[at, "if missing" if name == "fill" else name] = array
    table = table.assign(centre=scaling.mean, scale=scaling.scale)
    by_rank = np.argsort(predictor.places_of_inputs)
    weights = np.vstack([b_out, (V @ model.network.W).T[by_rank]])
    facts = []
    if covariate_model := model.covariate_model:
        names = [
            f"{name}: {level}" if level else name
            for name, known in predictor.covariates.items()
            for level in known.levels or [""]
        ]
        table["scale"] *= covariate_model.spread
        table[[f"slope on {name}" for name in names]] = (
            covariate_model.slopes / covariate_model.spread
        ).T
        facts = [
            pd.DataFrame(
                {"term": names, "centre": covariate_model.mean, "scale": covariate_model.scale}
            )
        ]
        weights = np.vstack(
            [
                weights[0] + covariate_model.weights[:, 0],
                weights[1:],
                covariate_model.weights[:, 1:].T,
            ]
        )
    constant = pd.DataFrame({"term": ["constant"]})
    table = pd.concat([constant, table.iloc[by_rank], *facts], ignore_index=True)
    if test := predictor.diagnosis:
        sharpness = model.inverse_temperature or 1
        table["weight"] = sharpness * weights[:, predictor.classes.index(test.positive)]
        table.loc[0, "weight"] += logit(predictor.prevalence or 0.5)
        return table
    table[[f"weight for {name}" for name in predictor.classes] or ["weight"]] = weights
    return table


def _risk(predictor: Predictor, risk: Risk) -> str:
    if not (other := risk.competing):
        return f"1 − exp(−{risk.hazard:.5g} × exp({risk.slope:.5g} × score))"
    names = [
        f"[{name} is {level}]" if level else name
        for name, known in predictor.covariates.items()
        for level in known.levels or [""]
    ]
    log = f"{other.slope:.5g} × score" + "".join(
        f" {'−' if weight < 0 else '+'} {abs(weight):.5g} × ({name} − {mean:.5g})"
        for name, weight, mean in zip(names, other.weights, other.means, strict=True)
    )
    own, others = (", ".join(f"{h:.5g}" for h in each) for each in zip(*other.periods, strict=True))
    return (
        "the sum over successive periods of S × a / (a + b) × (1 − exp(−a − b)), where S starts at "
        "1 and is multiplied by exp(−a − b) after each period. The event's hazard is "
        f"a = A × exp({risk.slope:.5g} × score), and the competing event's is b = B × exp({log}). "
        f"In turn, A is {own}, and B is {others}"
    )


def equation(predictor: Predictor, model: Model | None = None) -> str:
    outcome = predictor.outcome
    model = model or predictor.model
    softens = model.network.softens
    recipes = [block.recipe for block, _ in model.preparation.parts()]
    prepared = ", or ".join(dict.fromkeys(map(_prepared, recipes)))
    answer = "The score is the predicted log hazard relative to the median."
    if (risk := predictor.risk) and isinstance(outcome, Survival):
        answer += f" The risk by {outcome.span(risk.horizon)} is {_risk(predictor, risk)}."
    elif test := predictor.diagnosis:
        answer = (
            f"The probability of {quoted(test.positive)} is 1 / (1 + exp(−score)), at a prevalence "
            f"of {100 * (predictor.prevalence or 0.5):.3g}%."
        )
    elif predictor.classes:
        answer = "The class with the highest score is the answer."
    elif isinstance(outcome, Values):
        answer = f"The score is the predicted {outcome.title}."
    is_filled = any(recipe.missing == "low" for recipe in recipes)
    return sentences(
        f"Score = constant + Σ weight × {'2 tanh(z / 2)' if softens else 'z'} over the markers, "
        f"where z = (x − centre) / scale and x is {prepared}.",
        predictor.is_of_differences
        and "That of the subject's baseline, or its mean, is taken off x.",
        model.preparation.sites and "This is for a new site; the calculator knows the study's own.",
        "A missing marker has x as listed." if is_filled else "A missing marker has z = 0.",
        _bound(model),
        softens and "The tanh keeps an outlying value from deciding alone.",
        predictor.covariates
        and "Each covariate (a category is 0 or 1) is scaled likewise, adds weight × z to the "
        "score, and first takes slope × its z from each marker's z.",
        answer,
    )


def _bound(model: Model) -> str:
    if (bound := model.network.bound) is None:
        return ""
    V, _ = model.network.last_layer()
    return f"The sum over the markers is kept within ±{bound * V.item():.5g}, as in the study."


def _prepared(recipe: Recipe) -> str:
    text = _PREPARED[recipe.kind]
    if recipe.kind == "proportions" and recipe.normalise == "total":
        return "log2(parts per million of the sample's total + offset)"
    if recipe.signed:
        text += ", mirrored about log2(offset) for a negative value"
    by = {"median": "median ratio", "total": "total, in millions", "reference": "reference genes"}
    return (
        f"{text}, after normalising by the sample's {by[recipe.normalise]}"
        if recipe.normalise in by
        else text
    )
