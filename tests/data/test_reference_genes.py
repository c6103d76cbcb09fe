import numpy as np
import pandas as pd
import pytest

from efs import read_dataset, run_study
from efs.data.audit.preparation import preparation_findings
from efs.data.options import NeedsChoice

THREE = ["GAPDH", "ACTB", "PGK1"]


def plate(tmp_path, references, shifts, n=48, outcome="class"):
    """Write Ct values of noise genes and reference genes, some of which the outcome shifts."""
    rng = np.random.default_rng(0)
    cause = np.arange(n) % 2 if outcome == "class" else rng.normal(0, 0.5, n)
    genes = {name: 18 + shifts.get(name, 0) * cause for name in references}
    table = pd.DataFrame(genes | {f"IL{k}": np.full(n, 27.0) for k in range(1, 9)})
    table += rng.normal(0, 0.25, table.shape) + rng.normal(0, 1, (n, 1))
    columns = {
        "class": {"class": np.where(cause, "case", "control")},
        "value": {"score": cause},
        "time": {"time": rng.exponential(np.exp(-4 * cause)), "event": np.arange(n) % 5 > 0},
    }[outcome]
    table = table.round(2).assign(**columns).set_axis([f"S{i}" for i in range(n)])
    table.to_csv(path := tmp_path / "plate.csv", index_label="sample")
    return path


def references_of(dataset):
    return [dataset.features[i] for i in dataset.recipe.reference]


def findings_of(dataset):
    return [*preparation_findings(dataset, np.arange(len(dataset.samples)))]


def test_a_reference_gene_that_moves_is_the_marker(tmp_path):
    dataset = read_dataset(plate(tmp_path, THREE, {"PGK1": -1.5}), ct="yes")
    assert references_of(dataset) == ["GAPDH", "ACTB"]
    assert any("'PGK1' moves" in each and each.is_note for each in findings_of(dataset))
    study = run_study(dataset, methods=[], repeats=1)
    assert [dataset.features[i] for i in study.panel.features] == ["PGK1"]


@pytest.mark.parametrize(
    ("outcome", "options"),
    [("value", {"value": "score"}), ("time", {"time": "time", "event": "event"})],
)
def test_it_may_move_with_any_outcome(tmp_path, outcome, options):
    path = plate(tmp_path, THREE, {"ACTB": 2}, outcome=outcome)
    assert references_of(read_dataset(path, ct="yes", **options)) == ["GAPDH", "PGK1"]


@pytest.mark.parametrize(
    ("shifts", "n"), [({}, 48), ({"PGK1": 0.3}, 400), (dict.fromkeys(THREE, 2), 48)]
)
def test_genes_that_agree_within_half_a_cycle_are_all_kept(tmp_path, shifts, n):
    dataset = read_dataset(plate(tmp_path, THREE, shifts, n), ct="yes")
    assert references_of(dataset) == THREE and len(findings_of(dataset)) == 1


@pytest.mark.parametrize("references", [["GAPDH", "PGK1"], ["GAPDH", "ACTB", "PGK1", "B2M"]])
def test_an_even_split_is_asked_about(tmp_path, references):
    path = plate(tmp_path, references, {"PGK1": 1.5, "B2M": 1.5})
    with pytest.raises(NeedsChoice, match="disagree") as asked:
        read_dataset(path, ct="yes")
    assert "Reference gene: GAPDH" in asked.value.choices
    dataset = read_dataset(path, ct="yes", reference=["GAPDH"])
    assert all(each.is_note for each in findings_of(dataset))


@pytest.mark.parametrize("named", [THREE, ["GAPDH", "PGK1"], ["PGK1"]])
@pytest.mark.parametrize("others", [False, True])
def test_named_genes_are_kept_with_a_warning(tmp_path, named, others):
    path = plate(tmp_path, THREE if others else named, {"PGK1": 1.5})
    dataset = read_dataset(path, ct="yes", reference=named)
    warnings = [each for each in findings_of(dataset) if not each.is_note]
    assert references_of(dataset) == named
    assert ["'PGK1'" in each for each in warnings] == [True] * (others or len(named) > 1)


def test_mtbp_is_no_reference_gene(tmp_path):
    dataset = read_dataset(plate(tmp_path, ["mGapdh", "TBP", "MTBP"], {}), ct="yes")
    assert references_of(dataset) == ["mGapdh", "TBP"]


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("several", [False, True])
def test_a_panels_marker_is_no_reference_gene_of_a_rescaled_or_bridged_cohort(tmp_path, several):
    table = pd.read_csv(plate(tmp_path, THREE, {"PGK1": -3}), index_col="sample")
    rng = np.random.default_rng(1)

    def read(table, name):
        table.to_csv(path := tmp_path / f"{name}.csv")
        if not several:
            return read_dataset(path, ct="yes")
        other = pd.DataFrame(rng.normal(size=(len(table), 3)), table.index, ["a", "b", "c"])
        other.to_csv(first := tmp_path / f"{name}-protein.csv")
        return read_dataset({"protein": first, "rna": path}, by_table={"rna": {"ct": "yes"}})

    study = run_study(read(table, "study"), methods=[], repeats=1, size=1)
    genes = table.columns.drop("class")
    table[genes] += 3 + rng.normal(0, 0.2, (len(table), len(genes)))
    cohort = read(table.rename(index=lambda name: f"new{name}"), "cohort")
    for prediction in (study.predict(cohort, rescale=True), study.bridged(cohort).predict(cohort)):
        assert [*prediction.table["predicted"]] == [*table["class"]]
        said = next(text for text in prediction.adjustments if "normalised by" in text)
        assert "GAPDH" in said and "ACTB" in said and "PGK1" not in said
