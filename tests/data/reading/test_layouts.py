"""The same table must come back, however it was laid out."""

import csv
import gzip
import io

import numpy as np
import pytest
from hypothesis import Phase, given, note, settings
from hypothesis import strategies as st

from efs.data.load import read_dataset
from efs.data.options import NeedsChoice, ReadOptions
from efs.errors import InputError
from tests.data.files import (
    BY_GENE,
    GENES,
    LABELS,
    SAMPLES,
    VALUES,
    new_samples,
    text,
    tidy_rows,
    upload,
)

FEATURE_NAMES = ["G{}", "{}007_s_at", "1,{}-diol", 'β "{}"; x', "{}05.25", "70{}"]
TITLES = [
    [],
    [["Table 1, final"]],
    [["# made by hand"], []],
    [["Study", "x"], ["Year", "2024"], []],
]


def saved(rows, separator, quoting, line_end, encoding):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, quoting=quoting, lineterminator=line_end).writerows(rows)
    return out.getvalue().encode(encoding)


@pytest.mark.slow
@settings(max_examples=70, deadline=None, derandomize=True, phases=[Phase.generate])
@given(st.data())
def test_random_table_in_a_random_layout(data):
    def one(*choices):
        return data.draw(st.sampled_from(choices))

    rng = np.random.default_rng(data.draw(st.integers(0, 999)))
    n, p = data.draw(st.integers(6, 20)), data.draw(st.integers(3, 20))
    values = (rng.normal(0, 1, (n, p)) * one(1, 5000)).round(one(0, 2, 5))
    gaps = rng.random((n, p)) < one(0, 0.2)
    gaps[:, 0] = gaps[-1] = False
    values[gaps] = np.nan
    id_pattern, name_pattern = one("S{}", "{}", "Zoë {}", "00{}"), one(*FEATURE_NAMES)
    encoding = one("utf-8", "utf-8-sig", "utf-16", *["cp1252"] * ("β" not in name_pattern))
    samples = [id_pattern.format(number + 1) for number in rng.permutation(n)]
    features = [name_pattern.format(number + 1) for number in rng.permutation(p)]
    labels = rng.permutation(
        np.resize(one(["a", "b"], ["0", "1"], ["-1", "None", "é"]), n)
    ).tolist()

    mark, blank = one(".", ","), one("", "NA", "NaN", "#N/A")
    cells = [[blank if v != v else f"{v:.10g}".replace(".", mark) for v in row] for row in values]
    columns = [
        [name, *column] for name, column in zip(features, zip(*cells, strict=True), strict=True)
    ]
    with_sheet, by_gene = one(False, True), one(False, True)
    if not with_sheet:
        columns.insert(one(0, p), ["class", *labels])
    columns.insert(0, [one("", "gene" if by_gene else "sample"), *samples])
    rows = columns if by_gene else [list(row) for row in zip(*columns, strict=True)]
    if one(False, True):
        rows.insert(data.draw(st.integers(1, len(rows))), one([], [""] * len(rows[0])))
    if one(False, True):
        rows = [[*row, ""] for row in rows]
    style = one(",", ";", "\t", "|"), one(csv.QUOTE_MINIMAL, csv.QUOTE_ALL), one("\n", "\r\n", "\r")
    content = one(bytes, gzip.compress)(saved(one(*TITLES) + rows, *style, encoding))
    listing = [["id", "kind"], *([samples[at], labels[at]] for at in rng.permutation(n))]
    sheet = upload(saved(one(*TITLES) + listing, *style, encoding)) if with_sheet else None

    note(content)
    dataset = read_dataset(upload(content), sheet)
    assert (dataset.samples, dataset.features) == (samples, features)
    assert dataset.labels.tolist() == labels
    np.testing.assert_array_equal(dataset.values, values.astype(np.float32))


def with_values(cells, separator):
    rows = [[s, label, *cells] for s, label in zip(SAMPLES, LABELS, strict=True)]
    return upload(text([["sample", "class", *GENES[: len(cells)]], *rows], separator))


