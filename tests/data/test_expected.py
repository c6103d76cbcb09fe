"""Files whose right reading is known: the awkward inputs, and real files where they are at hand."""

import json
from collections import Counter
from pathlib import Path

import pytest

from efs.data.audit import audit
from efs.data.reading import read_dataset
from efs.errors import InputError

AWKWARD = Path(__file__).parent / "awkward"
REAL = Path(__file__).parents[3] / "shared" / "real-files"
COUNTS = {"featurecounts", "htseq-merged", "r-write-table"}


def cases(folder):
    if not folder.exists():
        return [pytest.param({}, marks=pytest.mark.skip(reason=f"{folder} is not there"))]
    listed = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    return [pytest.param(case, id=case["case"]) for case in listed]


def read(folder, case):
    labels = case["labels"] and folder / case["labels"]
    dataset = read_dataset(folder / case["data"], labels, case["label_column"])
    assert dataset.values.shape == (case["samples"], case["features"])
    assert Counter(dataset.labels.tolist()) == case["classes"]
    return dataset


@pytest.mark.parametrize("case", cases(AWKWARD))
def test_awkward_input(case):
    if case["outcome"] == "refused":
        with pytest.raises(InputError) as refusal:
            read(AWKWARD, case)
        said = str(refusal.value)
    else:
        dataset = read(AWKWARD, case)
        said = " ".join([*dataset.warnings, *audit(dataset).findings])
    assert bool(said) == (case["outcome"] != "reads")
    assert all(name in said for name in case["message_names"])
    assert "CD33" not in said


@pytest.mark.parametrize("case", cases(REAL))
def test_real_file(case, in_process):
    if case["refusal"]:
        with pytest.raises(InputError, match=r"no values.*RNA-seq.*supplementary"):
            read(REAL, case)
        return
    dataset, probe = read(REAL, case), case["probe"]
    row, column = (
        names.index(name if isinstance(name := probe[word], str) else f"{word} {name}")
        for word, names in (("sample", dataset.samples), ("feature", dataset.features))
    )
    assert dataset.values[row, column] == pytest.approx(probe["value"], rel=1e-6)
    assert dataset.labels[row] == probe["class"]
    assert (dataset.preparation == "counts") == (case["case"] in COUNTS)
