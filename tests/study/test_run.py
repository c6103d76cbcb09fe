from dataclasses import replace
from threading import Event

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from benchmarks.simulated import changed, shifted_classes
from efs import run_study
from efs.data.audit import audit
from efs.data.design import Design
from efs.data.options import ReadOptions
from efs.data.synthetic import xor1_dataset
from efs.errors import InputError
from efs.runtime.cancel import Cancelled, cancellable
from efs.study.fitting.cohort import Cohort
from efs.study.fitting.fold import evaluate_fold
from efs.study.fitting.procedure import Sizes
from efs.study.fitting.splits import split
from efs.study.revising import resized, run_permutations
from efs.study.settings import Settings
from efs.study.views import class_tables, tables
from efs.study.views.findings import PINNED_OR_EXCLUDED

QUICK = {"repeats": 1, "methods": [], "sizes": [1, 2, 4, 8]}
MARKERS = {"g0", "g1", "g2"}


@pytest.fixture(scope="module")
def data():
    return shifted_classes([30, 20], 60, shift=1.8)


@pytest.fixture(scope="module")
def study(data):
    return run_study(data, repeats=2, sizes=[1, 2, 4, 8])


def test_a_clear_signal_gives_a_short_panel_of_true_markers(study):
    assert study.evaluation.signal and not study.warnings
    assert set(study.panel_names[:3]) <= MARKERS and study.panel.size <= 4
    assert "A from B" in study.sentence
    assert set(tables.panel_table(study).head(3)["higher_in"]) == {"B"}


def test_the_curve_and_roc_agree_with_scikit_learn(study):
    tests = tables.predictions_table(study)
    expected = balanced_accuracy_score(tests["class"], tests["predicted"])
    curve = study.comparison.curves().query("method == 'efs'").set_index("size")["accuracy"]
    assert curve[study.panel.size] == study.evaluation.uncorrected == pytest.approx(expected)
    area = roc_auc_score(tests["class"], tests["P(B)"])
    at_one_size = replace(study.held_out, sizes=[1], outputs=study.evaluation.probabilities[None])
    assert class_tables.roc_curve(replace(at_one_size, stored=0), 1).area == pytest.approx(
        area, 2e-3
    )
    assert class_tables.study_confusion(study).counts.to_numpy().sum() == pytest.approx(
        len(study.design)
    )


def test_rivals_meet_the_corrected_t_test_at_the_panels_size(data):
    study = run_study(data, repeats=2, sizes=[1, 2, 4], size=1, methods=["svm-rfe"])
    comparison, [rival_test] = study.comparison, study.comparison.rival_tests(study.evaluation)
    gaps = (comparison.scores("efs") - comparison.scores("svm-rfe"))[:, 0]
    t = stats.ttest_1samp(gaps, 0).statistic * np.sqrt(0.1 / (0.1 + 1 / 4))
    assert rival_test.p_value == pytest.approx(2 * stats.t.sf(abs(t), 9))
    assert 100 * rival_test.accuracy == pytest.approx(comparison.table()["SVM-RFE"][0], abs=0.01)


def test_test_samples_play_no_part_in_any_choice(data):
    cohort, sizes = Cohort.of(data, audit(data)), Sizes([1, 4], [1, 4])
    rows, test = split(cohort.design, Settings())[0]
    values, y = cohort.values.copy(), cohort.design.outcome.y.copy()
    values[cohort.rows[test[1:]]] *= 50
    y[test] = 1 - y[test]
    honest, spoiled = (
        evaluate_fold(each, (rows, test), Settings(), sizes)
        for each in (cohort, replace(cohort, values=values, design=Design.of(y)))
    )
    np.testing.assert_array_equal(honest.probabilities[4][0], spoiled.probabilities[4][0])
    np.testing.assert_equal(honest.rankings, spoiled.rankings)


