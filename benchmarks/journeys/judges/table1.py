"""Every cell of Table 1 is what the lab's own sheet gives."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd

from benchmarks.journeys.claims import Ledger
from benchmarks.journeys.judges.templates import is_shown_as, numbers_in
from benchmarks.journeys.outputs import Outputs


def judge_table1(seen: Outputs, ledger: Ledger) -> None:
    table = seen.grid("")
    saved = seen.csv("table1.csv").fillna("").astype(str)
    saved = saved.set_index(saved.columns[0])
    ledger.equal("the report has table1.csv", table.to_dict("split"), saved.to_dict("split"))
    judge_cells("Table 1", seen, ledger)
    hiv = seen.cohort.spelling.heading("hiv")
    is_shown = table.index.str.startswith(hiv).any()
    ledger.check("Table 1 leaves out a fact that the study does not use", not is_shown, hiv)


def judge_cells(name: str, seen: Outputs, ledger: Ledger) -> None:
    table = seen.grid("")
    columns = _columns(seen)
    group = _group(seen)
    ledger.equal(f"{name} has every group", {*table.columns}, {"All", *group})
    levels = defaultdict(set)
    for title, cells in table.iterrows():
        heading, _, level = re.sub(r", median \(IQR\)$", "", title).partition(": ")
        heading = re.sub(r"^Follow-up.*", "Follow-up", heading)
        levels[heading].add(level)
        for column, cell in cells.items():
            rows = group.notna() if column == "All" else group == column
            if heading not in columns:
                true = []
            elif heading in ("Samples", "Subjects"):
                true = [columns[heading][rows].nunique()]
            elif level:
                is_so = columns[heading][rows] == level
                true = [is_so.sum(), 100 * is_so.mean()]
            else:
                true = np.quantile(columns[heading][rows], [0.5, 0.25, 0.75])
            stated = numbers_in(cell)
            holds = len(stated) == len(true) > 0 and all(map(is_shown_as, stated, true))
            ledger.check(f"{name} is true", holds, f"{title} is {cell}, and the truth is {true}")

    lacking = _needed(seen, columns) - {*levels}
    for heading, shown in levels.items():
        if heading in columns and any(shown):
            lacking |= {f"{heading}: {level}" for level in {*columns[heading]} - shown}
    ledger.check(f"{name} has every row", not lacking, f"it lacks {lacking}")


def _needed(seen: Outputs, columns: dict[str, pd.Series]) -> set[str]:
    """Name the facts that the study uses."""
    needed = {"Samples", "Follow-up", "Site", *map(seen.cohort.spelling.heading, ("value", "bmi"))}
    if not columns["Subjects"].is_unique:
        needed.add("Subjects")
    if "Site" in columns and columns["Site"].nunique() == 1:
        needed.remove("Site")
    return needed & {*columns}


def _columns(seen: Outputs) -> dict[str, pd.Series]:
    facts = seen.analysed
    spelling = seen.cohort.spelling
    known = facts.columns.difference(["onset", "housekeeper"])
    columns = {spelling.heading(name): facts[name] for name in known}
    samples = facts.index.to_series()
    columns["Samples"] = samples
    columns["Subjects"] = facts.get("subject", samples.replace(seen.cohort.copies))
    if "site" in facts:
        columns["Site"] = facts["site"]
    if "time" in facts:
        for unit in ("", " (months)", f" ({spelling.heading('time')})"):
            columns[f"Time observed{unit}"] = facts["time"]
    for name, table in seen.cohort.tables.items():
        columns[f"Has {name}"] = samples.isin(table.index).map({True: "yes", False: "no"})
    return columns


def _group(seen: Outputs) -> pd.Series:
    """Return the heading of each sample's column."""
    facts = seen.analysed
    if "class" in facts:
        return facts["class"].map(seen.cohort.spelling.class_codes)
    if "value" in facts:
        thirds = pd.qcut(facts["value"], 3, ["low", "middling", "high"]).astype(str)
        return thirds + " " + seen.cohort.spelling.heading("value")
    if (facts["status"] == "other").any():
        names = {"event": "With the event", "other": "With a competing event"}
        return facts["status"].map(names).fillna("Censored")
    return (facts["status"] == "event").map({True: "With the event", False: "Without"})
