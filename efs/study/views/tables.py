"""A study's results as tables, for the pages, the report and the downloads alike."""

import textwrap
from itertools import chain

import numpy as np
import pandas as pd

from efs.data.design import Design
from efs.data.participants import Participants, participants_of
from efs.methods.registry import RECOMMENDED
from efs.outcomes.base import Blocks, quartiles_in_words
from efs.outcomes.values import Values
from efs.study.external.prediction import Prediction
from efs.study.external.predictor import Predictor
from efs.study.markers.pathways import PathwaySummary
from efs.study.results import Results
from efs.study.scoring.comparison import Comparison
from efs.study.scoring.diagnosis import Diagnosis, as_given
from efs.study.scoring.evaluation import Evaluation
from efs.study.scoring.forecasts import Forecasts
from efs.study.scoring.held_out import WITH_COVARIATES, WITHOUT_PANEL, HeldOut
from efs.study.scoring.risk import Risk
from efs.study.scoring.validation import MarkerMatch, Validation
from efs.study.scoring.words import decimal, percent
from efs.study.views.effects import effects, evidence, is_pinned

NO_FINDING = "not a finding: the study found no signal"


def by_copies(study: Results) -> Comparison:
    """Give the comparison with each panel feature and its near copies counted as one."""
    return study.comparison.counting_as(study.panel.representatives(len(study.source.features)))


def chosen_by_folds(study: Results, size: int | None = None) -> np.ndarray:
    """Give each feature's share of the folds whose panel had it or a near copy of it."""
    shares = by_copies(study).chosen_shares(RECOMMENDED, size or study.evaluation.sizes)
    counted_as = study.panel.representatives(len(study.source.features))
    return shares.reindex(counted_as, fill_value=0.0).to_numpy()


def without_shares_of_pins(table: pd.DataFrame) -> pd.DataFrame:
    """Every fold has a pinned feature and none chose it, so a reader is shown no share."""
    return table.assign(chosen_by_folds=table["chosen_by_folds"].mask(table["pinned"]))


def _ranked(study: Results, count: int | None = None, size: int | None = None) -> pd.DataFrame:
    ranking = study.panel.ranking[:count]
    source = study.source
    return pd.DataFrame(
        {
            "rank": np.arange(1, len(ranking) + 1),
            "feature": [source.features[i] for i in ranking],
            "description": [source.descriptions[i] for i in ranking],
            "score": study.panel.scores[:count],
            "chosen_by_folds": chosen_by_folds(study, size)[ranking],
        }
    )


def ranking_table(study: Results) -> pd.DataFrame:
    table = _ranked(study)
    if not study.evaluation.signal:
        table["note"] = NO_FINDING
    symbols = [study.source.symbols[i] for i in study.panel.ranking]
    return table.assign(symbol=symbols, pinned=is_pinned(study)[study.panel.ranking])


def panel_at(study: Results, size: int) -> pd.DataFrame:
    """Tabulate the panel at another size, with the folds' choices if they kept so many ranks."""
    table = _ranked(study, size, size).assign(pinned=is_pinned(study)[study.panel.ranking[:size]])
    kept = len(study.comparison.folds[0].rankings[RECOMMENDED])
    table = without_shares_of_pins(table)
    return table.drop(columns=["score", "chosen_by_folds"] if size > kept else "score")


def panel_table(study: Results) -> pd.DataFrame:
    """Tabulate the panel for panel.csv, which has no rows unless the study found a signal."""
    panel = study.panel
    source = study.source
    table = _ranked(study, panel.size).drop(columns="score")
    table = pd.concat([table.iloc[:, :3], effects(study), table.iloc[:, 3:]], axis=1)
    table["stand_ins"] = [
        "; ".join(f"{source.features[i]} (r = {r:.2f})" for i, r in found)
        for found in panel.stand_ins
    ]
    table["symbol"] = [source.symbols[i] for i in panel.features]
    table = table.join(evidence(study).rename(columns={"low": "effect_low", "high": "effect_high"}))
    table["pinned"] = is_pinned(study)[panel.features]
    return table if study.evaluation.signal else table.head(0)


def alternatives(study: Results) -> list[str]:
    """Name each marker's stand-ins by their symbols."""
    return [
        "; ".join(f"{study.source.label_of(i)} (r = {'−' * (r < 0)}{abs(r):.2f})" for i, r in found)
        for found in study.panel.stand_ins
    ]


