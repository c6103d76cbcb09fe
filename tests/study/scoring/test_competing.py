"""Competing events, against a simulated truth, scikit-survival and R's cmprsk."""

import io

import numpy as np
import pandas as pd
import pytest
from sksurv.nonparametric import cumulative_incidence_competing_risks

from efs import load_study, read_dataset, run_study
from efs.charts.outcomes import kaplan_meier
from efs.data.options import NeedsChoice, ReadOptions
from efs.data.tidy import tidy_frame
from efs.outcomes.incidence import incidence, median_follow_up
from efs.study.external.reading import read_for
from efs.study.scoring.risk import risk_from
from tests import SHARED
from tests.studies import QUICK, zipped

BLADDER = SHARED / "data" / "bladder_competing.csv.gz"
WORDS = ("Alive", "Died of Disease", "Died of Other Causes")


def cohort(seed, n, codes=WORDS, heading="DSS_STATUS", step=0.01):
    """The old die of other causes. Also give each sample's true risk by 36 months."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 10))
    age = rng.normal(70, 10, n).round()
    own = 0.015 * np.exp(0.8 * X[:, 0] - 0.6 * X[:, 1])
    other = 0.015 * np.exp(0.08 * (age - 70))
    times = np.array([rng.uniform(5, 120, n), rng.exponential(1 / own), rng.exponential(1 / other)])
    times[0] = np.ceil(times[0] / step) * step
    table = {
        "sample": [f"{seed}-{i}" for i in range(n)],
        "months": np.ceil(times.min(axis=0) / step - 1e-9) * step,
        heading: np.array(codes)[times.argmin(axis=0)],
        "age": age,
    }
    truth = own / (own + other) * -np.expm1(-36 * (own + other))
    return pd.DataFrame(table).join(pd.DataFrame(X).add_prefix("G")), truth


def aalen_johansen(outcome):
    states = outcome.numbers[:, 1].astype(int)
    return cumulative_incidence_competing_risks(
        states, outcome.times, conf_type="log-log", var_type="Dinse_Approx"
    )


def risk_by(outcome, horizon):
    times, risks, _ = aalen_johansen(outcome)
    return risks[1][times <= horizon][-1]


@pytest.fixture(scope="module")
def study():
    data = read_dataset(cohort(0, 1000)[0], covariates=["age"])
    return load_study(io.BytesIO(zipped(run_study(data, QUICK, methods=[], horizon=36))))


@pytest.mark.slow
def test_the_risk_is_within_five_points_of_the_truth_in_each_fifth(study):
    new, truth = cohort(1, 2000)
    risk = study.predict(read_dataset(new)).table["risk"]
    for by in risk, new["age"]:
        assert (risk - truth).groupby(pd.qcut(by, 5, labels=False)).mean().abs().max() < 0.05


@pytest.mark.slow
def test_calibration_takes_a_competing_event_as_a_known_non_event(study):
    found = study.validate(read_dataset(cohort(2, 1500)[0]))
    for own in study, found:
        assert own.forecasts.share == pytest.approx(risk_by(own.design.outcome, 36))
        assert abs(own.forecasts.intercept) < 0.2 and abs(own.forecasts.slope - 1) < 0.2


def test_a_cohort_that_marks_no_competing_event_is_told_so(study):
    found = study.validate(read_dataset(cohort(2, 200)[0], competing=""))
    assert any("marks none" in text for text in found.warnings)


def test_without_a_score_the_risk_is_aalen_and_johansens_even_in_whole_years():
    data = read_dataset(cohort(3, 300, step=12)[0])
    held = run_study(data, QUICK, methods=[], size=1).held_out
    held.outputs[:] = 0
    risk = risk_from(held, held.best, 1, held.by_entry()[0], 36)
    assert risk.of(np.zeros(1), None) == pytest.approx(risk_by(data.outcome, 36))


def test_the_curve_and_its_band_are_scikit_survivals():
    outcome = read_dataset(cohort(4, 200, step=1)[0]).outcome
    times, risks, bands = aalen_johansen(outcome)
    drawn = {trace.name: trace.y[1:] for trace in kaplan_meier({"All": outcome}).data}
    np.testing.assert_allclose(drawn[f"All: {outcome.events.sum()} events in 200"], risks[1])
    # Its interval is on the log-log scale of the risk, and ours on that of one less the risk.
    later = times > 12
    for side, band in zip(("lower", "upper"), bands[1], strict=True):
        np.testing.assert_allclose(drawn[f"All, {side} limit"][later], band[later], atol=0.01)


@pytest.mark.skipif(not BLADDER.exists(), reason="other labs' files are not redistributed")
def test_the_bladder_cohort_is_as_in_r():
    outcome = read_dataset(BLADDER, time="time", event="status", event_code="progression").outcome
    assert (outcome.events.sum(), outcome.competing.sum()) == (74, 33)
    assert incidence(outcome).by(60)[0] == pytest.approx(0.23790041, abs=1e-6)  # cmprsk's cuminc
    assert median_follow_up(outcome) == 62


def read(codes, heading="status", **options):
    table = cohort(5, 90, codes, heading)[0]
    outcome = read_dataset(table, time="months", event=heading, **options).outcome
    states = pd.Series(outcome.numbers[:, 1]).groupby(table[heading]).first()
    return tuple(states[list(codes)])


@pytest.mark.parametrize(
    ("codes", "heading", "options", "states"),
    [
        (WORDS, "DSS_STATUS", {}, (0, 1, 2)),
        (WORDS, "DSS_STATUS", {"competing": ""}, (0, 1, 0)),
        (WORDS, "OS_STATUS", {}, (0, 1, 1)),
        (WORDS, "status", {"event_code": "Died of Disease"}, (0, 1, 2)),
        (WORDS, "status", {"competing": "Died of Other Causes"}, (0, 1, 2)),
        (("alive", "dead", "lost"), "status", {}, (0, 1, 0)),
        (("alive", "dead", "withdrawn"), "status", {}, (0, 1, 0)),
        (("Lost to follow-up", "relapse", "Withdrew consent"), "status", {}, (0, 1, 0)),
        (("censored", "relapse", "death"), "status", {"event_code": "relapse"}, (0, 1, 2)),
        (("censored", "event", "competing event"), "status", {}, (0, 1, 2)),
        (("NED", "DOD", "AWD"), "DSS_STATUS", {}, (0, 1, 0)),
        ((0, 1, 2), "event", {"event_code": "1"}, (0, 1, 2)),
        ((0, 1, 2), "event", {"event_code": "2"}, (0, 2, 1)),
        ((0, 1, 2), "event", {"event_code": "1,2"}, (0, 1, 1)),
        ((0, 1, 2), "event", {"competing": "2"}, (0, 1, 2)),
        ((0, 1, 2), "status (0=alive, 1=dead, 2=lost)", {}, (0, 1, 0)),
    ],
)
def test_a_third_code_is_read_by_what_it_says(codes, heading, options, states):
    assert read(codes, heading, **options) == states


@pytest.mark.parametrize(
    ("codes", "heading", "options"),
    [
        ((1, 2, 3), "status", {"event_code": "2"}),
        ((0, 1, 5), "status", {"event_code": "1"}),
        ((0, 1, 2), "OS_STATUS", {"event_code": "1"}),
        (("alive", "dead", "transplant"), "status", {"event_code": "dead"}),
        ((0, 1, 2), "status", {"event_code": "1", "competing": "7"}),
    ],
)
def test_a_third_code_that_says_nothing_is_a_question_whose_answers_work(codes, heading, options):
    with pytest.raises(NeedsChoice, match="--competing=") as asked:
        read(codes, heading, **options)
    assert str(codes[2]) in asked.value.choices
    assert read(codes, heading, **options | {"competing": str(codes[2])}) == (0, 1, 2)
    assert read(codes, heading, **options | {"competing": ""}) == (0, 1, 0)


def test_a_tidy_table_keeps_the_event_as_0_and_1_and_reads_back_the_same():
    data = read_dataset(cohort(6, 90)[0])
    table = tidy_frame(data)
    assert {*zip(table["event"], table["competing"], strict=True)} == {(0, 0), (1, 0), (0, 1)}
    again = read_dataset(table)
    assert again.checksum == data.checksum and again.facts.role_of("competing") == "outcome"
    assert read_dataset(table, competing="").outcome.competing is None


def test_a_cohort_with_the_studys_own_words_is_not_asked_again():
    def table(seed):
        return cohort(seed, 90, ("well", "lost to cancer", "lost to the heart"), "state")[0]

    said = {"event_code": "lost to cancer", "competing": "lost to the heart"}
    study = run_study(read_dataset(table(0), time="months", event="state", **said), QUICK)
    file = io.BytesIO((new := table(1)).to_csv(index=False).encode())
    found = study.validate(read_for(study.source, {"data": file}, ReadOptions())).design.outcome
    assert found.events.tolist() == (new["state"] == said["event_code"]).tolist()
    assert found.competing.tolist() == (new["state"] == said["competing"]).tolist()
