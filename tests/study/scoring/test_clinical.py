"""A panel against the covariates alone, checked with R's survival 3.5 and with scikit-survival."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.nonparametric import kaplan_meier_estimator
from sksurv.util import Surv

from efs import load_study, read_dataset, run_study
from efs.data.signatures import Signature
from efs.outcomes import Survival
from efs.outcomes.incidence import median_follow_up
from efs.report.figures import figures_of
from efs.study.scoring.multivariable import multivariable, proportional_hazards
from efs.study.scoring.risk import groupings
from efs.study.scoring.typical_error import typical_error
from efs.study.views.clinical import multivariable_table, risk_groups_table
from efs.study.views.tables import figures_table
from tests.studies import QUICK, zipped

OUTCOMES = {
    "survival": {"time": "years", "event": "event"},
    "classes": {"label": "class"},
    "value": {"value": "level"},
}


def clinic(seed, n, kind):
    """Stage is nearly all of the outcome, and one protein adds a little. Times are whole years."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 10))
    stage = rng.integers(0, 3, n)
    age = rng.normal(60, 10, n).round()
    score = 1.1 * (stage - 1) + 0.02 * (age - 60) + 0.45 * X[:, 0]
    deaths = np.ceil(rng.exponential(8 * np.exp(-score)))
    ends = rng.integers(1, 13, n)
    outcome = {
        "survival": {"years": np.minimum(deaths, ends), "event": 1 * (deaths <= ends)},
        "classes": {"class": np.where(rng.random(n) < expit(1.5 * score), "case", "control")},
        "value": {"level": 50 + 10 * score + rng.normal(0, 5, n)},
    }[kind]
    facts = {"stage": np.array(["I", "II", "III"])[stage], "age (years)": age}
    table = pd.DataFrame({"sample": [f"{seed}-{i}" for i in range(n)], **outcome, **facts})
    return table.join(pd.DataFrame(X).add_prefix("P"))


def studied(kind):
    data = read_dataset(clinic(0, 400, kind), covariates=["stage", "age (years)"], **OUTCOMES[kind])
    study = run_study(data, QUICK, methods=[])
    new = clinic(1, 500, kind)
    study = study.with_validation(study.validate(read_dataset(new, **OUTCOMES[kind])))
    return load_study(io.BytesIO(zipped(study))), new


@pytest.fixture(scope="module")
def survival():
    return studied("survival")


def risk_by(outcome, horizon):
    times, surviving = kaplan_meier_estimator(outcome.events, outcome.times)
    return 1 - surviving[times <= horizon][-1]


def assert_covariates_beside_each_curve(study):
    for figure in figures_of(study):
        if figure.section != "markers":
            names = " ".join(trace.name or "" for trace in figure.chart.data).lower()
            assert "covariates alone" in names, figure.name


@pytest.mark.slow
def test_in_whole_years_the_share_with_the_event_is_kaplan_and_meiers(survival):
    study, _ = survival
    for found in study, study.validations[0]:
        expected = risk_by(found.design.outcome, study.risk.horizon)
        assert found.forecasts.share == pytest.approx(expected, abs=1e-9)


@pytest.mark.slow
def test_in_whole_years_the_risk_is_within_five_points_of_the_truth_in_each_fifth():
    data = read_dataset(clinic(0, 1200, "survival"), covariates=["stage", "age (years)"])
    study = run_study(data, QUICK, methods=[], horizon=5)
    new = clinic(1, 2000, "survival")
    new = study.predict(read_dataset(new)).table.merge(new, on="sample")
    score = 1.1 * (new["stage"].str.len() - 2) + 0.02 * (new["age (years)"] - 60) + 0.45 * new["P0"]
    errors = new["risk"] + np.expm1(-5 / 8 * np.exp(score))
    assert errors.groupby(pd.qcut(new["risk"], 5, labels=False)).mean().abs().max() < 0.05


