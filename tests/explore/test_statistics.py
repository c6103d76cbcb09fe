import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv

from benchmarks.simulated import changed, shifted_classes, with_outcome
from efs.cli import main
from efs.data.options import ReadOptions
from tests.explore.experiments import experiment, statistics
from tests.studies import as_csv
from tests.study.outcomes import KINDS, cohort

# The first three p of limma 3.54's eBayes(lmFit(...)) on experiment(design, 0, changed=1), with
# replicates averaged, and with the patient or the age in the design where they belong.
LIMMA = {
    "plain": [0.03536, 0.33319, 0.79966],
    "three": [0.016697, 0.4225, 0.10008],
    "gaps": [0.035322, 0.50721, 0.79962],
    "replicates": [0.075934, 0.31812, 0.93027],
    "paired": [2.8841e-09, 0.30805, 0.83428],
    "covariate": [0.0048995, 0.29233, 0.54733],
}


@pytest.mark.parametrize("design", LIMMA)
def test_p_and_q_agree_with_limma_and_scipy(design):
    table = statistics(experiment(design, 0, changed=1)).table
    np.testing.assert_allclose(table["p"][:3], LIMMA[design], rtol=2e-3)
    np.testing.assert_allclose(table["q"], stats.false_discovery_control(table["p"]))


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("design", ["plain", "replicates", "paired", "covariate"])
def test_false_discoveries_keep_to_their_share(design):
    """Counting rows, or ignoring the pairs or the age, fails one of these."""
    tables = [statistics(experiment(design, seed, changed=100)).table for seed in range(8)]
    found = np.array([table["q"] < 0.1 for table in tables])
    assert found[:, 100:].sum() < 0.11 * found.sum() and found[:, :100].mean() > 0.3
    assert np.mean([table["p"][100:] < 0.05 for table in tables]) == pytest.approx(0.05, abs=0.015)


def test_a_few_pairs_among_single_samples_count_once_each():
    data = shifted_classes([20, 20], 50, 2)
    patients = pd.DataFrame({"patient": [f"p{i % 37}" for i in range(40)]})
    found = statistics(changed(data, facts=patients))
    assert "on 37 subjects" in found.account and set(found.order[:3]) == {0, 1, 2}


@pytest.mark.parametrize("kind", KINDS)
def test_features_that_only_follow_a_covariate_are_not_found(kind):
    plain, adjusted = (
        statistics(cohort(kind, covariates=c, n=300)).table["q"] for c in ((), ("age",))
    )
    assert (plain[:10] < 0.05).all() and np.flatnonzero(adjusted < 0.01).tolist() == [19]


def test_correlations_and_hazard_ratios_agree_with_scipy_and_scikit_survival():
    X = np.random.default_rng(0).standard_normal((90, 5), np.float32)
    data = with_outcome(X, -X[:, 0], "value", 0)
    expected = stats.pearsonr(X, data.outcome.y[:, None], axis=0).statistic
    np.testing.assert_allclose(statistics(data).table["effect"], expected, atol=1e-5)

    data = with_outcome(X, -X[:, 0], "survival", 0)
    times, events, table = data.outcome.times, data.outcome.events, statistics(data).table
    at_risk = times >= times[events, None]
    for z, effect, p in zip(stats.zscore(X).T, table["effect"], table["p"], strict=True):
        [beta] = CoxPHSurvivalAnalysis().fit(z[:, None], Surv.from_arrays(events, times)).coef_
        gain = np.sum(beta * z[events] - np.log(at_risk @ np.exp(beta * z) / at_risk.sum(axis=1)))
        assert (effect, p) == pytest.approx((beta / np.log(2), stats.chi2.sf(2 * gain, 1)), 1e-3)


def test_fold_changes_are_the_planted_ones():
    data = shifted_classes([200, 200], 20, 9)
    logs = data.values / 3
    intensities = changed(data, values=1e5 * 2**logs, kind="log")
    for each, sign in (intensities, 1), (changed(data, values=25 + logs, ct=True), -1):
        found = statistics(each, positive="B")
        assert found.effect_title == "log2 fold change: B against A"
        assert found.table["effect"][0] == pytest.approx(3 * sign, abs=0.15)


def test_correlates_are_the_closest_also_among_many_samples():
    data = shifted_classes([250, 250], 300, 0)
    data.values[:, 7] += data.values[:, 100] - 0.6 * data.values[:, 200]
    expected = np.corrcoef(data.values.T)[7, [100, 200]]
    found = statistics(data).correlates(7, 2)
    assert found.index.tolist() == [100, 200] and found.tolist() == pytest.approx(expected)


def test_efs_rank_gives_the_same(tmp_path, capsys):
    data = shifted_classes([10, 10], 30, 2)
    (tmp_path / "data.csv").write_bytes(as_csv(data))
    assert main(["rank", str(tmp_path / "data.csv"), "--stats", "--top", "5"]) == 0
    table = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert list(table) == ["rank", "feature", "score", "effect", "p", "q", "symbol"]
    expected = (
        statistics(data).table.set_axis(data.features).loc[table["feature"], ["effect", "p", "q"]]
    )
    np.testing.assert_allclose(table.iloc[:, 3:6], expected, rtol=1e-4)


def test_pairs_are_used_beside_more_single_samples_of_one_class():
    rng, subject = np.random.default_rng(0), np.r_[np.arange(8), np.arange(30)]
    data = shifted_classes([8, 30], 50, 3)
    values = data.values + 5 * rng.standard_normal((30, 50), np.float32)[subject]
    found = statistics(
        changed(data, values=values, facts=pd.DataFrame({"patient": subject.astype(str)}))
    )
    assert set(found.order[:3]) == {0, 1, 2} and "22 samples without a partner" in found.sentence


def test_the_direction_among_three_classes_allows_for_the_covariate():
    data = experiment("three", 0, features=20)
    age, y = data.facts.frame["age"].astype(float), np.arange(12) % 3
    data.values[:, 0] = data.values[:, 0] / 20 + (age - 68) / 2 - y
    found = statistics(changed(data, options=ReadOptions(covariates=("age",))))
    columns = np.column_stack([np.eye(3)[y], age])
    levels = np.linalg.lstsq(columns, data.values[:, 0], rcond=None)[0][:3]
    assert found.table["higher_in"][0] == "A" and statistics(data).table["higher_in"][0] == "C"
    assert found.table["effect"][0] == pytest.approx(np.ptp(levels), rel=1e-3)


def test_uneven_depth_does_not_shrink_a_fold_change():
    data = shifted_classes([30, 30], 300, 0)
    means = (
        np.where((data.labels == "B")[:, None], 2 * np.r_[8, [1] * 299], 1) * np.r_[5, [100] * 299]
    )
    counts = np.random.default_rng(0).poisson(means).astype(np.float32)
    found = statistics(changed(data, values=counts, kind="counts"), positive="B")
    assert found.table["effect"][0] == pytest.approx(3, abs=0.3)
