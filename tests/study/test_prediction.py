from dataclasses import replace

import numpy as np
import pytest

from efs import run_study
from efs.data.synthetic import shifted_classes
from efs.errors import InputError

QUICK = {"repeats": 1, "methods": [], "sizes": [3], "size": 3}


def cohort(seed):
    return shifted_classes([20, 20], 40, shift=2.5, seed=seed)


def as_counts(data):
    counts = np.random.default_rng(0).poisson(100 * 2**data.values).astype(np.float32)
    return replace(data, values=counts, preparation="counts")


def with_columns(data, columns):
    return replace(
        data, values=data.values[:, columns], features=np.array(data.features)[columns].tolist()
    )


@pytest.fixture(scope="module")
def study():
    return run_study(cohort(0), QUICK)


def test_features_are_found_by_name(study):
    whole, few = study.predict(cohort(1)), study.predict(with_columns(cohort(1), [30, 2, 1, 0]))
    assert whole.table.equals(few.table) and not whole.warnings
    assert list(whole.table) == ["sample", "predicted", "A", "B"]
    assert whole.balanced_accuracy > 0.9 and whole.scored == 40
    np.testing.assert_allclose(whole.table["A"] + whole.table["B"], 1)


def test_samples_without_labels_get_no_score(study):
    assert study.predict(replace(cohort(1), labels=None)).balanced_accuracy is None


def test_absent_panel_features_are_named(study):
    with pytest.raises(InputError, match="'g1'"):
        study.predict(with_columns(cohort(1), [0, 2, 3]))


@pytest.mark.parametrize("factor", [1000, 0.001])
def test_other_units_bring_a_warning(study, factor):
    [warning] = study.predict(replace(cohort(1), values=cohort(1).values * factor)).warnings
    assert "far from the training range" in warning


def test_gaps_and_training_samples_are_pointed_out(study):
    data = cohort(0)
    data.values[3, 0] = np.nan
    gaps, seen = study.predict(data).warnings
    assert "'S3'" in gaps and "trained on 39 of these 40" in seen


def test_counts_need_the_whole_profile_and_ignore_depth():
    study, new = run_study(as_counts(cohort(0)), QUICK), as_counts(cohort(1))
    shallow, deep = study.predict(new), study.predict(replace(new, values=new.values * 8))
    np.testing.assert_allclose(shallow.table["B"], deep.table["B"], atol=1e-5)
    with pytest.raises(InputError, match="whole profile"):
        study.predict(with_columns(new, study.panel.features))