def test_survival_has_the_covariates_alone_beside_each_figure(survival):
    study, _ = survival
    assert_covariates_beside_each_curve(study)
    for found in study, study.validations[0]:
        alone = found.forecasts.covariates_alone
        assert found.forecasts.brier < alone.brier < 0.8 * alone.brier_without_a_model
        assert 0.75 < found.risk.covariates_alone.auc.value < found.risk.auc.value
        facts = figures_table(None, found.risk, found.forecasts, None)["fact"]
        assert facts.str.endswith("covariates alone").sum() == 2
        assert groupings(found.held_out)["Covariates alone"].ratio[0] > 3


def test_each_groups_risk_is_scikit_survivals(survival):
    study, _ = survival
    groups = [each for own in groupings(study.held_out).values() for each in own.sides.values()]
    shown = risk_groups_table(study).cells.iloc[:, -1].str.partition("%")[0].astype(int)
    assert shown.tolist() == [round(100 * risk_by(each, study.risk.horizon)) for each in groups]


def test_the_multivariable_table_is_scikit_survivals_and_has_the_verdicts_ratio(survival):
    study, new = survival
    (found,) = study.validations
    new = new.set_index("sample").loc[found.sample_names]
    score = (found.evaluation.probabilities - found.offsets)[:, 0]
    X = np.column_stack(
        [score / score.std(), new["age (years)"] / 10, new["stage"] == "II", new["stage"] == "III"]
    )
    cox = CoxPHSurvivalAnalysis().fit(X, Surv.from_arrays(new["event"] > 0, new["years"]))
    terms = multivariable(found.held_out, found.evaluation.over_covariates, None, {})
    assert [term.effect[0] for term in terms] == pytest.approx(np.exp(cox.coef_), rel=0.02)

    cells = multivariable_table(study, study.source.units).cells
    assert cells["Contrast"][1:].tolist() == ["per 10 years", "II against I", "III against I"]
    assert f"ratio is {cells.iloc[0, 2].split()[0]} for" in study.sentence


def crossing():
    """The first column's effect wanes with time, and the second's does not."""
    rng = np.random.default_rng(5)
    X = np.column_stack([rng.integers(0, 2, 300), rng.normal(size=300)])
    deaths = (rng.exponential(np.exp(-0.5 * X[:, 1])) ** (1 + X[:, 0]) * 20).round() + 1
    ends = rng.uniform(5, 60, 300).round()
    return Survival("time", np.minimum(deaths, ends), deaths <= ends), X - X.mean(axis=0)


def test_proportional_hazards_and_the_median_follow_up_are_those_of_r():
    outcome, X = crossing()
    found = proportional_hazards(outcome, X, outcome.cox(X, 0)[0])
    assert found == pytest.approx(
        [1.108765e-05, 0.5844342], rel=1e-3
    )  # cox.zph(transform = "rank")
    assert median_follow_up(outcome) == 33  # survfit(Surv(time, !event) ~ 1)


def test_the_median_follow_up_counts_a_site_that_cannot_be_scored():
    table = clinic(0, 150, "survival").assign(site=np.resize(["Leeds", "York", "Hull"], 150))
    table.loc[table["site"] == "Hull", ["years", "event"]] = 20, 0
    study = run_study(read_dataset(table, site="site", **OUTCOMES["survival"]), QUICK, methods=[])
    assert len(study.held_out.scored) == 100
    times, followed = kaplan_meier_estimator(table["event"] == 0, table["years"])
    true = times[followed <= 0.5][0]
    assert study.summary()["median_follow_up"] == true
    assert f"was {true:.0f} years" in risk_groups_table(study).caption


