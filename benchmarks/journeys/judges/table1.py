"""Every cell of Table 1 is what the lab's own sheet gives."""

import re

import numpy as np
import pandas as pd

from benchmarks.journeys.claims import Ledger
from benchmarks.journeys.judges.templates import is_shown_as, numbers_in
from benchmarks.journeys.outputs import Outputs


def judge_table1(seen: Outputs, ledger: Ledger) -> None:
    table = seen.csv("table1.csv").astype(str)
    table = table.set_index(table.columns[0])
    columns = _columns(seen)
    groups = _groups(seen, [*table.columns])
    for title, cells in table.iterrows():
        heading, _, level = re.sub(r", median \(IQR\)$", "", title).partition(": ")
        for rows, cell in zip(groups, cells, strict=True):
            if heading not in columns:
                true = None
            elif heading in ("Samples", "Subjects"):
                true = [columns[heading][rows].nunique()]
            elif level:
                is_so = columns[heading][rows] == level
                true = [is_so.sum(), 100 * is_so.mean()]
            else:
                true = np.quantile(columns[heading][rows], [0.5, 0.25, 0.75])
            holds = true is not None and all(map(is_shown_as, numbers_in(cell), true))
            ledger.check("Table 1 is true", holds, f"{title} is {cell}, and the truth is {true}")
    hiv = seen.cohort.spelling.heading("hiv")
    is_shown = table.index.str.startswith(hiv).any()
    ledger.check("Table 1 leaves out a fact that the study does not use", not is_shown, hiv)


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


def _groups(seen: Outputs, titles: list[str]) -> list[pd.Series]:
    facts = seen.analysed
    if "class" in facts:
        group = facts["class"].map(seen.cohort.spelling.class_codes)
    elif "value" in facts:
        thirds = pd.qcut(facts["value"], 3, ["low", "middling", "high"]).astype(str)
        group = thirds + " " + seen.cohort.spelling.heading("value")
    elif (facts["status"] == "other").any():
        names = {"event": "With the event", "other": "With a competing event"}
        group = facts["status"].map(names).fillna("Censored")
    else:
        group = (facts["status"] == "event").map({True: "With the event", False: "Without"})
    return [group.notna() if title == "All" else group == title for title in titles]
