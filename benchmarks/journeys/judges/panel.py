"""The panel as its readers see it: each marker's direction and size, and the printed equation."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from scipy.special import expit

from benchmarks.journeys.claims import Ledger
from benchmarks.journeys.judges.templates import fits, number_of
from benchmarks.journeys.lab.assays import REFERENCE_GENES
from benchmarks.journeys.lab.cohorts import Cohort
from benchmarks.journeys.outputs import Outputs

PRINTED = 12  # markers, on the report's first page
CLEAR = 0.001  # q, under which a true marker cannot point the wrong way by chance


def judge_panel(seen: Outputs, ledger: Ledger) -> None:
    if seen.summary["signal"]:
        for judge in (_directions, _sizes, _printed):
            judge(seen, ledger)


def _clear_markers(seen: Outputs) -> pd.DataFrame:
    """Return the rows of panel.csv for true markers that each show the outcome alone."""
    table = seen.markers
    acts_alone = seen.lab.choices.truth in ("markers", "many")
    return table[table.index.isin(seen.lab.markers) & (table["q"] < CLEAR) & acts_alone]


def _directions(seen: Outputs, ledger: Ledger) -> None:
    table = seen.markers
    kind = seen.lab.choices.kind
    if kind == "survival":
        for end in ("", "_low", "_high"):
            name = "a hazard ratio is 2 to the power of the effect"
            ledger.close(name, table[f"hazard_ratio{end}"], 2 ** table[f"effect{end}"])
    elif kind == "value":
        ledger.close("a correlation is the effect", table["correlation"], table["effect"])

    clear = _clear_markers(seen)
    signs = clear.index.map(seen.lab.markers).to_numpy()
    if kind == "classes":
        first, *_, last = seen.cohort.spelling.class_codes.values()
        true = [last if sign > 0 else first for sign in signs]
        ledger.equal("a marker is higher in its true class", [*clear["higher_in"]], true)
    if seen.lab.choices.outcome != "several":
        signs = -signs if seen.positive == "control" else signs
        ledger.close("a marker's effect has its true sign", np.sign(clear["effect"]), signs)


def _sizes(seen: Outputs, ledger: Ledger) -> None:
    """Work the effects out roughly, where no covariate has a part in them."""
    choices = seen.lab.choices
    if choices.design == "covariates":
        return
    clear = _clear_markers(seen).head(4)
    facts = seen.analysed
    logs = _logs(seen).loc[facts.index, clear.index]
    if choices.design == "visits":  # a subject counts once
        logs, facts = logs.groupby(facts["subject"]).mean(), facts.groupby("subject").first()
    if choices.design == "pairs":  # samples are compared within a subject, as within a site
        facts = facts.assign(site=facts["subject"])
    # Only a chart's axis names the unit.
    is_standardised = b"Difference in standard deviations" in seen.member("report.html")
    for name, stated in clear["effect"].items():
        known = facts.assign(x=logs[name], site=facts.get("site", "")).dropna(subset="x")
        known["x"] -= known.groupby("site")["x"].transform("mean")
        if choices.kind == "classes":
            terms = pd.get_dummies(known[["class", "site"]], dtype=float)
            weights, _, rank, _ = np.linalg.lstsq(terms, known["x"])
            true = np.ptp(weights[: known["class"].nunique()])
            if is_standardised:
                true /= (known["x"] - terms @ weights).std(ddof=rank)
        elif choices.kind == "value":
            true = known["x"].corr(
                known["value"] - known.groupby("site")["value"].transform("mean")
            )
        else:
            true = _log2_hazard_ratio(known)
        # What is added before a log moves a fold change by up to a third.
        relative = 0.4 if choices.kind == "classes" else 0.25
        ledger.close("a marker's effect has about its size", abs(stated), abs(true), 0, relative)


def _logs(seen: Outputs) -> pd.DataFrame:
    """Return the written values on a log2 scale, on which higher is more."""
    cohort = seen.cohort
    table = cohort.tables["assay"]
    if cohort.assay == "ct":
        ranked = {name.removeprefix("assay:") for name in seen.ranking.index}
        table = table.rsub(table[[*{*REFERENCE_GENES} - ranked]].mean(axis=1), axis=0)
    elif cohort.assay != "logged" and seen.read["prepare"] != "none":
        # The methods say what is added before the log, which only a fold change leaves out.
        has_offset = seen.lab.choices.kind != "classes" and cohort.assay != "counts"
        table = table + has_offset * table.mean() / 10
        table = np.log2(table.where(table > 0))
    if seen.read["normalise"] == "median":
        table = table.sub((table - table.mean()).median(axis=1), axis=0)
    return replace(cohort, tables=cohort.tables | {"assay": table}).values


def _log2_hazard_ratio(known: pd.DataFrame) -> float:
    """Fit Cox's model to `x` in standard deviations, within sites."""
    x = (known["x"] / known["x"].std()).to_numpy()
    time, site = known["time"].to_numpy(), known["site"].to_numpy()
    event = (known["status"] == "event").to_numpy()
    at_risk = (time >= time[event, None]) & (site == site[event, None])
    return minimize_scalar(lambda b: (np.log2(at_risk @ 2 ** (b * x)) - b * x[event]).sum()).x