@pytest.mark.slow
def test_noise_scores_chance_and_seldom_gives_a_signal():
    """At a true rate of 20%, this would pass one time in twenty."""
    noise = (shifted_classes([20, 20], 20, shift=0, seed=seed) for seed in range(50))
    found = [run_study(data, QUICK, folds=3, threads=1).evaluation for data in noise]
    assert abs(np.mean([each.estimate for each in found]) - 0.5) < 0.05
    assert sum(each.signal for each in found) <= 5


def test_replicates_stay_together_and_count_once():
    subjects = shifted_classes([8, 8], 100, shift=0)
    jitter = np.random.default_rng(1).normal(0, 0.3, (64, 100)).astype(np.float32)
    replicated = changed(
        subjects,
        values=subjects.values.repeat(4, axis=0) + jitter,
        samples=[f"R{i}" for i in range(64)],
        labels=subjects.labels.repeat(4),
        facts=pd.DataFrame({"subject": np.repeat(subjects.samples, 4)}),
    )
    study = run_study(replicated, QUICK, size=2)
    assert study.design.n_subjects == 16
    for fold in study.comparison.folds:
        assert set(np.bincount([int(study.source.samples[i][1:]) // 4 for i in fold.test])) <= {
            0,
            4,
        }
    assert not study.evaluation.signal and np.ptp(study.evaluation.interval) > 0.35


def numbers_tested(study):
    return sorted(int(study.source.samples[i][1:]) for i in study.comparison.folds[0].test)


def test_the_datas_own_split_never_tests_a_subject_that_it_trained_on(data):
    notes = pd.DataFrame({"subject": [0, 0, *range(1, 49)], "split": ["train", "test"] * 25})
    study = run_study(changed(data, facts=notes), QUICK, splits="own")
    assert numbers_tested(study) == list(range(3, 50, 2))


@pytest.mark.slow
def test_with_few_subjects_a_permutation_test_decides():
    few = {"repeats": 1, "methods": [], "size": 2}
    clear = run_study(shifted_classes([6, 4], 3, shift=9), few)
    assert clear.evaluation.signal and len(clear.permuted) >= 49 and clear.p_value < 0.05
    assert len(clear.comparison.folds) == 4 and "4 folds were used" in " ".join(clear.warnings)
    # Three and three can be divided in only ten ways, so a perfect score is no evidence.
    lucky = run_study(data := shifted_classes([3, 3], 3, shift=9), few)
    assert lucky.evaluation.estimate == 1 and lucky.evaluation.interval[0] > 0.5
    assert not lucky.evaluation.signal and "a permutation test decides" in lucky.sentence
    assert len(lucky.permuted) < 99 and "only 10 ways" in " ".join(lucky.warnings)
    again = run_permutations(lucky, data, 9)
    assert len(again.permuted) == 99 and again.p_value == pytest.approx(0.1, abs=0.06)
    np.testing.assert_array_equal(again.permuted[: len(lucky.permuted)], lucky.permuted)


def test_pinning_and_excluding_are_obeyed_and_flagged(data):
    study = run_study(data, QUICK, size=2, pinned=["g50"], excluded=["g0"])
    assert study.panel_names[0] == "g50" and study.panel_names[1] in {"g1", "g2"}
    assert all(0 not in fold.rankings["efs"] for fold in study.comparison.folds)
    assert PINNED_OR_EXCLUDED in study.warnings


def test_more_pins_than_the_size_get_a_true_account(data):
    values = data.values.copy()
    values[:, 40] = 7
    study = run_study(replace(data, values=values), QUICK, size=1, pinned=["g40", "g41", "g42"])
    assert sorted(study.panel_names) == ["g41", "g42"]
    assert "The size was set to 1, but 2 features are pinned" in " ".join(study.warnings)
    assert "failing a filter: 'g40'" in " ".join(study.warnings)
    for words in ("the 2 features that were pinned", "required 'g41' and 'g42' in"):
        assert words in study.methods_section.methods


@pytest.mark.parametrize("how", ["pinned", "restored"])
def test_the_verdict_owns_up_to_a_copy_of_the_outcome(data, how):
    values = data.values.copy()
    values[:, 9] = data.labels == "B"
    leaky = changed(data, values=values, options=ReadOptions(restore=["g9"] * (how == "restored")))
    study = run_study(leaky, QUICK, pinned=["g9"] * (how == "pinned"))
    assert "The panel includes 'g9', a copy of the outcome" in study.sentence
    assert "Set aside" not in " ".join(study.warnings)
    assert study.caveats[0] in study.predict(leaky).warnings


def test_xor1_on_its_own_split_gives_the_pair_with_its_copies_as_stand_ins():
    study = run_study(xor1_dataset(400, 200), QUICK, splits="own", methods=["fisher"])
    assert sorted(name[:2] for name in study.panel_names) == ["x1", "x2"]
    assert numbers_tested(study) == list(range(401, 601))
    assert len(study.panel.pairs) == 1 and study.evaluation.balanced_accuracy > 0.93
    for name, stand_ins in zip(study.panel_names, study.panel.stand_ins, strict=True):
        assert {(study.source.features[i][:2], r) for i, r in stand_ins} == {(name[:2], 1)}


def test_near_copies_count_together_and_a_pair_has_no_direction():
    data = xor1_dataset(200, 100, copies=8, noise=2)
    data.values[:, :10] += np.random.default_rng(0).normal(0, 0.03, (300, 10))
    study = run_study(data, QUICK, size=2, folds=3)
    table = tables.panel_table(study)
    assert len({tuple(fold.rankings["efs"][:2]) for fold in study.comparison.folds}) > 1
    assert table["chosen_by_folds"].tolist() == [1, 1] and table["higher_in"].tolist() == ["", ""]
    assert tables.shared_table(study, 2)["EFS+MLPs (recommended)"].tolist() == [1, 1]


def test_progress_grows_and_cancel_stops_the_study(data):
    stop, seen = Event(), []

    def watch(share):
        seen.append(share)
        if share > 0.1:
            stop.set()

    with cancellable(stop), pytest.raises(Cancelled):
        run_study(data, QUICK, watch, repeats=5)
    assert seen == sorted(seen) and 0.1 < seen[-1] < 0.4


def test_the_permutation_test_puts_a_real_signal_above_every_shuffle(data):
    study = run_study(data, QUICK, size=2)
    tested = run_permutations(study, data, 9)
    assert tested.p_value == 0.1 and abs(tested.permuted.mean() - 0.5) < 0.1
    with pytest.raises(InputError, match="own data"):
        run_permutations(study, replace(data, values=data.values + 1), 9)


@pytest.mark.parametrize(
    "bad, named",
    [
        ({"size": 0}, "Features to keep"),
        ({"seed": -1}, "seed"),
        ({"size": True}, "size"),
        ({"network": {"lambda1": np.nan}}, "λ1"),
        ({"methods": ["magic"]}, "magic"),
        ({"network": {"lambda1": -1}}, "λ1"),
        ({"network": 3}, "lambda1"),
        ({"fold": 3}, "fold"),
        ({"pinned": ["nowhere"]}, "nowhere"),
        ({"pinned": ["g1"], "excluded": ["g1"]}, "both"),
        ({"splits": "own"}, "split"),
    ],
)
def test_a_bad_setting_is_named(data, bad, named):
    with pytest.raises(InputError, match=named):
        run_study(data, bad)


def test_another_size_needs_no_new_folds_and_says_that_it_flatters(data, study):
    found, expected = resized(study, data, 2, print), run_study(data, study.settings, size=2)
    assert found.comparison.table().equals(study.comparison.table()) and "by eye" in found.sentence
    assert found.summary() | {"verdict": "", "warnings": []} == expected.summary() | {"verdict": ""}
    assert found.predict(data).table.equals(expected.predict(data).table)
