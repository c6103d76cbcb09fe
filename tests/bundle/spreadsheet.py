"""Filling in a study's calculator, and having Gnumeric work it out."""

import io
import os
import shutil
import subprocess

import openpyxl
import pandas as pd
import pytest

from efs.bundle.calculator import TOTAL
from efs.bundle.workbook import FIRST_ROW
from efs.data.tidy import tidy_frame
from tests.studies import members_of

SAMPLES = 12


def filled(book, new):
    known = pd.DataFrame(new.values.astype(float), columns=new.features)
    facts = (new.facts.frame if new.tables else tidy_frame(new)).reindex(
        columns=["age", "sex", "site", "subject", "visit"]
    )
    if "drawn" in new.facts:
        facts["drawn"] = pd.to_datetime(new.facts["drawn"].written).date
    totals = {f"{name}:{TOTAL}": known.filter(like=f"{name}:").sum(axis=1) for name in new.tables}
    known = known.join(facts).assign(**{TOTAL: known.sum(axis=1)}, **totals)[:SAMPLES]
    for heading in (sheet := book["Calculator"])[FIRST_ROW]:
        for row, value in known.get(heading.value, pd.Series()).dropna().items():
            sheet.cell(FIRST_ROW + 1 + row, heading.column, value)
    for name, _, *cells in book["Profile"].iter_rows(2) if "Profile" in book else ():
        for row, value in known[name.value].dropna().items():
            cells[row].value = value
    return book


def recalculated(study_zip, new, folder):
    sheet = members_of(study_zip)["calculator.xlsx"]
    return worked_out(filled(openpyxl.load_workbook(io.BytesIO(sheet)), new), folder)


def worked_out(book, folder):
    if not shutil.which("ssconvert"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Gnumeric's ssconvert is absent")
    book.save(folder / "filled.xlsx")
    subprocess.run(["ssconvert", "--recalc", "filled.xlsx", "done.csv"], check=True, cwd=folder)
    return pd.read_csv(folder / "done.csv", skiprows=FIRST_ROW - 1)
