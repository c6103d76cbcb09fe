"""Risks and probabilities, against scikit-survival, scikit-learn and a known truth."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import brier_score, cumulative_dynamic_auc
from sksurv.nonparametric import kaplan_meier_estimator
from sksurv.util import Surv

from benchmarks.simulated import made_up, shifted_classes
from efs import load_study, read_dataset, run_study
from efs.charts.outcomes import kaplan_meier
from efs.data.export import csv_bytes
from efs.data.tidy import tidy_frame
from efs.errors import InputError
from efs.outcomes import Survival
from efs.study.scoring.risk import split_by_risk
from tests.studies import QUICK, members_of, zipped


def followed(seed, n):
    """And each sample's true hazard."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 12))
    hazards = 0.02 * np.exp(0.8 * X[:, 0] - 0.6 * X[:, 1])
    deaths = rng.exponential(1 / hazards)
    ends = rng.uniform(5, 120, n)
    outcome = Survival("time", np.minimum(deaths, ends), deaths <= ends, "months")
    data = made_up(X, [f"{seed}-{i}" for i in range(n)], outcome=outcome)
    return read_dataset(tidy_frame(data), time_unit="months"), hazards


@pytest.fixture(scope="module")
def study():
    return load_study(io.BytesIO(zipped(run_study(followed(0, 600)[0], QUICK, methods=[]))))


@pytest.mark.slow
def test_the_risk_is_within_five_points_of_the_truth_in_each_fifth(study):
    new, hazards = followed(1, 2000)
    assert study.risk.horizon == 36
    for own in (study, study.with_diagnosis(horizon=12)):
        risk = own.predict(new).table["risk"]
        truth = pd.Series(1 - np.exp(-hazards * own.risk.horizon))
        assert (risk - truth).groupby(pd.qcut(risk, 5, labels=False)).mean().abs().max() < 0.05


def test_a_validation_agrees_with_scikit_survival(study):
    new = followed(2, 300)[0]
    found = study.validate(new)
    risk = study.predict(new).table["risk"].to_numpy()
    y = Surv.from_arrays(new.outcome.events, new.outcome.times)
    # It refuses an event at a time when nobody is left to be censored.
    y["event"][y["time"].argmax()] = False
    assert found.risk.auc.value == pytest.approx(
        cumulative_dynamic_auc(y, y, risk, [36])[0][0], abs=1e-3
    )
    assert found.forecasts.brier == pytest.approx(brier_score(y, y, 1 - risk, [36])[1][0], abs=1e-3)

    _, is_high, (ratio, low, high) = split_by_risk(found.held_out)
    cox = CoxPHSurvivalAnalysis().fit(1.0 * is_high[:, None], y)
    assert 1 < low < ratio == pytest.approx(np.exp(cox.coef_[0]), rel=1e-2) and ratio < high


def test_the_bands_are_scikit_survivals():
    outcome = followed(3, 80)[0].outcome
    _, _, (lower, upper) = kaplan_meier_estimator(
        outcome.events, outcome.times, conf_type="log-log"
    )
    drawn = {trace.name: trace.y for trace in kaplan_meier({"All": outcome}).data}
    within = slice(int(np.argmax(upper < 1)), -1)
    np.testing.assert_allclose(drawn["All, lower limit"][1:][within], lower[within], atol=1e-6)
    np.testing.assert_allclose(drawn["All, upper limit"][1:][within], upper[within], atol=1e-6)


def test_a_horizon_beyond_the_follow_up_or_without_survival_is_refused(study):
    with pytest.raises(InputError, match="end of follow-up"):
        study.with_diagnosis(horizon=500)
    with pytest.raises(InputError, match="needs a survival outcome"):
        run_study(shifted_classes([20, 20], 10, 1), horizon=5)


@pytest.fixture(scope="module")
def of_classes():
    study = run_study(shifted_classes([50, 30], 40, 1.0), QUICK, methods=[], repeats=2)
    return study.with_validation(study.validate(shifted_classes([200, 100], 40, 1.0, seed=1)))


def test_calibration_and_net_benefit_agree_with_scikit_learn(of_classes):
    new = shifted_classes([200, 100], 40, 1.0, seed=1)
    positive = of_classes.diagnosis.positive
    chances = of_classes.predict(new).table[positive].to_numpy()
    y = new.labels == positive
    found = of_classes.validations[0].forecasts
    slope = LogisticRegression(C=1e9).fit(logit(chances)[:, None], y).coef_[0, 0]
    assert (found.brier, found.slope) == pytest.approx(
        (brier_score_loss(y, chances), slope), rel=0.01
    )
    acted = chances >= 0.2
    benefit = (acted & y).mean() - (acted & ~y).mean() / 4
    assert found.net_benefits(np.array([0.2]))[0] == pytest.approx([benefit])
    later = of_classes.with_diagnosis(prevalence=0.05).validations[0]
    assert later.summary() == of_classes.validations[0].summary()


def test_the_zip_says_how_each_figure_comes_from_the_predictions(of_classes):
    files = members_of(zipped(of_classes))
    rows, figures, cohort = (
        pd.read_csv(io.BytesIO(files[f"{name}.csv"]))
        for name in ("predictions", "figures", "validation-1")
    )
    figures = figures.set_index("figure")
    positive = of_classes.diagnosis.positive

    def auc(table):
        return roc_auc_score(
            table["class"] == positive, table[f"P({positive})"], sample_weight=table["weight"]
        )

    plain = figures["from_predictions"]
    assert plain["auc"] == pytest.approx(auc(rows), abs=1e-4)
    assert plain["balanced_accuracy"] == pytest.approx(
        rows["weight"] @ (rows["class"] == rows["predicted"]), abs=1e-4
    )
    assert figures["reported"]["auc"] == pytest.approx(of_classes.summary()["auc"], abs=1e-4)
    assert figures["why_they_differ"][(figures["reported"] - plain).abs() > 1e-3].notna().all()
    assert auc(cohort) == pytest.approx(of_classes.validations[0].auc)


def test_table_1_and_the_flow_account_for_every_sample():
    data = tidy_frame(shifted_classes([12, 12], 8, 3)).set_index("sample")
    sheet = data[["class"]].assign(age=np.arange(40, 64), sex=["f", "m", "m"] * 8)[1:]
    sheet.iloc[0, 0] = ""
    sheet.iloc[1, 0] = "QC"
    study = run_study(
        read_dataset(data.drop(columns="class"), sheet), QUICK, methods=[], describe=["age", "sex"]
    )
    who = study.source.participants
    assert [count for _, count in who.flow] == [24, 1, 1, 1, 21]
    rows = {row[0]: row[1:] for row in who.table}
    assert rows["age, median (IQR)"][0] == "53 (48 to 58)" and rows["sex: f"][0] == "7 (33%)"
    assert rows["Samples"] == [
        "21",
        *(str(n) for n in sheet["class"][2:].value_counts().sort_index()),
    ]


def test_a_csv_with_other_letters_opens_in_excel_and_pandas():
    content = csv_bytes(pd.DataFrame({"feature": ["TGF-β"]}))
    assert content.startswith(b"\xef\xbb\xbf")
    assert pd.read_csv(io.BytesIO(content))["feature"].tolist() == ["TGF-β"]
