"""Values, survival times and covariates, from the study to its saved file and new samples."""

import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated import changed, with_outcome
from efs import load_study, read_dataset, run_study
from efs.bundle import study_bytes
from efs.cli import main
from efs.data.audit import audit
from efs.data.tidy import tidy_frame
from efs.errors import InputError
from efs.study.revising import run_permutations
from efs.study.views.tables import panel_table
from tests.studies import QUICK, members_of
from tests.study.outcomes import KINDS, cohort, study_of


@pytest.mark.slow
@pytest.mark.parametrize("covariates", [(), ("age", "sex")])
@pytest.mark.parametrize("kind", KINDS)
def test_the_estimate_holds_for_new_samples_also_once_saved(kind, covariates):
    study, new = study_of(kind, covariates), cohort(kind, seed=1, n=2000)
    low, high = study.evaluation.interval
    assert study.evaluation.signal and low < study.predict(new).score < high
    content = study_bytes(study)
    again = load_study(io.BytesIO(content))
    assert again.summary() == study.summary()
    pd.testing.assert_frame_equal(again.predict(new).table, study.predict(new).table, atol=1e-5)
    assert members_of(study_bytes(again))["curves.csv"] == members_of(content)["curves.csv"]
    curves = study.comparison.curves().groupby("method")["accuracy"].max()
    # The paper's network has no decay to speak of, and overfits a value.
    assert (curves[study.comparison.methods].drop("efs-paper") > low).all()
    assert (kind == "classes") == ("ccuracy" in study.sentence + study.methods_section.methods)


@pytest.mark.parametrize("kind", KINDS)
def test_features_are_chosen_for_what_they_add(kind):
    study = study_of(kind, ("age", "sex"))
    gain = study.summary()["baseline"]
    assert study.panel_names[0] == "g19"
    assert gain["estimate"] + gain["gain"] == pytest.approx(study.evaluation.estimate)
    idle = run_study(cohort(kind, 0, ("age",), seed=1), QUICK, methods=[])
    assert "No panel clearly adds to 'age'" in idle.sentence and panel_table(idle).empty
    new = cohort(kind, seed=1)
    with pytest.raises(InputError, match="lacks the covariate 'sex'"):
        study.predict(changed(new, facts=new.facts.frame.drop(columns="sex")))


@pytest.mark.parametrize("kind", KINDS[1:])
def test_shuffles_do_worse_and_row_order_plays_no_part(kind):
    data, study = cohort(kind, covariates=("age", "sex")), study_of(kind, ("age", "sex"))
    assert (
        run_permutations(study, data, 3).permuted.max() < study.evaluation.over_covariates.gain / 2
    )
    rows = np.arange(150)[::-1]
    notes, outcome = data.facts.frame.iloc[rows], data.outcome.take(rows)
    turned = changed(
        data,
        values=data.values[rows],
        samples=data.samples[::-1],
        facts=notes,
        outcome=outcome,
    )
    assert run_study(turned, QUICK, methods=[]).summary() == study.summary()


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("kind", KINDS[1:])
def test_a_product_of_two_features_is_found(kind):
    X = np.random.default_rng(0).standard_normal((400, 100), np.float32)
    study = run_study(with_outcome(X, X[:, 0] * X[:, 1], kind, 0), QUICK, methods=[], size=2)
    assert (sorted(study.panel_names), study.evaluation.signal) == (["g0", "g1"], True)


def test_hazard_ratios_recover_the_truth():
    X = np.random.default_rng(0).standard_normal((600, 3), np.float32)
    table = panel_table(
        run_study(with_outcome(X, -X[:, 2], "survival", 0), QUICK, methods=[], size=1)
    )
    assert table["hazard_ratio_low"][0] < np.exp(-1) < table["hazard_ratio_high"][0] < 0.5


def test_the_command_predicts_a_logged_value_in_its_own_units(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = cohort("value")
    frame = tidy_frame(data).assign(alt=10 ** (data.outcome.y / 4 + 2), age=data.facts.frame["age"])
    frame.drop(columns="value").to_csv("data.csv", index=False)
    (tmp_path / "quick.json").write_text(json.dumps(QUICK | {"methods": []}))
    flags = "--value alt --log-value --covariates age --json --out s.zip --settings quick.json"
    main(["run", "data.csv", *flags.split()])
    summary = json.loads(capsys.readouterr().out)
    assert (summary["outcome"], summary["measure"], summary["balanced_accuracy"]) == (
        "value",
        "r2",
        None,
    )
    main(["predict", "s.zip", "data.csv"])
    output = capsys.readouterr()
    table = pd.read_csv(io.StringIO(output.out))
    assert table.columns.tolist() == ["sample", "predicted", "check"] and "R²: 0.7" in output.err
    assert table["predicted"].median() == pytest.approx(100, rel=0.3)


def test_a_study_knows_its_logged_values_as_another_processor_rounds_them():
    table = tidy_frame(cohort("value", seed=0))
    table["dose"] = 2 ** table.pop(cohort("value", seed=0).outcome.name)
    data = read_dataset(table, value="dose", log_value=True)
    study = run_study(data, methods=[], folds=2, repeats=1, size=2)

    def is_known(y):
        other = replace(data, outcome=replace(data.outcome, y=y))
        return study.is_of(other, audit(other))

    assert is_known(np.nextafter(data.outcome.y, 9)) and not is_known(data.outcome.y + 1e-6)