@pytest.mark.parametrize(
    ("cells", "separator", "numbers"),
    [
        (["1.234,5", "7,25", "1.000"], ";", [1234.5, 7.25, 1000]),
        (["1,234.5", "1 234", "1'234"], "\t", [1234.5, 1234, 1234]),
        (["7,251", "3,100"], ";", [7.251, 3.1]),
        (['"1,234"', "567"], ",", [1234, 567]),
        (["−1.5", "+2", "1E-3", " 12% "], ",", [-1.5, 2, 0.001, 12]),
        (["1e999", "<0.5", "2.5"], ",", [np.nan, 0.5, 2.5]),
    ],
)
def test_spellings_of_numbers(cells, separator, numbers):
    np.testing.assert_allclose(read_dataset(with_values(cells, separator)).values[0], numbers, 1e-6)


def test_thousands_or_decimals_is_asked():
    with pytest.raises(NeedsChoice, match=r"1,234.*--decimal"):
        read_dataset(with_values(["1,234", "567"], "\t"))
    for mark, number in {"point": 1234, "comma": 1.234}.items():
        dataset = read_dataset(
            with_values(["1,234", "567"], "\t"), options=ReadOptions(decimal=mark)
        )
        assert dataset.values[0, 0] == pytest.approx(number)


def test_column_with_units_is_not_lost_in_silence():
    dataset = read_dataset(with_values(["1.5", "2.5 mg", "3.5"], ","))
    assert dataset.features == ["ACTB", "CD33"]
    assert "'CD19'" in dataset.warnings[0]


def test_numbers_about_samples_are_not_features_unless_restored():
    header, *rows = tidy_rows()
    rows = [[*row, at % 2, 500 + at, 30 + at % 5] for at, row in enumerate(rows)]
    table = text([[*header, "Batch", "patient_id", "age"], *rows])
    found = read_dataset(upload(table))
    assert found.features == GENES and "'age'" in found.warnings[0]
    options = ReadOptions(ignore=("MYC",), restore=("Batch", "age"))
    chosen = read_dataset(upload(table), options=options)
    assert chosen.features == [*GENES[:-1], "Batch", "age"]
    assert chosen.facts.frame["patient_id"].tolist()[:2] == ["500", "501"]


def test_total_is_left_out_only_if_it_is_one():
    top = [["gene", *SAMPLES], ["class", *LABELS], *BY_GENE]
    assert read_dataset(upload(text([*top, ["Total", *VALUES.sum(axis=1)]]))).features == GENES
    assert read_dataset(upload(text([*top, ["Total", *VALUES[:, 0] / 2]]))).features[-1] == "Total"


@pytest.mark.parametrize("by_gene", [False, True])
def test_sample_with_text_for_values_is_named(by_gene):
    rows = [*tidy_rows(), ["S9", "ill", *["failed"] * 5]]
    dataset = read_dataset(upload(text(zip(*rows, strict=True) if by_gene else rows)))
    assert dataset.samples == SAMPLES
    assert "'S9'" in dataset.warnings[0]


@pytest.mark.parametrize(("by_gene", "name"), [(False, "S3"), (True, "CD19")])
@pytest.mark.parametrize("remarks", [False, True])
def test_a_row_that_lacks_a_cell_is_refused_by_name(by_gene, name, remarks):
    rows = [list(row) for row in zip(*tidy_rows(), strict=True)] if by_gene else tidy_rows()
    rows = [[*row, "remark"] if remarks else row for row in rows]
    del rows[3][3]
    with pytest.raises(InputError, match=rf"Row 4 \('{name}'\) has \d+ of \d+ cells"):
        read_dataset(upload(text(rows)))


def test_rows_may_end_before_a_column_of_remarks():
    header, first, *rows = tidy_rows()
    dataset = read_dataset(upload(text([[*header, "remark"], [*first, "thawed"], *rows])))
    np.testing.assert_allclose(dataset.values, VALUES, rtol=1e-6)


