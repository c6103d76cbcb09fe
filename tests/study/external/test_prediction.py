import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated import changed, shifted_classes
from efs import read_dataset, run_study
from efs.data.export import to_csv
from efs.data.options import ReadOptions
from efs.data.tidy import tidy_frame
from efs.errors import InputError
from tests.data.files import new_samples
from tests.study.external.new_samples import QUICK, as_counts, with_columns


def cohort(seed):
    return shifted_classes([20, 20], 40, shift=2.5, seed=seed)


def saved(data, names=None):
    header = ["sample", "class", *(names or data.features)]
    return io.BytesIO(tidy_frame(data).to_csv(index=False, header=header).encode())


@pytest.fixture(scope="module")
def study():
    return run_study(cohort(0), QUICK)


def test_features_are_found_by_name(study):
    whole, few = study.predict(cohort(1)), study.predict(with_columns(cohort(1), [30, 2, 1, 0]))
    assert whole.table.equals(few.table) and not whole.warnings
    assert list(whole.table) == ["sample", "predicted", "A", "B", "check"]
    assert whole.score > 0.9 and len(whole.truth.rows) == 40
    np.testing.assert_allclose(whole.table["A"] + whole.table["B"], 1)


def test_samples_without_labels_get_no_score(study):
    assert study.predict(changed(cohort(1), labels=None)).score is None


def test_absent_panel_features_are_named(study):
    with pytest.raises(InputError, match="'g1'"):
        study.predict(with_columns(cohort(1), [0, 2, 3]))


@pytest.mark.parametrize("factor", [1000, 0.001])
def test_other_units_bring_a_warning(study, factor):
    warning = study.predict(replace(cohort(1), values=cohort(1).values * factor)).warnings[0]
    assert "far from the training range" in warning


def test_gaps_and_training_samples_are_pointed_out(study):
    data = cohort(0)
    data.values[3, 0] = np.nan
    gaps, seen = study.predict(data).warnings
    assert "'S3'" in gaps and "trained on 40 of these 40" in seen


def test_a_sample_without_any_marker_gets_no_class_and_no_score(study):
    new = cohort(1)
    new.values[3], new.values[25, :3] = np.nan, np.nan
    prediction = study.predict(new_samples(saved(new), study.source.features))
    lines = to_csv(prediction.table).splitlines()
    assert (lines[4][:13], lines[26][:14], len(prediction.truth.rows)) == (
        "S3,,,,no call",
        "S25,,,,no call",
        38,
    )
    assert "No answer is given for 'S3' and 'S25'" in prediction.warnings[0]


def test_merges_apply_to_new_labels_and_one_class_gets_no_score():
    three = [shifted_classes([12, 12, 12], 8, shift=4, seed=seed) for seed in (0, 1)]
    merges = ReadOptions(classes={"B": "ill", "C": "ill"})
    study = run_study(read_dataset(saved(three[0]), options=merges), QUICK, size=6)
    for new in three[1], read_dataset(saved(three[1]), options=merges):
        prediction = study.predict(new)
        assert len(prediction.truth.rows) == 36 and prediction.score > 0.9
    alone = study.predict(changed(three[1], labels=np.where(three[1].labels == "A", "A", "")))
    assert alone.score is None and "no balanced accuracy" in alone.warnings[-1]


def test_namesakes_are_never_taken_for_each_other(study):
    def named(data, *first):
        return saved(data, [*first, *data.features[len(first) :]])

    def predict(study, data, *first):
        return study.predict(new_samples(named(data, *first), study.source.features))

    twice = run_study(read_dataset(named(cohort(0), "g0", "g1", "TP53", "TP53")), QUICK)
    assert twice.predictor.names_to_give.count("TP53__1") == 1
    swapped = with_columns(cohort(0), [0, 1, 3, 2])
    for data, names in (
        (cohort(1), ["TP53", "TP53"]),
        (swapped, ["TP53", "TP53"]),
        (cohort(1), ["x", "TP53"]),
    ):
        with pytest.raises(InputError, match="more than one feature called 'TP53'"):
            predict(twice, data, "g0", "g1", *names)
    expected = study.predict(cohort(1)).table["predicted"]
    assert predict(twice, cohort(1), "g0", "g1", "TP53__1").table["predicted"].equals(expected)
    assert len(predict(twice, cohort(0), "g0", "g1", "TP53", "TP53").truth.rows) == 40
    with pytest.raises(InputError, match="more than one feature called 'g2'"):
        predict(study, cohort(1), "g0", "g1", "g2", "g2")


def test_counts_need_the_whole_profile_and_ignore_depth():
    study, new = run_study(as_counts(cohort(0)), QUICK), as_counts(cohort(1))
    shallow, deep = study.predict(new), study.predict(replace(new, values=new.values * 8))
    np.testing.assert_allclose(shallow.table["B"], deep.table["B"], atol=1e-5)
    with pytest.raises(InputError, match="whole profile"):
        study.predict(with_columns(new, study.panel.features))


def test_samples_without_a_class_or_a_row_in_the_sheet_are_predicted_too(study):
    new = cohort(1)
    table = pd.DataFrame(new.values, pd.Index(new.samples, name="sample"), new.features)
    sheet = pd.DataFrame({"class": new.labels}, table.index).iloc[2:]
    sheet.iloc[-1] = ""
    data = read_dataset(table, sheet)
    prediction = study.predict(data)
    assert (len(data.samples), len(prediction.truth.rows)) == (37, 37)
    assert prediction.table["predicted"].equals(study.predict(new).table["predicted"])
