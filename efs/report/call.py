"""One sample's answer and the reasons for it, for the page and for a sheet of paper alike."""

from typing import NamedTuple

import numpy as np
import plotly.graph_objects as go

from efs.charts.contributions import parts_chart, position_chart
from efs.data.dataset import Dataset
from efs.data.names import label
from efs.outcomes import Survival
from efs.report.wording import answers_note
from efs.study.external.alignment import Alignment
from efs.study.external.contributions import contributions
from efs.study.external.prediction import Prediction
from efs.study.results import Results
from efs.wording import counted, quoted, sentences

MOST_MEASURED = 32  # markers, so that it all fits on one page


class Call(NamedTuple):
    answer: str
    measured: str
    figures: dict[str, tuple[go.Figure, str]]  # by name, each with its caption
    note: str


def explain_call(prediction: Prediction, study: Results | None, row: int) -> Call:
    """A model file has no `study`, and so no samples to set this one among."""
    predictor = prediction.alignment.predictor
    note = _note(prediction.alignment)
    measured = _measured(prediction.alignment, row) if predictor.is_proven else ""
    if np.isnan(prediction.outputs[row, 0]):
        name = quoted(prediction.table.iloc[row, 0])
        return Call(f"{name} gets {prediction.checks.iloc[row]}.", measured, {}, note)
    warnings = [each for each in predictor.warnings if not each.is_note]
    answer = sentences(*warnings, _answer(prediction, row))
    if not predictor.is_proven:  # its markers are not named anywhere
        return Call(answer, measured, {}, note)
    found = contributions(prediction)
    figures = {}
    if study:
        percentile = found.percentiles(study)[row]
        caption = sentences(
            f"Its score is higher than that of {percentile:.0f}% of the study's "
            "samples, each of which was scored by a model that had not seen it.",
            predictor.size < study.panel.size
            and "They had the whole panel, so they may lie further apart than under this refit.",
        )
        figures["position"] = position_chart(found, study, row), caption
    is_a_sum = predictor.model.kind == "linear" and len(predictor.classes) < 3
    caption = sentences(
        "Each bar is how far the score moves when that marker goes from the study's mean to this "
        "sample's level, which is in brackets for a single marker.",
        f"The bars add up {'exactly' if is_a_sum else 'only roughly'} to the distance from a "
        "sample that is average in everything.",
    )
    figures["parts"] = parts_chart(found, row), caption
    return Call(answer, measured, figures, note)


def _note(new: Alignment) -> str:
    """Say what the answer rests on. No other sample is named, since one patient may be given it."""
    predictor = new.predictor
    is_refitted = predictor.dropped or len(new.found) < len(new.markers)
    return sentences(
        answers_note(predictor),
        f"The panel of {predictor.source.name}: {predictor.verdict}",
        is_refitted and f"This answer is from a refit to {counted(predictor.size, 'marker')}.",
        new.rescaling and "The markers were rescaled within this sample's cohort.",
        predictor.bridge and predictor.bridge.adjustments[-1],
    )


def _measured(new: Alignment, row: int) -> str:
    """List the sample's covariates, markers and reference genes as its file gives them."""
    dataset = new.dataset
    names = [new.markers[at].found_as for at in new.found[new.predictor.places_of_inputs.argsort()]]
    markers = [*map(dataset.features.index, names[:MOST_MEASURED])]
    facts = filter(None, map(dataset.facts.find, new.predictor.covariates))
    values = [f"{fact.heading} = {fact.written[row] or 'missing'}" for fact in facts]
    values += [
        f"{label(dataset.features[at], dataset.symbols[at])} = {_cell(dataset, row, at)}"
        for at in dict.fromkeys([*markers, *new.references])
    ]
    if rest := names[MOST_MEASURED:]:
        values.append(f"and {counted(len(rest), 'further marker')}")
    return f"Measured, in {dataset.name}: {'; '.join(values)}."


def _cell(dataset: Dataset, row: int, column: int) -> str:
    value = dataset.values[row, column]
    side = 0 if dataset.beyond is None else int(dataset.beyond[row, column])
    if np.isnan(value):
        return {-1: "not detected", 0: "missing", 1: "above the range"}[side]
    number = np.format_float_positional(value, trim="-")
    return f"{number} (the assay's limit)" if side else number


def _answer(prediction: Prediction, row: int) -> str:
    predictor = prediction.alignment.predictor
    outcome = predictor.outcome
    name, predicted, *figures, check = prediction.table.iloc[row]
    if classes := predictor.classes:
        of = predictor.diagnosis.positive if predictor.diagnosis else predicted
        chance = _percent(figures[classes.index(of)])
        text = f"is called {quoted(predicted)}; the probability of {quoted(of)} is {chance}"
        if test := predictor.diagnosis:
            text += f", and the threshold {_percent(test.threshold_at(predictor.prevalence))}"
    elif not isinstance(outcome, Survival):
        text = f"has a predicted {predictor.source.label_name} of {predicted:.4g}"
    elif predictor.risk:
        text = f"has a risk of {_percent(figures[0])} by {outcome.span(predictor.risk.horizon)}"
    else:
        text = f"has a risk score of {predicted:.2f}"
    return f"{quoted(name)} {text}. This answer is marked {quoted(check)}."


def _percent(share: float) -> str:
    return "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{share:.0%}"
