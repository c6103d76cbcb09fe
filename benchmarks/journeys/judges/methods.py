"""The report's methods: each count and step is what happened, and no step is left out."""

import re
from importlib.metadata import version
from typing import Any

from benchmarks.journeys.claims import Ledger
from benchmarks.journeys.judges.notes import first_table
from benchmarks.journeys.judges.templates import Judge, Such
from benchmarks.journeys.judges.verdict import prevalence, subjects
from benchmarks.journeys.lab.assays import REFERENCE_GENES
from benchmarks.journeys.outputs import Outputs

# Words by which the methods must own to each assay's preparation.
STEPS = {
    "intensities": "log2-transformed",
    "counts": "counts per million",
    "proportions": "log2-transformed",
    "ct": "reference genes",
}


def judge_omissions(seen: Outputs, ledger: Ledger) -> None:
    text = " ".join(seen.report).partition("We analysed")[2]
    if words := STEPS.get(seen.cohort.assay):
        ledger.check("the methods describe each table's preparation", words in text, words)
    needed = {
        "sites": "site",
        "pairs": "subject",
        "visits": "subject",
        "covariates": "covariates",
    }.get(seen.lab.choices.design, "")
    ledger.check("the methods describe the design", needed in text, needed)
    ledger.check(
        "the methods name each pin", all(p in text for p in seen.settings.get("pinned", []))
    )


def _analysed(seen: Outputs) -> tuple[Any, ...]:
    facts = seen.analysed
    outcome: Any = ...
    if "class" in facts:
        counts = facts["class"].map(seen.cohort.spelling.class_codes).value_counts().sort_index()
        outcome = "; ".join(f"{name}, n = {count}" for name, count in counts.items())
    elif "status" in facts:
        outcome = Such(lambda text: f"with {(facts['status'] == 'event').sum()} events" in text)
    return len(facts), outcome, seen.cohort.values.shape[1], len(seen.ranking)


def _dropped_only(seen: Outputs, *causes: str) -> bool:
    """Tell whether every feature that was not ranked has one of these faults."""
    table = first_table(seen)
    ranked = {name.removeprefix("assay:") for name in seen.ranking.index}
    faults = {
        "constant": table.nunique() <= 1,
        "missing": table.notna().mean() <= 0.5,
        "hardly read": (table >= 10).mean() < 0.25 if seen.cohort.assay == "counts" else False,
    }
    is_excused = sum(faults[cause] for cause in causes) > 0
    return {*table.columns[~is_excused]} - {*REFERENCE_GENES} <= ranked


def _folds(seen: Outputs) -> tuple[int, int]:
    repeats = seen.predictions.groupby("sample").size().max()
    return seen.predictions["fold"].nunique() // repeats, repeats


def _sizes_tried(seen: Outputs) -> tuple[Any, ...]:
    def were_run(text: str) -> bool:
        sizes = {*map(int, re.findall(r"\d+", text))}
        return len(seen.panel) in sizes and sizes <= {*seen.curves.index}

    return len(seen.panel), Such(were_run)


def _versions(seen: Outputs) -> Such:
    def are_installed(text: str) -> bool:
        named = dict(each.split(" ") for each in text.split(", "))
        return all(version(name) == named[name] for name in named.keys() - {"Python"})

    return Such(are_installed)


def _is(*assays: str) -> Judge:
    return lambda seen: seen.cohort.assay in assays


SENTENCES: dict[str, Judge] = {
    "We analysed # samples (*) and # features, of which # entered the final ranking.": _analysed,
    "We left out # without the outcome, …": lambda seen: (
        len(seen.cohort.facts) - len(seen.analysed)
    ),
    "Values were log2-transformed after adding a tenth of each feature's mean.": _is(
        "intensities", "concentrations"
    ),
    "Proportions were log2-transformed after adding …": _is("proportions"),
    "Counts were converted to log2(counts per million + 1)…": _is("counts"),
    "The mean of each sample's reference genes was subtracted.": _is("ct"),
    "Values that were not detected were set about one …": lambda seen: (
        first_table(seen).isna().any(axis=None)
    ),
    "Features that were constant or mostly missing were left out.": lambda seen: _dropped_only(
        seen, "constant", "missing"
    ),
    "Features that were constant, or seen in under half as many samples …": lambda seen: (
        _dropped_only(seen, "constant", "missing")
    ),
    "Features that were constant, mostly missing or hardly read were left out.": lambda seen: (
        _dropped_only(seen, "constant", "missing", "hardly read")
    ),
    "Each feature was regressed on the sites …": lambda seen: "site" in seen.analysed,
    "In each training set a … regression was fitted to the covariates @, …": lambda seen: (
        seen.options["covariates"]
    ),
    "The panel's size, # feature{s|}, was the best of * on the held-out samples, …": _sizes_tried,
    "The panel's size was set at # features.": lambda seen: seen.settings["size"],
    "The panel had the # features that were usable.": lambda seen: len(seen.ranking),
    "{Tested|… was estimated} by stratified #-fold cross-validation, run # times…": _folds,
    "Samples of one subject stayed together (# subjects, by …).": subjects,
    "The Brier score, calibration and net benefit were assessed at … prevalence of #%.": prevalence,
    "The risk of the event {within|by time} #… came from a Cox model …": lambda seen: seen.summary[
        "risk"
    ]["horizon"],
    "The risk by #… is 1 − exp(…": lambda seen: seen.summary["risk"]["horizon"],
    "The analysis used *.": _versions,
    "The seed was #.": lambda seen: seen.settings.get("seed", 0),
    # These give constants of the method, which the unit tests hold to independent answers.
    **dict.fromkeys(
        [
            "Each feature was scaled to zero mean and unit variance, …",
            "The {samples|subjects} were drawn with replacement within … 1,000 times, …",
            "The 95% interval spans the 2.5th to 97.5th percentile of those scores…",
            "A signal was claimed only if …",
            "Each table alone was a candidate, and so were the best 64 features of each, taken …",
            "The model was a … ridge regression …",
            "Score = constant + Σ weight × …",
            "A missing marker has z = 0.",
            "Each covariate (a category is 0 or 1) is scaled likewise, …",
            "The probability of … is 1 / (1 + exp(−score)).",
            "The data as read had the SHA-256 …",
        ],
        lambda seen: True,
    ),
}
