"""A guess about a column takes no measurement away, and doubt is a question."""

import io

import numpy as np
import pandas as pd
import pytest

from efs.data.audit import audit
from efs.data.load import read_dataset
from efs.data.options import NeedsChoice, ReadOptions
from efs.errors import InputError
from tests.data.files import upload

N = 60
IDS = [f"S{number}" for number in range(N)]
IS_CASE = np.arange(N) % 2 == 0
CLASSES = np.where(IS_CASE, "case", "control")


def normal(mean, spread, digits=2):
    return np.random.default_rng(1).normal(mean, spread, N).round(digits)


def capped(digits, written):
    """A marker that is over the assay's limit in most cases, and in no control."""
    values = np.random.default_rng(1).uniform(100, 1900, N).round(digits).astype(str)
    return np.where(IS_CASE & (np.arange(N) > 6), written, values)


def table(before, after=(), values=None, by_gene=False):
    values = np.random.default_rng(0).normal(0, 1, (N, 20)).round(2) if values is None else values
    block = {f"g{number}": column for number, column in enumerate(values.T, 1)}
    frame = pd.DataFrame({**before, **block, **dict(after)}, pd.Index(IDS, name="sample"))
    return upload((frame.T.rename_axis("gene") if by_gene else frame).to_csv())


def sheet(columns):
    return upload(pd.DataFrame({"sample": IDS, **columns}).to_csv(index=False))


@pytest.mark.parametrize("by_gene", [False, True])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("TP53", normal(1, 1)),
        ("Xist", normal(12, 5)),
        ("IL-6", normal(1.5, 1)),
        ("CRP", capped(1, ">2000")),
        ("CRP", capped(0, "2000")),
        ("CD4", normal(30, 4, 0)),
        ("g0", normal(30, 4, 0)),
    ],
)
def test_an_odd_first_or_last_feature_stays(name, values, by_gene):
    first = table({"class": CLASSES, name: values}, by_gene=by_gene)
    last = table({"class": CLASSES}, {name: values}, by_gene=by_gene)
    for dataset in map(read_dataset, (first, last)):
        assert name in dataset.features and dataset.subject_column is None


def test_a_column_of_text_parts_no_gene_from_the_block():
    before = {"class": CLASSES, "TP53": normal(0, 1), "remarque": np.resize(["", "ok"], N)}
    assert "TP53" in read_dataset(table(before)).features


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Gewicht", normal(75, 9)),
        ("Ferritine", capped(0, "> 2000")),
        ("Plaquettes", normal(250, 60, 0)),
    ],
)
def test_a_column_that_may_be_either_is_asked_about(name, values):
    columns = {"class": CLASSES, name: values}
    with pytest.raises(NeedsChoice, match=f'--restore "{name}".*--ignore "{name}"') as asked:
        read_dataset(table(columns))
    feature, fact = (
        read_dataset(table(columns), options=asked.value.answered(ReadOptions(), choice))
        for choice in asked.value.choices
    )
    assert name in feature.features and name not in fact.features
    assert name in read_dataset(table(columns), covariates=[name]).facts
    with pytest.raises(NeedsChoice, match=name):
        read_dataset({"rna": table({"class": CLASSES}), "blood": table(columns)})


@pytest.mark.parametrize("written", [">2000", "2000", "0"])
def test_a_number_that_repeats_only_at_its_limit_names_no_subjects(written):
    marker = capped(0, written)
    assert read_dataset(table({"Ferritin": marker, "class": CLASSES})).subject_column is None
    listing = sheet({"class": CLASSES, "Ferritin": marker})
    assert read_dataset(table({}), listing).subject_column is None


@pytest.mark.parametrize("zeros", [0.2, 0.6])
@pytest.mark.parametrize(("level", "digits"), [(1, 2), (3, 3), (5, 4)])
def test_concentrations_with_zeros_are_no_counts(level, digits, zeros):
    rng = np.random.default_rng(0)
    values = rng.lognormal(rng.normal(level, 2, 200), 0.9, (N, 200))
    values[rng.random(values.shape) < zeros] = 0
    rounded = np.char.mod(f"%.{digits}g", values)
    assert read_dataset(table({"class": CLASSES}, values=rounded)).recipe.kind == "log"


def test_a_capped_marker_and_a_score_make_no_counts_of_concentrations():
    rng = np.random.default_rng(0)
    values = rng.lognormal(rng.normal(3, 1.2, 60), 0.7, (N, 60)).round(2)
    values[values < 1] = 0
    values[:, 20] = np.minimum(rng.lognormal(2, 0.5, N).round(2), 8)
    values[:, 30] = rng.integers(0, 10, N)
    assert read_dataset(table({"class": CLASSES}, values=values)).recipe.kind == "log"


@pytest.mark.parametrize(
    ("heading", "levels"),
    [
        ("sex", ["male", "female"]),
        ("Geschlecht", [1, 2]),
        ("sesso del paziente", ["a", "b"]),
        ("sukupuoli", ["M", "F"]),
        ("S", ["hombre", "mujer"]),
        ("site", ["Oslo", "Rome"]),
        ("centre de recrutement", ["Lyon", "Nice"]),
        ("Herkunft", ["Klinik A", "Klinik B"]),
        ("origin", ["batch1", "batch2"]),
    ],
)
def test_sex_or_a_site_is_studied_only_if_it_is_named(heading, levels):
    columns = {heading: np.resize(levels, N)}
    with pytest.raises(NeedsChoice, match=f"--label: '{heading}'"):
        read_dataset(table({}), sheet(columns))
    assert read_dataset(table({}), sheet(columns), heading).label_name == heading


