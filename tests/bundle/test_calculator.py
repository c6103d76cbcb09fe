"""The spreadsheet, filled in and recalculated by Gnumeric, against `efs predict`."""

import io
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

from benchmarks.simulated import changed, designed, shifted_classes, with_outcome
from efs import run_study, save_study
from efs.bundle import workbook
from efs.bundle.calculator import IN_RANGE, OTHER_LEVEL, calculator
from efs.bundle.workbook import FIRST_ROW
from efs.cli import main
from efs.data.load import read_dataset
from efs.data.options import ReadOptions
from efs.data.tidy import tidy_frame
from efs.errors import Finding
from efs.study.external.predictor import BLANK_BRIDGE
from efs.study.external.reading import read_for
from tests.bundle.spreadsheet import SAMPLES, filled, recalculated, worked_out
from tests.studies import FORMULA, MARKUP, QUICK, awkward_data, members_of, zipped
from tests.study.assays import GENES, cycles, table
from tests.study.designs import pairs, visits
from tests.study.external.new_samples import as_counts
from tests.study.outcomes import cohort


def counts(seed):
    return as_counts(shifted_classes([20, 20], 40, shift=1.5, seed=seed))


def intensities(seed):
    data, rng = shifted_classes([20, 20], 40, shift=2.5, seed=seed), np.random.default_rng(seed)
    values = 1e4 * 2**data.values * rng.lognormal(0, 0.5, (40, 1))
    values[data.values < -0.8] = np.nan
    return changed(
        data, values=values.astype(np.float32), kind="log", normalise="median", missing="low"
    )


def with_gaps(seed, kind, **more):
    data = cohort(kind, seed=seed, marker=2.5, **more)
    data.values[1::15, -1] = np.nan
    return data


def competing(seed):
    table = tidy_frame(with_gaps(seed, "survival", covariates=("age", "sex")))
    table["competing"] = 1 * ((table["event"] == 0) & (table["age"] > table["age"].quantile(0.3)))
    table.loc[2, "age"] = np.nan
    return read_dataset(table, covariates=["age", "sex"])


