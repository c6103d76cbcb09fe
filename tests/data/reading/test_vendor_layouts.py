"""Layouts of other labs' files, with invented values: each must give the one small table."""

import numpy as np
import pytest

from efs.data.load import read_dataset
from efs.data.options import Cells, NeedsChoice, ReadOptions
from efs.errors import InputError
from tests.data.files import (
    BY_GENE,
    GENES,
    LABELS,
    SAMPLES,
    TIDY,
    VALUES,
    new_samples,
    text,
    upload,
    workbook,
)

SHEET = text([["sample", "condition"], *zip(SAMPLES, LABELS, strict=True)])
MEASUREMENTS = [(s, g, VALUES[i, j]) for j, g in enumerate(GENES) for i, s in enumerate(SAMPLES)]


def families(*forms, start=("Protein ID", "Length")):
    """The last form heads the true values."""
    header = [*start, *(form.format(sample) for form in forms for sample in SAMPLES)]
    others = [3] * len(SAMPLES) * (len(forms) - 1)
    return [header, *([g, *[250] * (len(start) - 1), *others, *v] for g, *v in BY_GENE)]


def qpcr(repeats=1):
    rows = [
        [well, "FALSE", sample, gene, "UNKNOWN", value + (k - (repeats - 1) / 2), 0.2]
        for well, (sample, gene, value) in enumerate(MEASUREMENTS)
        for k in range(repeats)
    ]
    header = ["Well", "Omit", "Sample Name", "Target Name", "Task", "CT", "Ct Threshold"]
    return [["Block Type", "384-Well"], [], header, *rows, [], ["Analysis Type", "Singleplex"]]


LAYOUTS = {
    "suffixes": families("{} Spectral Count", "{} Intensity", "{} MaxLFQ Intensity"),
    "prefixes": families("Abundances Count: {}: Sample", "Abundance: {}: Sample"),
    "endings that no rule knows": families("{}_foo", "{}_qux"),
    "beads": [
        ["Illumina"],
        [],
        *families("{}.Detection Pval", "{}.AVG_Signal", start=["TargetID"]),
    ],
    "one family among facts": families("{}.mzML Peak area", start=["Compound", "row m/z"]),
    "a p-value after each sample": [
        ["ID_REF", *(name for sample in SAMPLES for name in (sample, "Detection Pval"))],
        *(
            [gene, *(cell for value in values for cell in (value, 0.01))]
            for gene, *values in BY_GENE
        ),
    ],
    "long": [["SampleID", "Index", "Assay", "LOD", "NPX"]]
    + [[s, k, g, len(g) / 3, v] for k, (s, g, v) in enumerate(MEASUREMENTS)],
    "long, under any headings": [["what", "who", "x"], *([g, s, v] for s, g, v in MEASUREMENTS)],
    "qPCR": qpcr(),
    "qPCR in triplicate": qpcr(3),
    "names above the margin's header": [
        ["", "", "", "SeqId", *GENES],
        ["", "", "", "Dilution", *[20] * 5],
        ["PlateId", "SampleId", "Scale", *[""] * 6],
        *(["P1", s, 0.98, "", *values] for s, values in zip(SAMPLES, VALUES, strict=True)),
    ],
    "lane attributes": [
        ["Sample ID", "", *SAMPLES],
        ["Binding Density", "", *np.linspace(0.2, 0.9, 8)],
        ["Code Class", "Name", *range(900, 908)],
        *(["Endogenous", *row] for row in BY_GENE),
        ["Positive", "ladder", *range(8)],
    ],
    "limits under the header and below": [
        ["Sample ID", "Volume", "Material", *GENES],
        ["", "", "Class", *"aabbc"],
        ["", "", "LOD", *[0.1] * 5],
        *([s, 10.5, "plasma", *values] for s, values in zip(SAMPLES, VALUES, strict=True)),
        ["Missing Data freq.", "", "", *[0] * 5],
    ],
    "a second table": [
        ["gene", *SAMPLES],
        *BY_GENE,
        [],
        ["gene", "size"],
        *([g, 9] for g in GENES),
    ],
}


