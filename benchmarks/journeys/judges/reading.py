"""What was read equals what was written."""

import json
from typing import Any

from benchmarks.journeys.claims import Ledger, Rate
from benchmarks.journeys.lab.cohorts import Cohort
from benchmarks.journeys.user import Reply

PREPARATIONS = {
    "logged": {"none"},
    "intensities": {"log"},
    "concentrations": {"log", "none"},
    "counts": {"counts"},
    "proportions": {"proportions"},
    "ct": {"none"},
}


def judge_dataset(dataset: Any, cohort: Cohort, ledger: Ledger) -> None:
    written = cohort.values
    lost = sorted({*written.columns} - {*dataset.features})
    ledger.check("every measurement is read as a feature", not lost, f"{lost} are not")
    more = sorted({*dataset.features} - {*written.columns})
    ledger.check("no fact about the samples is read as a feature", not more, f"{more} are")
    lost = sorted({*cohort.labelled.index} - {*dataset.samples})
    ledger.check("every sample with an outcome is read", not lost, f"{lost} are not")

    true = written.reindex(index=dataset.samples, columns=dataset.features)
    shared = true.columns.isin(written.columns)
    name = "the values are read as written"
    ledger.close(name, dataset.values[:, shared], true.loc[:, shared], 0, relative=1e-6)
    if "class" in cohort.facts:
        classes = cohort.facts["class"].map(cohort.spelling.class_codes).fillna("")
        ledger.equal("the classes are read as written", [*dataset.labels], [*classes[true.index]])


def judge_inspection(reply: Reply, dataset: Any, cohort: Cohort, ledger: Ledger) -> None:
    found = json.loads(reply.out)
    name = "inspect counts what was read"
    ledger.equal(name, found["samples"], len(cohort.labelled))
    ledger.equal(name, found["features"], len(dataset.features))
    if "class" in cohort.facts:
        counts = cohort.labelled["class"].map(cohort.spelling.class_codes).value_counts()
        ledger.equal(name, found["classes"], counts.to_dict())
    for table, about in found.get("tables", {}).items():
        having = cohort.labelled.index.intersection(cohort.tables[table].index)
        ledger.equal(name, about["samples"], len(having))
    ledger.equal("the outcome is of the right kind", found["outcome"], cohort.spelling.choices.kind)
    species = cohort.spelling.choices.species
    name = "only a table of genes has a species"
    ledger.check(name, found["species"] in species, (found["species"], species))
    if ledger.check(
        "the preparation suits the assay",
        found["preparation"] in PREPARATIONS[cohort.assay],
        f"{cohort.assay} got {found['preparation']}",
    ):
        _judge_steps(found, dataset, cohort, ledger)


def _judge_steps(found: dict[str, Any], dataset: Any, cohort: Cohort, ledger: Ledger) -> None:
    """Every gap that this lab leaves is a value too low to detect."""
    kept = {name.removeprefix("assay:") for name in dataset.features}
    has_gaps = cohort.tables["assay"].filter(kept).isna().any(axis=None)
    ledger.equal(
        "gaps are filled as their cause asks", found["missing"], "low" if has_gaps else "mean"
    )
    fair = {{"counts": "median", "ct": "reference"}.get(cohort.assay, "none")}
    if cohort.assay not in ("ct", "proportions", "counts"):
        fair.add("median")  # a test of the loading decides, and has its false alarms
        if cohort.spelling.choices.trap != "loading":
            rate = Rate("even loading is taken for uneven", "at most")
            ledger.count(rate, found["normalise"] == "median", 0.01)
    ledger.check(
        "the normalisation suits the assay", found["normalise"] in fair, found["normalise"]
    )


def judge_short_row(reply: Reply, cohort: Cohort, ledger: Ledger) -> None:
    """The row must be named, whether the file is refused or the row is left out."""
    said = reply.err + (" ".join(json.loads(reply.out)["warnings"]) if reply.succeeded else "")
    is_named = any(cohort.short_row in line and "cell" in line for line in said.split(". "))
    ledger.check("a row that lacks a cell is named", is_named, said)