def dated(seed):
    """The later cohort's dates lie partly beyond the study's."""
    table = tidy_frame(with_gaps(seed, "classes", covariates=("age",)))
    days = 10 * table.pop("age").round() + 200 * seed
    table.insert(1, "drawn", (pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")).astype(str))
    return read_dataset(table, covariates=["drawn"])


def off_scale(seed):
    data = shifted_classes([20, 20], 40, shift=2, seed=seed)
    data.values[3] += 9 * seed
    return data


def ratio(seed):
    """The later cohort has a sample whose ratio is beyond any in the study."""
    X = np.random.default_rng(seed).standard_normal((80, 10))
    effect = X[:, 0] - X[:, 1]
    X[:, :2] += 7 * np.random.default_rng(9).standard_normal((80, 1))
    X[2, 0] += 12 * seed
    return with_outcome(X, 2 * effect, "value", seed)


CASES = {
    "one off the scale": (off_scale, {}),
    "sites": (lambda seed: designed("classes", seed, 1.5, sites=3, n_features=20), {}),
    "three unequal classes": (lambda seed: shifted_classes([30, 15, 9], 20, 1.5, seed=seed), {}),
    "pairs": (pairs, {"paired": True}),
    "visits": (lambda seed: read_dataset(visits(seed), baseline="week 0"), {}),
    "reference genes": (lambda seed: table(cycles(seed, 3), GENES), {}),
    "awkward names": (awkward_data, {}),
    "counts, with a threshold": (counts, {"model": "linear", "specificity": 0.95}),
    "median and not detected": (intensities, {}),
    "value": (lambda seed: with_gaps(seed, "value"), {"model": "linear"}),
    "a value from a ratio": (ratio, {}),
    "survival": (lambda seed: with_gaps(seed, "survival", covariates=("age", "sex")), {}),
    "a date as a covariate": (dated, {}),
    "competing events": (competing, {}),
    "covariates": (lambda seed: with_gaps(seed, "classes", covariates=("age", "sex")), {}),
}


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_the_formulas_give_the_answers_of_efs_predict(case, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make, settings = CASES[case]
    save_study(run_study(make(0), QUICK, methods=[], size=3, **settings), "study.zip")
    tidy_frame(new := make(1)).to_csv("new.csv", index=False)
    flags = ["--same-sites"] if case == "sites" else []
    assert main(["predict", "study.zip", "new.csv", *flags]) == 0
    expected = pd.read_csv(io.StringIO(capsys.readouterr().out), index_col=0)[:SAMPLES]

    found = recalculated((tmp_path / "study.zip").read_bytes(), new, tmp_path)
    assert found["predicted"][SAMPLES:].isna().all()
    refused = expected.pop("check").str.startswith("no call").tolist()
    assert found["check"][:SAMPLES].str.startswith("no call").tolist() == refused
    assert sum(refused) == {"visits": 7, "one off the scale": 1}.get(case, 0)
    found = found.iloc[:SAMPLES, : expected.shape[1]]
    if expected.shape[1] > 2:
        calls = expected.pop("predicted").fillna("").str.lstrip("'")
        assert found.pop("predicted").fillna("").tolist() == calls.tolist()
    np.testing.assert_allclose(found.to_numpy(float), expected, atol=2e-4)


@pytest.mark.slow
def test_names_stay_text():
    study = run_study(awkward_data(), QUICK, methods=[], size=2)
    book = openpyxl.load_workbook(io.BytesIO(members_of(zipped(study))["calculator.xlsx"]))
    cells = [cell for sheet in book for row in sheet for cell in row]
    named = [cell for cell in cells if FORMULA in str(cell.value) or MARKUP in str(cell.value)]
    assert len(named) > 5 and {cell.data_type for cell in named} == {"s"}


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("is_ct", [False, True])
def test_words_gaps_and_borderline_calls_mean_what_they_do_in_predict(is_ct, tmp_path):
    def measured(seed):
        frame = tidy_frame(shifted_classes([40, 20], 10, shift=1.2, seed=seed))
        if is_ct:
            frame.iloc[:, 2:] = 27 - frame.iloc[:, 2:]
            frame["ACTB"] = np.random.default_rng(seed).normal(18, 0.1, 60)
        return frame

    study = run_study(read_dataset(measured(0)), QUICK, methods=[], size=3, specificity=0.8)
    markers = study.panel_names
    new = measured(1)[["sample", *study.predictor.names_to_give]].astype(object)
    words = ["Undetermined" if is_ct else "ND", "<LOD", "not detected", ">ULOQ", "n/a", "<0.5"]
    new.loc[: len(words) - 1, markers[0]] = words
    new.loc[len(words), markers[:2]] = None
    file = io.BytesIO(new.to_csv(index=False).encode())
    expected = study.predict(read_for(study.source, {"data": file}, ReadOptions())).table

    book = openpyxl.load_workbook(io.BytesIO(calculator(study.predictor)))
    sheet = book["Calculator"]
    assert [cell.value for cell in sheet[FIRST_ROW]][4:] == study.predictor.template
    for (row, column), value in np.ndenumerate(new.to_numpy()):
        sheet.cell(FIRST_ROW + 1 + row, 5 + column, value)
    found = worked_out(book, tmp_path)[: len(new)]
    np.testing.assert_allclose(found.iloc[:, 1:3].to_numpy(float), expected.iloc[:, 2:4], atol=2e-4)
    assert "ok" not in {*found["check"]}
    found["check"] = found["check"].replace(IN_RANGE, "ok")
    for check in ("ok", "borderline", "no call: most markers are missing"):
        assert (expected["check"] == check).any()
        assert (found["check"] == check).equals(expected["check"] == check)


def test_a_sample_whose_other_features_are_all_raised_is_doubted(tmp_path):
    study = run_study(shifted_classes([40, 40], 60, 1.5), QUICK, methods=[], size=3)
    new = shifted_classes([6, 6], 60, 1.5, seed=1)
    new.values[:4] += 1.2
    book = filled(openpyxl.load_workbook(io.BytesIO(calculator(study.predictor))), new)
    assert OTHER_LEVEL not in {*worked_out(book, tmp_path)["check"]}
    for name, _, _, _, *cells in book["Others"].iter_rows(2):
        for cell, value in zip(cells, new.values[:, new.features.index(name.value)], strict=False):
            cell.value = float(value)
    is_doubted = worked_out(book, tmp_path)["check"][:SAMPLES] == OTHER_LEVEL
    assert is_doubted.tolist() == [True] * 4 + [False] * 8


def test_no_answer_is_in_range_across_a_bridge_that_showed_nothing(tmp_path):
    study = run_study(shifted_classes([40, 40], 10, 1.5), QUICK, methods=[], size=3)
    predictor = replace(study.predictor, warnings=(Finding("bridge", "It shows nothing."),))
    new = shifted_classes([6, 6], 10, 1.5, seed=1)
    book = filled(openpyxl.load_workbook(io.BytesIO(calculator(predictor))), new)
    assert {*worked_out(book, tmp_path)["check"][:SAMPLES]} == {BLANK_BRIDGE}


def test_working_goes_on_in_another_sheet_where_a_row_is_full(tmp_path, monkeypatch):
    study = run_study(off_scale(0), QUICK, methods=[], size=3)
    monkeypatch.setattr(workbook, "MOST_COLUMNS", 20)
    book = openpyxl.load_workbook(io.BytesIO(calculator(study.predictor)))
    assert "Working2" in book and book["Working"].max_column <= 20
    found = worked_out(filled(book, off_scale(0)), tmp_path)["P(A)"][:SAMPLES]
    np.testing.assert_allclose(found, study.predict(off_scale(0)).table["A"][:SAMPLES], atol=2e-4)