def panel_for_reading(study: Results) -> pd.DataFrame:
    """Tabulate the panel as text, without the columns that say nothing here."""
    panel = study.panel
    found = evidence(study)
    sizes = effects(study)
    pinned = is_pinned(study)
    shares = chosen_by_folds(study)
    table = pd.DataFrame(
        {
            "Marker": [study.source.label_of(i) for i in panel.features],
            "Description": [
                textwrap.shorten(study.source.description_of(i), 70, placeholder="…")
                for i in panel.features
            ],
            "Higher in": sizes.get("higher_in", ""),
            f"{study.markers.measure} per SD": _shown(sizes.get("hazard_ratio")),
            study.markers.measure: _shown(sizes.get("correlation")),
            "q": found["q"].map("{:.2g}".format).replace("nan", ""),
            "Acts with": found["acts_with"],
            "Chosen by folds": [
                "pinned" if pinned[i] else f"{shares[i]:.0%}" for i in panel.features
            ],
            "Alternative markers": alternatives(study),
        }
    )
    return table.loc[:, (table != "").any()]


def _shown(numbers: pd.Series | None) -> pd.Series | str:
    return "" if numbers is None else numbers.map("{:.2f}".format).str.replace("-", "−")


def curves_table(study: Results) -> pd.DataFrame:
    comparison = study.comparison
    measure = study.evaluation.measure
    curves = {measure: (main := comparison.curves())}
    curves |= {"accuracy": comparison.curves(balanced=False)} if study.classes else {}
    table = pd.DataFrame({"method": main["method"].map(comparison.names), "features": main["size"]})
    for name, curve in curves.items():
        table[name] = curve["accuracy"]
        table[f"{name}_error"] = curve["error"]
    return table


def accuracy_table(study: Results, balanced: bool = True) -> pd.DataFrame:
    """Tabulate the scores with sizes down and methods across, rounded as the verdict is."""
    return study.comparison.table(balanced, digits=0)


def shared_table(study: Results, size: int) -> pd.DataFrame:
    """Tabulate, for each method, the share of folds that had a feature among their best `size`.

    It has the `size` features that each method chose most often, those most agreed on first.
    No method chose a pinned feature, so those are left out.
    """
    comparison = by_copies(study)
    source = study.source
    shares = {comparison.names[m]: comparison.chosen_shares(m, size) for m in comparison.methods}
    favourites = np.unique([*chain(*(share.index[:size] for share in shares.values()))])
    table = pd.DataFrame(shares).loc[favourites[~is_pinned(study)[favourites]]].fillna(0.0)
    table = table.loc[table.sum(axis=1).sort_values(ascending=False, kind="stable").index]
    table.insert(0, "feature", [source.features[i] for i in table.index])
    table["description"] = [source.descriptions[i] for i in table.index]
    return table.reset_index(drop=True)


def predictions_table(study: Results) -> pd.DataFrame:
    """Tabulate every out-of-fold prediction of the folds' panels."""
    tested = study.evaluation
    first = {"sample": np.array(study.source.samples)[tested.row], "fold": tested.fold + 1}
    outputs = tested.probabilities
    mix = study.prevalence, study.class_shares
    given = as_given(outputs, study.design.outcome, study.diagnosis, *mix)
    chances = dict(zip(study.classes, given.T, strict=False))
    columns = first | _answers(study.held_out, tested, tested.predicted, chances, study.risk)
    return pd.DataFrame(columns).sort_values(["fold", "sample"])


def validation_table(validation: Validation, classes: list[str]) -> pd.DataFrame:
    held = validation.held_out
    chances = dict(zip(classes, validation.probabilities.T, strict=False))
    columns = _answers(held, validation.evaluation, held.predicted[0], chances, validation.risk)
    return pd.DataFrame({"sample": validation.sample_names} | columns)


def _answers(
    held: HeldOut,
    tested: Evaluation,
    predicted: np.ndarray,
    chances: dict[str, np.ndarray],
    risk: Risk | None,
) -> dict[str, np.ndarray]:
    truth = held.design.outcome.take(tested.row)
    columns = truth.columns | {"predicted": truth.as_read(predicted)}
    columns |= {f"P({name})": column for name, column in chances.items()}
    if risk:
        columns["risk"] = risk.of(predicted, held.covariates)
    if isinstance(truth, Values) and truth.logged:
        columns |= {"log10_value": truth.y, "log10_predicted": predicted}
    weights = held.by_entry()[0]
    blocks = held.blocks or Blocks.single(len(held.design))
    return columns | {"weight": weights / weights.sum(), "block": blocks.codes[tested.row] + 1}


