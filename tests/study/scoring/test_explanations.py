"""A verdict has tried the other explanations, and says what it found."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from benchmarks.confounders import confounded
from benchmarks.simulated import shifted_classes
from efs import load_study, read_dataset, run_study
from efs.bundle import study_bytes
from efs.data.asking import ask
from efs.explore.ranks import study_ranks
from efs.methods.registry import RECOMMENDED
from efs.report.wording import no_panel
from efs.runtime.parallel import Workers
from efs.study.cache import Fits
from efs.study.run import carry_out, plan_study
from efs.study.scoring import suspects
from efs.study.settings import Settings
from efs.study.views.effects import chance_in_words
from efs.study.views.rivals import rival_findings
from efs.study.views.tables import panel_for_reading, panel_table

QUICK = {"methods": [], "repeats": 1, "sizes": [1, 2, 4, 8]}
N = 120


def read(facts, X, **options):
    ids = pd.Index([f"s{i}" for i in range(len(X))], name="sample")
    table = pd.DataFrame(8 + X, ids).add_prefix("P").round(3)
    data, sheet = (io.BytesIO(f.to_csv().encode()) for f in (table, pd.DataFrame(facts, ids)))
    return read_dataset(data, labels=sheet, **options)


def following(hidden, rng, features=30):
    X = rng.normal(size=(len(hidden), features))
    X[:, :6] += 1.5 * ((hidden - hidden.mean()) / hidden.std())[:, None]
    return X


def with_a_fact(heading, written=lambda hidden: (50 + 10 * hidden).round(1)):
    rng = np.random.default_rng(0)
    is_case = np.arange(N) % 2
    hidden = rng.normal(size=N) + 2 * is_case
    facts = {"class": np.where(is_case, "case", "control"), heading: written(hidden)}
    return read(facts, following(hidden, rng))


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    ("kind", "name"),
    [("age", "age"), ("run", "position"), ("last", "position"), ("loading", "level")],
)
def test_a_confounder_alone_is_no_signal_and_markers_beside_it_are(kind, name):
    study = run_study(confounded(kind, True, False, N, 0), **QUICK)
    assert study.evaluation.interval[0] > 0.5 and not study.evaluation.signal
    assert study.explained_by.names == (name,) and "cannot be told apart" in study.sentence
    assert panel_table(study).empty
    assert run_study(confounded(kind, kind != "last", True, N, 0), **QUICK).evaluation.signal


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(("undetected", "has_markers"), [(0, False), (np.nan, False), (0, True)])
def test_loading_that_shows_in_what_was_detected_is_no_signal(undetected, has_markers):
    rng = np.random.default_rng(0)
    is_case = np.arange(N) % 2
    logs = rng.normal(size=(N, 70)) + np.r_[np.full(50, 8), np.zeros(20)]
    logs += (1.5 * is_case + rng.normal(0, 0.2, N))[:, None]
    logs[:, :3] += 1.5 * has_markers * np.outer(is_case, [1, -1, 1])
    values = np.where(logs < 1.5, undetected, 2**logs)
    facts = {"class": np.where(is_case, "case", "control")}
    study = run_study(read(facts, values - 8, prepare="log", normalise="median"), **QUICK)
    assert study.evaluation.signal == has_markers
    assert has_markers or study.explained_by.names == ("level",)


def test_a_fact_alone_scores_what_it_does_as_a_covariate():
    dataset = confounded("age", True, True, N, 1)
    (tried,) = (each for each in run_study(dataset, **QUICK).explanations if each.facts)
    options = replace(dataset.options, covariates=("age",))
    beyond = run_study(ask(dataset.everyone, options), **QUICK).evaluation
    assert tried.panel_adds and tried.with_panel.estimate == beyond.estimate
    assert tried.alone.estimate == pytest.approx(beyond.over_covariates.estimate)


def test_a_panel_is_said_to_add_only_where_its_figure_is_higher():
    study = run_study(confounded("age", True, True, N, 1), **QUICK)
    (tried,) = (each for each in study.explanations if each.facts)
    assert "a panel still adds" in study.sentence
    level = replace(study, explanations=(replace(tried, with_panel=tried.alone),))
    assert "predicts no better" in level.sentence and "still adds" not in level.sentence


def as_dates(hidden):
    return (pd.Timestamp("2020-01-01") + pd.to_timedelta((90 * hidden).round(), "D")).astype(str)


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    ("heading", "written", "keeps_signal"),
    [
        ("Alter (Jahre)", None, False),
        ("freezer months", None, False),
        ("entnommen", as_dates, False),
        ("age at death", None, True),
        ("date of relapse", as_dates, True),
        ("t_tau", None, True),
    ],
)
def test_only_what_the_outcome_cannot_have_caused_takes_the_signal(heading, written, keeps_signal):
    study = run_study(with_a_fact(heading, *filter(None, [written])), **QUICK)
    assert study.evaluation.signal == keeps_signal
    assert f"cannot be told apart from '{heading}'" in study.sentence


def test_a_consequence_gives_the_signal_back_and_is_stated():
    study = run_study(with_a_fact("age"), consequence=["Age"], **QUICK)
    assert study.evaluation.signal and "'age'" in study.sentence
    assert "We took 'Age' to follow from the outcome" in study.methods_section.methods
    with pytest.raises(ValueError, match="no column 'weight'"):
        run_study(with_a_fact("age"), consequence=["weight"], **QUICK)


@pytest.mark.parametrize("outcome", ["value", "survival", "between ages", "classes"])
def test_every_outcome_is_checked(outcome):
    rng = np.random.default_rng(2)
    hidden = rng.normal(size=N)
    seen = hidden + 0.6 * rng.normal(size=N)
    time = np.exp(3 - seen)
    entry = np.resize(np.arange(40, 70), N)
    facts, options = {
        "value": ({"value": seen.round(3)}, {"value": "value"}),
        "survival": ({"time": time.clip(0, 60).round(2), "event": 1 * (time < 60)}, {}),
        "between ages": (
            {"age at entry": entry, "age at exit": (entry + time / 9).round(2), "event": time < 60},
            {"start": "age at entry", "time": "age at exit", "event": "event"},
        ),
        "classes": ({"class": pd.qcut(seen, 3, [*"abc"]).astype(str)}, {}),
    }[outcome]
    facts["age"] = (60 + 9 * hidden).round()
    study = run_study(read(facts, following(hidden, rng), **options), **QUICK)
    assert study.explained_by.names == ("age",)


def test_the_first_test_agrees_with_spearmans():
    dataset = shifted_classes([100, 100], 30, 1, seed=3)
    study = run_study(dataset, **QUICK)
    tests = suspects.Tests(study.held_out, False)
    for fact in np.random.default_rng(0).normal(size=(20, 200)) + 0.2 * study.design.outcome.y:
        expected = spearmanr(fact, study.design.outcome.y).pvalue
        assert tests.of_outcome(tests.ranked(fact[:, None])) == pytest.approx(expected, abs=0.01)


def test_an_explained_study_stays_so_when_saved_or_tested():
    study = run_study(with_a_fact("age"), **QUICK)
    again = load_study(io.BytesIO(study_bytes(study)))
    assert again.explanations == study.explanations and again.sentence == study.sentence
    assert not again.with_test(np.zeros(99)).evaluation.signal


def test_the_verdict_comes_before_the_rivals_and_does_not_change():
    plan = plan_study(with_a_fact("age"), Settings(repeats=1, methods=("fisher",)))
    fits, seen = Fits.for_plan(plan), []

    def note(study):
        seen.append((study.sentence, [*fits.fold(plan.splits[0][1]).rankings]))

    study = carry_out(plan, fits, lambda share: None, Workers(), note)
    assert seen and all(each == (study.sentence, [RECOMMENDED]) for each in seen)


def test_the_verdict_says_when_it_rests_on_gaps():
    rng = np.random.default_rng(4)
    is_case = np.arange(N) % 2
    X = rng.normal(size=(N, 20))
    X[(rng.random(N) < 0.75) & (is_case == 1), 0] = np.nan
    dataset = read({"class": np.where(is_case, "case", "control")}, X, missing="low")
    assert "which values are missing: gaps in 'P0'" in run_study(dataset, **QUICK).sentence


@pytest.mark.parametrize("shift", [0, 1])
def test_a_rival_that_wins_is_heard(shift):
    study = run_study(shifted_classes([50, 50], 20, shift), **QUICK | {"methods": ["fisher"]})
    assert study.evaluation.signal == bool(shift) and not [*rival_findings(study)]
    for fold in study.comparison.folds:
        fold.predictions["fisher"][:] = study.design.outcome.y[fold.test]
    study = replace(study, comparison=replace(study.comparison))  # without the scores that it kept
    (finding,) = rival_findings(study)
    assert ("clearly better" if shift else "does beat chance") in finding and "100%" in finding
    study = replace(study, warnings=(finding,))
    assert finding in study.sentence and "any list" not in no_panel(study)


@pytest.mark.parametrize("size", [2, 8, 32])
def test_the_count_of_chance_markers_errs_high(size):
    study = run_study(shifted_classes([40, 40], 300, 2), size=size, **QUICK)
    noise = int((study.panel.features >= 3).sum())
    assert noise - 1 <= study.expected_false <= noise + 2
    assert ("Fewer than one" in chance_in_words(study)) == (noise == 0)


def test_a_pinned_feature_is_marked_and_never_counted_as_chosen():
    dataset = shifted_classes([20, 20], 12, 2)
    study = run_study(dataset, **QUICK | {"methods": ["fisher"], "pinned": ["g9"], "size": 3})
    assert panel_table(study)["pinned"].tolist() == [True, False, False]
    assert panel_for_reading(study)["Chosen by folds"][0] == "pinned"
    ranks = study_ranks(study).iloc[9]
    assert ranks["pinned"] and ranks.drop("pinned").isna().all()
    assert "2 unpinned markers" in chance_in_words(study)


def test_markers_that_only_follow_a_fact_are_named_in_the_verdict():
    study = run_study(confounded("age", True, True, 200, 2), **QUICK | {"size": 12})
    named = study.sentence.partition("may only follow that:")[2]
    followers = [name for name in study.panel_names if name < "P010"]
    assert study.evaluation.signal and followers
    assert sum(name in named for name in followers) >= len(followers) - 1
    assert not any(name in named for name in study.panel_names if name not in followers)


@pytest.mark.slow
def test_a_date_can_be_a_covariate_and_is_not_carried_beyond_the_studys_period():
    def dated(shift):
        dataset = with_a_fact("drawn", lambda hidden: as_dates(hidden + shift))
        return ask(dataset.everyone, replace(dataset.options, covariates=("drawn",)))

    study = load_study(io.BytesIO(study_bytes(run_study(dated(0), **QUICK))))
    (as_suspect,) = run_study(with_a_fact("drawn", as_dates), **QUICK).explanations
    assert study.evaluation.over_covariates.estimate == pytest.approx(as_suspect.alone.estimate)
    assert not study.evaluation.signal
    assert study.source.participants.table[-1][1].startswith("2020-0")

    now, later, much_later = (
        study.predict(dated(shift)).table["case"].to_numpy() for shift in (0, 20, 40)
    )
    assert (later == much_later).all() and np.abs(now - later).max() > 0.2
