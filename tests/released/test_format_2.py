"""Studies of synthetic data, as release 1.1.0 saved them. Never make these files again.

expected.json holds what that release said of each, and its answers for the cohort beside it.
"""

import io
import json
from dataclasses import replace
from pathlib import Path

import pytest

from efs import load_study, read_dataset, save_study
from efs.data.audit import audit
from efs.study.revising import run_permutations

FOLDER = Path(__file__).with_name("format-2")
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))


def figures(summary):
    """The words around them may change."""
    return {key: value for key, value in summary.items() if key != "verdict"}


@pytest.mark.slow_after(2)
@pytest.mark.parametrize("saves", [0, 1])
@pytest.mark.parametrize("name", EXPECTED)
def test_it_opens_whole_and_gives_the_same_answers(name, saves):
    expected = EXPECTED[name]
    study = load_study(FOLDER / f"{name}.zip")
    for _ in range(saves):
        save_study(study, file := io.BytesIO())
        study = load_study(file)

    assert figures(expected["summary"]).items() <= study.summary().items()
    assert figures(expected["validation"]).items() <= study.validations[0].summary().items()
    assert study.methods_section.methods == expected["methods"]

    # That release took classes to be equally common, whatever the study's prevalence.
    even = 0.5 if study.diagnosis else None
    new = read_dataset(FOLDER / f"{name}.csv", **expected["read"])
    table = study.predict(new, prevalence=even).table
    for row, wanted in zip(table.to_numpy().tolist(), expected["predictions"], strict=False):
        assert row[: len(wanted)] == pytest.approx(wanted, abs=2e-5)


def test_a_study_that_pooled_its_sites_is_run_again_before_it_is_shuffled():
    study = load_study(FOLDER / "sites.zip")
    study = replace(study, settings=replace(study.settings, splits="folds"), sites=())
    study = replace(study, comparison=replace(study.comparison, blocks=None))
    save_study(study, file := io.BytesIO())
    with pytest.raises(ValueError, match=r"pooled its sites.*run it again"):
        run_permutations(load_study(file), read_dataset(FOLDER / "sites.csv"), 3)


def test_it_still_knows_its_own_data():
    dataset = read_dataset(FOLDER / "qpcr-train.csv", **EXPECTED["qpcr"]["read"])
    assert load_study(FOLDER / "qpcr.zip").is_of(dataset, audit(dataset))
