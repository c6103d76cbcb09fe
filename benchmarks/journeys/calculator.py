"""Typing samples into calculator.xlsx, and having Gnumeric work it out."""

import io
import subprocess
from pathlib import Path

import openpyxl
import pandas as pd

from benchmarks.journeys.lab.cohorts import Cohort

TYPED = 6  # samples


def calculated(workbook: bytes, cohort: Cohort, with_sites: bool, folder: Path) -> pd.DataFrame:
    """Return the answers for the cohort's first samples, under the command's headings."""
    book = openpyxl.load_workbook(io.BytesIO(workbook))
    sheet = book["Calculator"]
    headings = next(row for row in sheet.iter_rows() if row[0].value == "predicted")
    known = _columns(cohort, with_sites)[:TYPED]
    for heading in headings:
        for row, cell in enumerate(known.get(heading.value, []), heading.row + 1):
            sheet.cell(row, heading.column, None if pd.isna(cell) else cell)
    for name, _, *cells in book["Profile"].iter_rows(2) if "Profile" in book else ():
        for cell, value in zip(cells, known.get(name.value, []), strict=False):
            cell.value = None if pd.isna(value) else value
    book.save(folder / "typed.xlsx")

    words = ["ssconvert", "--recalc", "typed.xlsx", "calculated.csv"]
    subprocess.run(words, check=True, cwd=folder, capture_output=True)
    table = pd.read_csv(
        folder / "calculated.csv",
        skiprows=headings[0].row - 1,
        nrows=len(known),
        index_col="sample",
        dtype={"predicted": str},
    )
    return table.loc[:, :"check"].rename(columns=lambda h: h.removeprefix("P(").removesuffix(")"))


def _columns(cohort: Cohort, with_sites: bool) -> pd.DataFrame:
    values = cohort.values
    if cohort.assay == "ct":
        values = values.astype(object).where(values.notna(), "Undetermined")
    totals = cohort.tables["assay"].sum(axis=1)
    facts = cohort.facts.filter(["bmi"]).rename(columns=cohort.spelling.heading)
    facts = facts.assign(
        **{"sample": facts.index, "total counts": totals, "assay:total counts": totals}
    )
    if with_sites:
        facts["site"] = cohort.facts["site"]
    return values.join(facts)
