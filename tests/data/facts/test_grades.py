"""Ordered grades as a value."""

import numpy as np
import pandas as pd
import pytest

from efs import run_study
from efs.data.facts.facts import Facts
from efs.data.facts.values import value_choices
from efs.data.load import read_dataset
from efs.errors import InputError
from tests.data.files import upload

GRADES = {
    "I|II|III|IV": [1, 2, 3, 4],
    "0|I|V|VI": [0, 1, 5, 6],
    "Stage IA|Stage IIa|stage IIB|Stage IIIC1|Stage IV": [1, 2, 2.25, 3.5, 4],
    "1|2|3a|3b": [1, 2, 3, 3.25],
    "G1|G2|G3": [1, 2, 3],
    "GI|GII|GIII": [1, 2, 3],
    "pT1|T2b|ypT3": [1, 2.25, 3],
    "F0|F2|F4": [0, 2, 4],
    "WHO grade II|WHO grade III|WHO grade IV": [2, 3, 4],
    "0|1+|2+|3+": [0, 1, 2, 3],
    "-|+|++|+++": [0, 1, 2, 3],
    "Child A|Child B|Child C": [1, 2, 3],
    "low|intermediate|high": [1, 2, 3],
    "low|normal|high": [1, 2, 3],
    "very low risk|Low-risk|High risk|very high risk": [0, 1, 3, 4],
    "normal|mild|moderate|severe": [0, 1, 2, 3],
    "well differentiated|moderately differentiated|poorly differentiated": [1, 2, 3],
    "niedrig|mittel|hoch": [1, 2, 3],
    "gut differenziert|mäßig differenziert|gering differenziert|undifferenziert": [1, 2, 3, 4],
    "Stadium I|Stadium IIb|Stadium III": [1, 2.25, 3],
    "léger|modéré|sévère": [1, 2, 3],
    "bas grade|grade intermédiaire|haut grade": [1, 2, 3],
    "bajo|medio|alto": [1, 2, 3],
    "низкий|средний|высокий": [1, 2, 3],
    "I期|II期|III期": [1, 2, 3],
}


def cohort(grades, numbers, seed=0):
    rng = np.random.default_rng(seed)
    which = np.arange(60) % len(grades)
    values = rng.normal(8, 1, (60, 12))
    values[:, 0] += 3 * np.array(numbers)[which]
    table = pd.DataFrame(values.round(2)).add_prefix("GENE")
    table.insert(0, "finding", np.array(grades)[which])
    table.insert(0, "sample", [f"S{seed}_{row}" for row in range(60)])
    return upload(table.to_csv(index=False))


@pytest.mark.parametrize("written", GRADES)
def test_a_grade_is_offered_and_gets_its_number(written):
    grades, numbers = written.split("|"), GRADES[written]
    dataset = read_dataset(cohort(grades, numbers), value="finding")
    assert dataset.outcome.y.tolist() == np.resize(numbers, 60).tolist()
    assert value_choices(dataset.facts) == ["finding"]
    assert f"'{grades[-1]}' = {numbers[-1]}." in " ".join(dataset.warnings)


def test_a_grade_that_was_not_assessed_is_left_out():
    dataset = read_dataset(cohort(["G1", "G2", "G3", "GX"], [1, 2, 3, 0]), value="finding")
    assert dataset.outcome.y.tolist() == [1, 2, 3] * 15
    assert "Left out 15 samples" in " ".join(dataset.warnings)


@pytest.mark.parametrize("written", ["lung|liver|skin", "A|B|C", "T1|N2|M1", "Tis|T1|T2"])
def test_text_without_an_order_is_refused_and_can_be_recoded(written):
    grades = written.split("|")
    with pytest.raises(InputError, match=r"no known order.*--recode"):
        read_dataset(cohort(grades, [0, 1, 2]), value="finding")
    recode = {"finding": dict(zip(grades, "012", strict=True))}
    dataset = read_dataset(cohort(grades, [0, 1, 2]), value="finding", recode=recode)
    assert dataset.outcome.y.tolist() == [0, 1, 2] * 20


def test_only_what_is_plainly_graded_is_offered():
    columns = {
        "batch": ["batch 1", "batch 2", "batch 3"],
        "patient": ["P1", "P2", "P3"],
        "arm": ["1", "2", "3"],
        "risk": ["low", "high", "high"],
        "grade": ["1", "2", "3"],
    }
    assert value_choices(Facts.of({h: cells * 9 for h, cells in columns.items()})) == ["grade"]


@pytest.mark.parametrize(
    ("recode", "numbers"), [({}, [1, 2, 3]), ({"low": "0", "medium": "1", "high": "5"}, [0, 1, 5])]
)
def test_a_cohort_that_lacks_a_grade_gets_the_studys_numbers(recode, numbers):
    grades = ["low", "medium", "high"]
    dataset = read_dataset(cohort(grades, numbers), value="finding", recode={"finding": recode})
    study = run_study(dataset, methods=[], repeats=1)
    validation = study.validate(read_dataset(cohort(grades[1:], numbers[1:], seed=1)))
    assert validation.design.outcome.y.tolist() == numbers[1:] * 30


def test_a_study_runs_where_most_samples_have_the_highest_grade():
    dataset = read_dataset(cohort(["I", "II", *["III"] * 8], [1, 2, *[3] * 8]), value="finding")
    assert run_study(dataset, methods=[], repeats=1).evaluation.signal