def _printed(seen: Outputs, ledger: Ledger) -> None:
    printed = seen.grid("Marker").rename(lambda label: ":".join(label.split(" · ")[::-1]))
    printed = printed.rename(columns=lambda h: "Correlation" if h.endswith("correlation") else h)
    printed = printed.rename(columns=lambda h: "Hazard ratio" if "azard ratio per SD" in h else h)
    table = seen.markers.head(PRINTED)
    table = table.assign(chosen_by_folds=100 * table["chosen_by_folds"].mask(table["pinned"]))
    name = "the report's panel is that of panel.csv"
    if not ledger.equal(name, [*printed.index], [*table.index]):
        return
    for heading in ("Higher in", "Hazard ratio", "Correlation", "q", "Chosen by folds"):
        for marker, true in table.get(heading.lower().replace(" ", "_"), {}).items():
            cell = printed.get(heading, {}).get(marker, "").removesuffix("%")
            holds = cell in ("", "pinned") if pd.isna(true) else cell and fits(cell, true)
            ledger.check(name, holds, f"{heading} of {marker} is '{cell}', and there {true}")


def judge_equation(table: pd.DataFrame, cohort: Cohort, seen: Outputs, ledger: Ledger) -> None:
    """Apply the printed equation by hand, where it needs only markers and reference genes."""
    if seen.lab.choices.setting != "linear" or not seen.summary["signal"]:
        return
    words = next(each for each in seen.report if each.startswith("Score = "))
    if re.search("median ratio|million", words) or seen.lab.choices.design in (
        "sites",
        "covariates",
    ):
        return
    terms = seen.grid("term").drop(columns="symbol", errors="ignore")
    terms = terms.map(lambda cell: number_of(cell) if cell else np.nan)
    weights = terms.filter(regex="^weight")
    terms = terms.drop("constant")
    table = table.dropna(subset="predicted")
    x = cohort.values.loc[table.index, terms.index].dropna()
    if "reference genes" in words:
        level = cohort.tables["assay"][seen.read["reference"]].mean(axis=1)
        own = [name for name in x if not name.startswith("protein:")]
        x[own] = x[own].sub(level[x.index], axis=0)
    if "log2(" in words:
        logged = terms["offset"].dropna()
        x[logged.index] = np.log2(x[logged.index] + logged)
    z = (x - terms["centre"]) / terms["scale"]
    z = 2 * np.tanh(z / 2) if "2 tanh(z / 2)" in words else z
    sums = z @ weights.drop("constant")
    if bound := re.search(r"kept within ±(\S+),", " ".join(seen.report)):
        sums = sums.clip(-number_of(bound[1]), number_of(bound[1]))
    scores = sums + weights.loc["constant"]
    table = table.loc[x.index]

    name = "the printed equation gives the command's answers"
    if test := seen.summary.get("test"):
        ledger.close(name, expit(scores["weight"]), table[test["positive"]], 5e-3)
    elif seen.lab.choices.kind == "classes":
        of_the_call = [scores.at[s, f"weight for {call}"] for s, call in table["predicted"].items()]
        ledger.close(name, of_the_call, scores.max(axis=1), 5e-3)
    else:
        ledger.close(name, scores["weight"], table["predicted"], 5e-3)
    if "risk" in table:
        ledger.close(name, _printed_risk(seen, scores["weight"]), table["risk"], 5e-3)


def _printed_risk(seen: Outputs, scores: pd.Series) -> pd.Series:
    words = " ".join(seen.report)
    slopes = re.findall(r"× exp\((\S+) × score", words)
    ratios = [np.exp(number_of(slope) * scores) for slope in slopes]
    if seen.lab.choices.outcome != "competing":
        return 1 - np.exp(-number_of(re.search(r"is 1 − exp\(−(\S+) ×", words)[1]) * ratios[0])
    periods = re.search(r"In turn, A is (.+?), and B is (.+?)\.(?: |$)", words).groups()
    risk, free = 0, 1
    for own, other in zip(*(each.split(", ") for each in periods), strict=True):
        a, b = number_of(own) * ratios[0], number_of(other) * ratios[1]
        risk += free * (a / (a + b)).fillna(0) * (1 - np.exp(-a - b))
        free *= np.exp(-a - b)
    return risk