def participants_table(participants: Participants | None, design: Design) -> pd.DataFrame:
    """Tabulate the participants. For an older study, which stored none, use its design."""
    headings, *rows = (participants or participants_of(design)).table
    return pd.DataFrame(rows, columns=headings)


def pathways_table(pathways: PathwaySummary) -> pd.DataFrame:
    rows = [(name, str(size), direction, f"{q:.2g}") for name, size, direction, q in pathways.best]
    return pd.DataFrame(rows, columns=["Gene set", "Genes measured", "Direction", "q"])


def figures_table(
    test: Diagnosis | None, risk: Risk | None, forecasts: Forecasts | None, prevalence: float | None
) -> pd.DataFrame:
    rows = dict(diagnosis_table(test, prevalence).to_numpy()) if test else {}
    if risk and risk.auc and forecasts:
        alone = decimal(risk.covariates_auc) if risk.covariates_auc else None
        rows |= _beside(f"AUC for {forecasts.event}", decimal(risk.auc), alone)
    if forecasts:
        brier = f"{forecasts.brier:.3f} ({forecasts.brier_without_a_model:.3f} with no model)"
        other = forecasts.covariates_alone
        rows |= _beside("Brier score", brier, f"{other.brier:.3f}" if other else None)
        rows["Calibration slope"] = f"{forecasts.slope:.2f} (ideally 1)"
        intercept = f"{round(forecasts.intercept, 2) + 0:.2f}".replace("-", "−")
        rows["Calibration intercept"] = f"{intercept} (ideally 0)"
    return pd.DataFrame(rows.items(), columns=["fact", "figure"])


def _beside(fact: str, figure: str, of_covariates: str | None) -> dict[str, str]:
    """Give the row of a figure, and that of any covariates alone, each named for what is in it."""
    if not of_covariates:
        return {fact: figure}
    names = (f"{fact}, {model.lower()}" for model in (WITH_COVARIATES, WITHOUT_PANEL))
    return dict(zip(names, (figure, of_covariates), strict=True))


def diagnosis_table(test: Diagnosis, prevalence: float | None) -> pd.DataFrame:
    rows = _beside("AUC", decimal(test.auc), test.covariates_auc and decimal(test.covariates_auc))
    rows |= {"Sensitivity": percent(test.sensitivity), "Specificity": percent(test.specificity)}
    if prevalence:
        for sign, value in zip(
            ("Positive", "Negative"), test.predictive_values(prevalence), strict=True
        ):
            rows[f"{sign} predictive value at {100 * prevalence:.3g}%"] = percent(value)
    return pd.DataFrame(rows.items(), columns=["fact", "figure"])


def matches_table(
    predictor: Predictor, markers: list[MarkerMatch], values: np.ndarray
) -> pd.DataFrame:
    """Describe each marker in both cohorts, prepared but not rescaled.

    `values` has a column for each marker that was found.
    """

    def described(column: np.ndarray) -> str:
        seen = column[~np.isnan(column)]
        return quartiles_in_words(seen, digits=3) if len(seen) else ""

    new = iter(values.T)
    training = predictor.require_samples("This table").values
    rows = [
        (
            m.name,
            m.symbol,
            m.found_as,
            m.by,
            described(known),
            described(next(new)) if m.found_as else "",
        )
        for m, known in zip(markers, training.T, strict=True)
    ]
    headings = [
        "Marker",
        "Symbol",
        "Found as",
        "By",
        "Study: median (interquartile range)",
        "New samples",
    ]
    table = pd.DataFrame(rows, columns=headings)
    table = table.iloc[np.argsort(predictor.places_of_inputs)]
    return table if any(table["Symbol"]) else table.drop(columns="Symbol")


def answers_table(prediction: Prediction, classes: list[str]) -> pd.DataFrame:
    """Add any known classes to the predictions, under headings that no class can clash with."""
    headings = list(prediction.table.columns)
    headings[2 : 2 + len(classes)] = map("P({})".format, classes)
    table = prediction.table.set_axis(headings, axis=1)
    if prediction.truth.labels is not None:
        table.insert(1, "class", prediction.truth.labels)
    return table