@pytest.mark.parametrize("other", ["smoker", "treatment"])
@pytest.mark.parametrize(
    ("heading", "blank"), [("class", ""), ("Diagnose", ""), ("response", "NA")]
)
def test_an_empty_outcome_is_not_passed_over(heading, blank, other):
    columns = {heading: blank, other: np.resize(["x", "y"], N)}
    for files in ([table({}), sheet(columns)], [table(columns)]):
        with pytest.raises(NeedsChoice, match=f"No sample has a value in '{heading}'.*'{other}'"):
            read_dataset(*files)


@pytest.mark.parametrize("heading", ["class", "diagnosis"])
def test_an_empty_column_of_the_sheet_hides_none_of_the_table(heading):
    dataset = read_dataset(
        table({heading: CLASSES}), sheet({"diagnosis": "", "age": normal(60, 9)})
    )
    assert dataset.label_name == heading


def clustered(heading, levels, further):
    """Two groups that go with the class and are alike, in a sheet with `further` columns."""
    rng = np.random.default_rng(0)
    groups = (IS_CASE ^ (np.arange(N) < 10)).astype(int)
    values = (rng.normal(size=(N, 40)) + rng.normal(size=(2, 40))[groups]).round(2)
    columns = {f"finding_{k}": rng.choice(["YES", "NO", ""], N) for k in range(further)}
    columns |= {"class": CLASSES, heading: np.array(levels)[groups]}
    return read_dataset(table({}, values=values), sheet(columns))


def test_a_wide_sheet_is_not_stopped_by_a_grouping_but_names_it():
    dataset = clustered("_PANCAN_CNA_PANCAN_K8", ["Quiet", "Iq"], 100)
    (finding,) = audit(dataset).findings
    assert "'_PANCAN_CNA_PANCAN_K8'" in finding and not finding.is_note


def test_groups_that_are_called_clusters_are_biology():
    assert not audit(clustered("_PANCAN_DNAMethyl", ["cluster 1", "cluster 2"], 0)).findings


def test_a_confounded_batch_is_a_warning_with_the_counts_of_samples():
    subjects = np.arange(N) // 3
    is_case = subjects % 2 == 0
    batch = np.where(is_case ^ (np.arange(N) % 15 == 0), "B1", "B2")
    columns = {"patient": subjects, "class": np.where(is_case, "a", "b"), "batch": batch}
    findings = audit(read_dataset(table(columns))).findings
    (warning,) = [finding for finding in findings if not finding.is_note]
    assert "(28 of 30 samples), against 50% overall (30 of 60)" in warning


def test_too_many_tables_are_refused():
    with pytest.raises(InputError, match="31 tables, and the limit is 30"):
        read_dataset({f"t{number}": table({"class": CLASSES}) for number in range(31)})


@pytest.mark.parametrize("remark", ["", "thawed twice"])
def test_a_short_row_is_found_before_a_last_column_that_is_mostly_empty(remark):
    rows = [
        [f"S{i}", "ab"[i % 2], f"{i / 7:.2f}", f"{i % 5}.5", f"{i % 3}.1", ""] for i in range(12)
    ]
    rows[0][-1] = remark
    del rows[4][2]
    text = "\n".join(map(",".join, [["sample", "class", "A", "B", "C", "D"], *rows]))
    with pytest.raises(ValueError, match=r"'S4'\) has 5 of 6 cells"):
        read_dataset(io.BytesIO(text.encode()))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_typographic_signs_survive_in_any_unicode(encoding):
    rows = (f"S{i},{'ab'[i % 2]},−{1 + i / 8},{i % 5}.5" for i in range(12))
    text = "\n".join(["sample,class,IL-1β,TNFα", *rows])
    dataset = read_dataset(io.BytesIO(text.encode(encoding)))
    assert dataset.features == ["IL-1β", "TNFα"]
    assert dataset.values[:, 0].tolist() == [-1 - i / 8 for i in range(12)]


def test_coded_classes_are_found_among_clinical_columns_and_one_marker():
    facts = {"Diagnosis": np.arange(N) % 3, "BMI": normal(27, 3, 1), "Age": normal(60, 9, 0)}
    facts["Sex"] = np.where(IS_CASE, "female", "male")
    dataset = read_dataset(table(facts, values=normal(2, 1)[:, None]))
    assert {*dataset.labels} == {"0", "1", "2"} and "Diagnosis" not in dataset.features


def test_a_follow_up_is_found_among_clinical_columns_and_one_marker():
    facts = {"DSS_TIME": normal(30, 9, 1), "DSS_STATUS": np.arange(N) % 2, "Age": normal(60, 9, 0)}
    facts["Sex"] = np.where(np.arange(N) % 3, "female", "male")
    dataset = read_dataset(table(facts, values=normal(2, 1)[:, None]))
    assert dataset.outcome.kind == "survival"
    assert not {"DSS_TIME", "DSS_STATUS"} & {*dataset.features}