def test_a_file_with_gaps_may_leave_out_those_at_the_ends_of_its_rows():
    rng = np.random.default_rng(0)
    values = np.where(rng.random((40, 12)) < 0.2, np.nan, rng.normal(size=(40, 12)).round(2))
    rows = [[f"S{at}", "ab"[at % 2], *row] for at, row in enumerate(values)]
    lines = text([["sample", "class", *(f"g{at}" for at in range(12))], *rows]).splitlines()
    content = "\n".join(line.replace("nan", "").rstrip() for line in lines)
    np.testing.assert_allclose(read_dataset(upload(content)).values, values, rtol=1e-6)


def test_title_that_fills_a_row_and_a_footnote():
    title, footnote = "Levels in blood, 2020, 2021, a, b, c, d\n", "\n* twice,,,,,,\n"
    dataset = read_dataset(upload(title + text(tidy_rows(), ",") + footnote))
    assert (dataset.samples, dataset.features, dataset.warnings) == (SAMPLES, GENES, ())


def test_table_without_headings():
    dataset = read_dataset(upload(text(row[2:] + row[1:2] for row in tidy_rows()[1:])))
    assert dataset.labels.tolist() == LABELS
    np.testing.assert_allclose(dataset.values, VALUES, rtol=1e-6)


def test_headings_that_are_the_classes():
    dataset = read_dataset(upload(text([["gene", *LABELS], *BY_GENE])), label="sample name")
    assert (dataset.labels.tolist(), dataset.features) == (LABELS, GENES)


def test_true_doubt_about_the_orientation_is_asked():
    rows = [[gene, "xy"[at % 2], *values] for at, (gene, *values) in enumerate(BY_GENE)]
    table = text([["", "kind", *SAMPLES], ["sort", "", *LABELS], *rows])
    with pytest.raises(NeedsChoice, match="--samples-in"):
        read_dataset(upload(table))
    assert read_dataset(upload(table), options=ReadOptions(samples_in="columns")).samples == SAMPLES
    assert read_dataset(upload(table), label="kind").samples == GENES


def test_symbols_from_the_file_or_a_table():
    rows = [[f"ENSG0{at}.7", gene, 99, *values] for at, (gene, *values) in enumerate(BY_GENE)]
    table = text([["id", "Symbol", "Length", *SAMPLES], ["class", "", "", *LABELS], *rows])
    dataset = read_dataset(upload(table))
    assert (dataset.samples, dataset.descriptions) == (SAMPLES, GENES)
    symbols = upload("Gene name,Gene description,Gene stable ID\nZYX,zyxin,ENSG01\n", "map.csv")
    dataset = read_dataset(upload(table), symbols=symbols)
    assert dataset.descriptions[:2] == ["ACTB", "ZYX: zyxin"]
    assert dataset.files == {"data": "data.txt", "symbols": "map.csv"}
    with pytest.raises(InputError, match="none of the features' ids"):
        read_dataset(upload(table), symbols=upload("id,symbol\nx,y\n"))


@pytest.mark.parametrize("count", [1, 8])
@pytest.mark.parametrize("by_gene", [False, True])
def test_samples_to_predict(count, by_gene):
    rows = [[row[0], *row[2:]] for row in tidy_rows()[: count + 1]]
    dataset = new_samples(upload(text(zip(*rows, strict=True) if by_gene else rows)), GENES[1:3])
    assert (dataset.samples, dataset.features, dataset.labels) == (SAMPLES[:count], GENES, None)
    np.testing.assert_allclose(dataset.values, VALUES[:count], rtol=1e-6)


def test_samples_to_predict_stay_although_they_have_no_class():
    dataset = new_samples(upload(text(tidy_rows()).replace("well", "")), GENES)
    assert len(dataset.samples) == 8 and dataset.facts["class"].levels == ["ill"]