@pytest.mark.parametrize("as_workbook", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout(layout, as_workbook):
    rows = LAYOUTS[layout]
    content = workbook(about=[["Notes"]], data=rows) if as_workbook else text(rows)
    dataset = read_dataset(upload(content), upload(SHEET))
    assert (dataset.samples, dataset.features) == (SAMPLES, GENES)
    assert dataset.labels.tolist() == LABELS
    np.testing.assert_allclose(dataset.values, VALUES, rtol=1e-5)
    chosen = ReadOptions(worksheet=dataset.layout.worksheet)
    assert read_dataset(upload(content), upload(SHEET), options=chosen).checksum == dataset.checksum


def test_the_other_families_are_on_offer():
    content, options = text(LAYOUTS["suffixes"]), ReadOptions(worksheet="Spectral Count")
    dataset = read_dataset(upload(content), upload(SHEET), options=options)
    assert dataset.layout.worksheets == ("MaxLFQ Intensity", "Intensity", "Spectral Count")
    assert (dataset.values == 3).all() and dataset.recipe.kind == "counts"


def test_features_named_like_quantities_are_no_families():
    names = ["cell area", "core area", "cell count", "core count", "score"]
    table = TIDY.set_axis(["id", "diagnosis", *names], axis=1).to_csv(index=False)
    assert read_dataset(upload(table)).features == names


def test_a_long_table_keeps_its_classes_and_never_averages_visits():
    long = TIDY.melt(["sample", "class"])
    assert read_dataset(upload(long.to_csv(index=False))).labels.tolist() == LABELS
    visits = long.assign(visit="early").to_csv(index=False)
    visits += long.assign(visit="late", value=1).to_csv(index=False, header=False)
    dataset = read_dataset(upload(visits))
    assert (dataset.samples[0], dataset.design.n_subjects) == ("S1 early", 8)
    np.testing.assert_allclose(dataset.values[:8], VALUES, rtol=1e-6)


def test_a_long_table_asks_which_column_holds_the_values():
    rows = [["sample", "assay", "a", "b"], *([s, g, v, 2 * v] for s, g, v in MEASUREMENTS)]
    with pytest.raises(NeedsChoice, match="--worksheet: 'a' or 'b'"):
        read_dataset(upload(text(rows)), upload(SHEET))


def test_undetermined_is_a_high_ct_also_in_one_new_sample():
    rows = qpcr()
    rows[3][5] = "Undetermined"
    dataset = read_dataset(upload(text(rows)), upload(SHEET))
    assert (dataset.recipe.kind, dataset.recipe.missing, dataset.recipe.ct) == ("none", "low", True)
    one = [row for row in rows[3:] if "S2" in row]
    assert new_samples(upload(text([rows[2], *one])), GENES).features == GENES


def test_marked_cells():
    rows = [
        ["run 7", 1, 2, 3],
        ["", "", "arm", *LABELS],
        ["", "", "", *SAMPLES],
        ["", "", "mg", *range(8)],
        *([k / 2, gene, 5.5, *values, 77] for k, (gene, *values) in enumerate(BY_GENE)),
        ["", "check", "", *range(8)],
    ]
    options = ReadOptions.from_json({"cells": {"header": 3, "ids": "B", "values": "D5:K9"}})
    dataset = read_dataset(upload(text(rows)), label="arm", options=options)
    assert (dataset.samples, dataset.features, dataset.labels.tolist()) == (SAMPLES, GENES, LABELS)
    np.testing.assert_allclose(dataset.values, VALUES, rtol=1e-6)
    for cells, cause in (
        (Cells(5, "B", "D5:K9"), "outside the values"),
        (Cells(3, "Z", "D5:K9"), "A1:L10"),
    ):
        with pytest.raises(InputError, match=cause):
            read_dataset(upload(text(rows)), options=ReadOptions(cells=cells))