@pytest.mark.slow
def test_two_classes_have_the_covariates_alone_beside_each_figure():
    study, new = studied("classes")
    assert_covariates_beside_each_curve(study)
    (found,) = study.validations
    new = new.set_index("sample").loc[found.sample_names]
    by_clinic = 1.1 * new["stage"].str.len() + 0.02 * new["age (years)"]
    expected = roc_auc_score(new["class"] == "case", by_clinic)
    assert found.diagnosis.covariates_auc.value == pytest.approx(expected, abs=0.015)
    assert study.forecasts.brier < study.forecasts.covariates_alone.brier < 0.2
    for own in study, found:
        terms = multivariable(own.held_out, own.evaluation.over_covariates, "case", {})
        for term, true in zip(terms, 1.5 * np.array([0.45, 0.2, 1.1, 2.2]), strict=True):
            assert term.effect[1] < np.exp(true) < term.effect[2]


def test_each_site_subgroup_and_learning_curve_has_the_covariates_alone():
    table = clinic(0, 240, "classes").assign(site=np.resize(["Leeds", "York", "Hull"], 240))
    data = read_dataset(table, label="class", site="site", covariates=["stage"])
    more = {"learning_curve": True, "by": ["site"], "signatures": [Signature("s", ("P0", "P1"))]}
    study = run_study(data, QUICK, methods=[], splits="sites", **more)
    study = load_study(io.BytesIO(zipped(study)))
    assert {"sites", "learning-curve", "signatures"} <= {f.name for f in figures_of(study)}
    assert_covariates_beside_each_curve(study)
    for site, subgroup in zip(study.sites, study.subgroups[0].scored, strict=True):
        there, others = (table[(table["site"] == site.name) == side] for side in (True, False))
        rates = pd.crosstab(others["stage"], others["class"], normalize="columns")
        true = balanced_accuracy_score(there["class"], there["stage"].map(rates.idxmax(axis=1)))
        assert (site.covariates_alone, subgroup.covariates_alone) == pytest.approx((true, true))


def test_three_classes_have_a_regression_each():
    table = clinic(0, 450, "value")
    table["class"] = pd.qcut(table.pop("level"), 3, ["low", "middle", "high"]).astype(str)
    study = run_study(read_dataset(table, covariates=["stage", "age (years)"]), QUICK, methods=[])
    cells = multivariable_table(study, study.source.units).cells.set_index(["Class", "Contrast"])
    ratios = cells["Odds ratio (95% interval)"].str.split().str[0]
    X = np.column_stack([table["P0"], table["age (years)"] / 10, pd.get_dummies(table["stage"])])
    for name in "low", "high":
        fit = LogisticRegression(C=1e3, max_iter=1000).fit(X, table["class"] == name)
        assert float(ratios[name, "per 10 years"]) == pytest.approx(np.exp(fit.coef_[0, 1]), 0.15)
        own, middle = (float(ratios[k, "per standard deviation"]) for k in (name, "middle"))
        assert own > middle


def test_the_hazard_ratios_are_written_above_the_curves(survival):
    layout = figures_of(survival[0])[0].chart.layout
    (label,) = layout.annotations
    assert (label.yref, label.yanchor) == ("paper", "bottom") and label.y >= layout.yaxis.domain[1]


@pytest.mark.slow
def test_a_values_error_and_slopes_are_in_its_own_units():
    study, new = studied("value")
    assert_covariates_beside_each_curve(study)
    answers = study.predict(read_dataset(new, value="level")).table.merge(new, on="sample")
    expected = (answers["predicted"] - answers["level"]).abs().mean()
    assert study.validations[0].summary()["typical_error"] == pytest.approx(expected, rel=1e-4)
    spreads = np.array([5, np.hypot(5, 4.5)])
    assert typical_error(study.held_out)[:2] == pytest.approx(spreads * (2 / np.pi) ** 0.5, rel=0.1)
    terms = multivariable(study.held_out, study.evaluation.over_covariates, None, {})
    for term, true in zip(terms, [4.5, 2, 11, 22], strict=True):
        assert term.effect[1] < true < term.effect[2] < true + 3
