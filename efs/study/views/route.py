"""What is worth saying about how the panel's features work together."""

import numpy as np
import pandas as pd

from efs.methods.gated.elimination import any_effect
from efs.methods.gated.ratios import WILD
from efs.study.results import Results
from efs.wording import capitalised, counted, listed, sentences

IDLE = 0.01  # of the strongest marker's effect


def has_ratios(study: Results) -> bool:
    """Tell whether the panel's pairs are ratios, and not interactions."""
    return study.panel.model.kind == "ratios" and bool(study.panel.pairs)


def ratio_values(study: Results, pair: tuple[int, int]) -> np.ndarray:
    """Take from the first feature what it shares with the second, in standard deviations."""
    values = pd.DataFrame(np.column_stack([study.panel.values_of(i) for i in pair]))
    values = values.where((values - values.mean()).abs() < WILD * values.std())
    z = (values - values.mean()) / values.std()
    return (z[0] - np.sign(z[0].corr(z[1])) * z[1]).to_numpy()


def pair_name(study: Results, pair: tuple[int, int]) -> str:
    if not has_ratios(study):
        return " and ".join(map(study.source.label_of, pair))
    # A marker is divided by its standard, which has no evidence of its own.
    is_marker = study.markers.table()["q"] < 0.05
    first, second = map(study.source.label_of, sorted(pair, key=lambda i: (not is_marker[i], i)))
    panel = study.panel
    recipe_of = panel.model.preparation.recipe_of
    a, b = (pd.Series(panel.values_of(i) * recipe_of(i).direction) for i in pair)
    if a.corr(b) < 0:  # the shared factor raises one and lowers the other
        return f"the product of {first} and {second}"
    return f"the ratio of {first} to {second}"


def pair_caption(study: Results, pair: tuple[int, int]) -> str:
    if not has_ratios(study):
        return f"{pair_name(study, pair)} act together."
    return (
        f"{capitalised(pair_name(study, pair))}. The factor that the two share moves a sample "
        "along the dashed line, and the outcome moves it across."
    )


def ratios_in_words(study: Results) -> str:
    if not has_ratios(study):
        return ""
    names = [pair_name(study, pair) for pair in study.panel.pairs]
    tell = "tells" if len(names) == 1 else "each tell"
    return f"The panel uses {' and '.join(names)}, which {tell} more than either feature alone."


def idle_in_words(study: Results) -> str:
    """Name the markers whose gates have closed, as they do beside a pair that tells all."""
    model = study.panel.model
    if model.kind != "interactions":
        return ""
    effects = any_effect(model.network)
    idle = model.preparation.columns[effects < IDLE * effects.max()]
    if not (names := [study.source.label_of(i) for i in study.panel.features if i in idle]):
        return ""
    return f"The model all but ignores {listed(names)}, so a smaller panel would predict as well."


def route_in_words(study: Results) -> str:
    """Say how the features were chosen, where that was not in the usual way."""
    panel = study.panel
    pinned = sum(study.source.features[i] in study.settings.pinned for i in panel.features)
    if pinned >= panel.size:
        return "The panel is what the user pinned, so the ranking chose nothing in it."
    verb = "comes" if pinned == 1 else "come"
    return sentences(
        panel.model.kind == "interactions" and panel.explanation,
        pinned and f"The user pinned {counted(pinned, 'feature')}, which {verb} first.",
    )
