import gzip
import io
import re
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import openpyxl
import pytest
from openpyxl.styles import Font

from benchmarks.simulated import shifted_classes
from efs import read_dataset
from efs.data.reading.formats import extent, zipped
from efs.data.reading.formats.xls import xls_extents
from efs.data.tidy import tidy_frame
from efs.errors import InputError
from tests.data.files import GENES, tidy_rows, upload, workbook, written

STRAY = Path(__file__).parent / "stray"  # the table of files.py, and one more cell


def table():
    return openpyxl.load_workbook(io.BytesIO(workbook(Data=tidy_rows(), Notes=[["Read me"]])))


def edited(book, pattern, replacement):
    with ZipFile(io.BytesIO(written(book.save))) as old, ZipFile(file := io.BytesIO(), "w") as new:
        for name in old.namelist():
            xml = old.read(name)
            new.writestr(name, re.sub(pattern, replacement, xml) if "sheet1" in name else xml)
    return file


@pytest.mark.parametrize(
    ("sheet", "cell"), [("Data", "XFD1048576"), ("Data", "B900000"), ("Notes", "XFD100")]
)
def test_a_far_cell_is_named(sheet, cell, monkeypatch):
    monkeypatch.setattr(zipped, "BLOCK", 300)  # so that rows are cut in two
    (book := table())[sheet][cell] = "x"
    with pytest.raises(InputError, match=f"'{sheet}' .* cell {cell}, .* Delete that cell"):
        read_dataset(upload(written(book.save)))


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        (rb"<dimension[^>]*>", b""),
        (rb'<c (r="\w+") (t="\w+")', rb"<c \2 \1"),
        (rb"<(/?)(row|c|v)\b", rb"<\1x:\2"),
        (rb'<c r="ALA\d+"', b"<c/>" * 988 + b"<c"),
    ],
    ids=["no dimension", "other order", "prefixes", "no address"],
)
def test_it_is_found_however_the_xml_is_written(pattern, replacement):
    (book := table())["Data"]["ALA100000"] = 1
    with pytest.raises(InputError, match="cell ALA100000"):
        read_dataset(edited(book, pattern, replacement))


def test_it_is_found_in_the_other_kinds_of_workbook():
    for name in ("stray.ods", "stray.xlsb"):
        with pytest.raises(InputError, match="cell ALA100000"):
            read_dataset(STRAY / name)
    with gzip.open(STRAY / "stray.xls.gz") as file:
        assert xls_extents(file) == {"Sheet": extent.Extent(65536 * 256, 10 * 7, "IV65536")}


def test_formatting_a_false_dimension_and_hidden_sheets_do_no_harm():
    (book := table())["Data"]["XFD1048576"].font = Font(bold=True)
    book["Notes"]["XFD1048576"], book["Notes"].sheet_state = "x", "hidden"
    file = edited(book, rb'(<c r="XFD[^>]*)/>', rb"\1></c>")
    assert read_dataset(file).features == GENES
    with pytest.raises(InputError, match="cell XFD1048576"):
        read_dataset(file, worksheet="Notes")


def test_a_table_that_is_nearly_all_gaps_is_read(monkeypatch):
    monkeypatch.setattr(extent, "SPARE_CELLS", 0)
    rows = [[f"s{i}", "ab"[i % 2], *[None] * i, 1.5 + i] for i in range(60)]
    content = workbook(Data=[["sample", "class", *(f"g{i}" for i in range(60))], *rows])
    assert read_dataset(upload(content)).values[59, 59] == 60.5


@pytest.mark.parametrize("huge", [1e25, 3e38, 1e39])
def test_a_value_too_large_to_compute_with_is_named_and_missing(huge):
    table = tidy_frame(shifted_classes([20, 20], 8, 1)).astype({"g2": float})
    table.loc[3, "g2"] = huge
    data = read_dataset(table)
    assert np.isnan(data.values).sum() == 1 and "'g2'" in data.warnings[0]


def test_time_and_event_are_survival_however_few_the_times():
    table = tidy_frame(shifted_classes([20, 20], 8, 1)).drop(columns="class")
    data = read_dataset(table.assign(time=[1, 2] * 20, event=[0, 0, 1, 1] * 10))
    assert data.outcome.kind == "survival"
