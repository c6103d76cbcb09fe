"""Files whose right reading is known: the awkward inputs, and real files where they are at hand."""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from efs import run_study
from efs.data.audit import audit
from efs.data.load import read_dataset
from efs.errors import InputError
from tests import SHARED
from tests.data.files import upload

AWKWARD, MISREAD = (Path(__file__).parent / name for name in ("awkward", "misread"))
REAL, VENDOR = (SHARED / name for name in ("real-files", "vendor-files"))
COUNTS = {"featurecounts", "htseq-merged", "r-write-table"}


def cases(folder):
    if not folder.exists():
        return [pytest.param(folder, {}, marks=pytest.mark.skip(reason=f"{folder} is not there"))]
    listed = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    return [pytest.param(folder, case, id=case["case"]) for case in listed]


def read(folder, case):
    labels = case["labels"] and folder / case["labels"]
    dataset = read_dataset(folder / case["data"], labels, case["label_column"])
    assert dataset.values.shape == (case["samples"], case["features"])
    assert Counter(dataset.labels.tolist()) == case["classes"]
    if probe := case.get("probe"):
        row, column = (
            names.index(name if isinstance(name := probe[word], str) else f"{word} {name}")
            for word, names in (("sample", dataset.samples), ("feature", dataset.features))
        )
        assert dataset.values[row, column] == pytest.approx(probe["value"], rel=1e-6)
        assert dataset.labels[row] == probe["class"]
    if wanted := case.get("preparation"):
        divides_depth = dataset.recipe.normalise in ("median", "total")
        assert wanted == dataset.recipe.kind or (wanted == "counts" and divides_depth)
    assert dataset.recipe.missing == case.get("missing", dataset.recipe.missing)
    return dataset


@pytest.mark.slow_after(18)
@pytest.mark.parametrize(("folder", "case"), cases(AWKWARD) + cases(MISREAD))
def test_invented_input(folder, case, in_process):
    if case["outcome"] == "refused":
        with pytest.raises(InputError) as refusal:
            read(folder, case)
        said = str(refusal.value)
    else:
        dataset = read(folder, case)
        findings = [*dataset.warnings, *audit(dataset).findings]
        # That a filter drops some features is said of sound files too.
        said = " ".join(f for f in findings if f.code != "filtered" or case["outcome"] != "reads")
        if "signal" in case or "marker" in case:
            study = run_study(dataset, methods=[], repeats=1, sizes=[1, 2, 4, 8])
            assert study.evaluation.signal == case.get("signal", True)
            assert "marker" not in case or case["marker"] in study.panel_names
    assert bool(said) == (case["outcome"] != "reads")
    assert all(name in said for name in case["message_names"])
    assert "CD33" not in said


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(("folder", "case"), cases(REAL) + cases(VENDOR))
def test_real_file(folder, case, in_process):
    if case["refusal"]:
        with pytest.raises(InputError, match=r"no values.*RNA-seq.*supplementary"):
            read(folder, case)
        return
    dataset = read(folder, case)
    assert folder == VENDOR or (dataset.recipe.kind == "counts") == (case["case"] in COUNTS)


def test_a_peak_goes_by_its_name_or_else_its_mass():
    descriptions = read_dataset(MISREAD / "dot-product-as-description.txt").descriptions
    assert (descriptions[0], descriptions[-1]) == ("glucose", "m/z 167.100, RT 6.00")


def test_a_patient_number_under_any_heading_groups_the_samples():
    content = (MISREAD / "numeric-patient-id.csv").read_text().replace("PID", "Proband")
    dataset = read_dataset(upload(content))
    assert (len(dataset.features), audit(dataset).subject_column) == (8, "Proband")


@pytest.mark.slow
def test_output_is_utf_8_whatever_the_system_says():
    command = [sys.executable, "-m", "efs", "rank", MISREAD / "greek-feature-name.csv"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    output = subprocess.check_output([*command, "--method", "fisher"], env=environment)
    assert "IL-1β" in output.decode()
