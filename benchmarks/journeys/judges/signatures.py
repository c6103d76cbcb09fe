"""A published list's score, beside the panel's and those of random lists."""

from typing import Any

from benchmarks.journeys.claims import Ledger, Rate
from benchmarks.journeys.judges.templates import Judge
from benchmarks.journeys.judges.verdict import FIGURE, shown
from benchmarks.journeys.outputs import Outputs

RANDOM_LISTS = 100
HEAD = "The signature 'published', with * on *, gives " + FIGURE


def judge_signature(seen: Outputs, ledger: Ledger) -> None:
    ledger.equal(
        "a signature is scored if one is given",
        "signatures" in seen.summary,
        "signatures" in seen.settings,
    )
    if "signatures" not in seen.summary:
        return
    found = _found(seen)
    listed = _listed(seen)
    ranked = {name.removeprefix("assay:") for name in seen.ranking.index}
    ledger.equal("a signature's absent markers are named", {*found["absent"]}, {*listed} - ranked)
    used = {name.removeprefix("assay:") for name in found["features"]}
    ledger.equal("a signature has its other markers", used, {*listed} & ranked)
    is_named = any(each.startswith("Absent from these data") for each in seen.report)
    ledger.check("the report names a signature's absent markers", is_named)
    low, high = found["interval"]
    ledger.check("a signature's interval holds its estimate", low <= found["estimate"] <= high)
    _count_promises(seen, ledger)


def _count_promises(seen: Outputs, ledger: Ledger) -> None:
    found = _found(seen)
    choices = seen.lab.choices
    if choices.trap in ("confounder", "drift", "loading", "housekeeper"):
        return
    stands_out = found["random_as_good"] < 0.05
    if choices.truth == "none":
        ledger.count(Rate("a list of noise beats the random lists", "at most"), stands_out, 0.05)
        differs = found["p_value"] < 0.05
        ledger.count(Rate("a list of noise differs from a panel of it", "at most"), differs, 0.05)
    elif choices.truth == "markers" and (
        found["weights"] == "fitted" or seen.positive != "control"
    ):
        ledger.count(Rate("the true list beats the random lists", "at least"), stands_out, 0.9)


def _found(seen: Outputs) -> dict[str, Any]:
    (found,) = seen.summary["signatures"]
    return found


def _listed(seen: Outputs) -> list[str]:
    return seen.settings["signatures"][0]["markers"]


def _head(seen: Outputs) -> tuple[Any, ...]:
    found = _found(seen)
    is_fixed = seen.settings["signatures"][0]["weights"] and seen.lab.choices.outcome != "several"
    return (
        "its own weights" if is_fixed else "weights fitted to these data",
        f"{len(found['features'])} of its {len(_listed(seen))} markers",
        *shown(seen, found["estimate"], *found["interval"]),
    )


def _comparison(seen: Outputs) -> tuple[Any, ...]:
    found = _found(seen)
    result = "no clear difference"
    if found["p_value"] < 0.05:
        better = "signature" if found["estimate"] > seen.summary["estimate"] else "panel"
        result = f"the {better} does better"
    random = "the other features are too few for random lists"
    if found["random_as_good"] is not None:
        count = round(RANDOM_LISTS * found["random_as_good"])
        random = (
            f"{count or 'none'} of {RANDOM_LISTS} random lists of its size "
            f"{'does' if count == 1 else 'do'} as well as the signature"
        )
    panel = shown(seen, seen.summary["estimate"])[0]
    return *_head(seen), panel, result, max(found["p_value"], 0.001), random


def _higher(seen: Outputs) -> str:
    if test := getattr(seen, "study", seen).summary.get("test"):  # a validation has its study
        return test["positive"]
    return "a higher risk" if seen.lab.choices.kind == "survival" else "a higher value"


def _lacking(seen: Outputs) -> set[str]:
    measured = {name for table in seen.cohort.tables.values() for name in table}
    return {*_listed(seen)} - measured


SENTENCES: dict[str, Judge] = {
    HEAD + " against #{%|} for the panel{, both with the covariates|}: * (p {=|<} #), and *.": (
        _comparison
    ),
    # In a validation, the panel then has another score than its own.
    HEAD + " against … for the panel {without|among} …: … (p {=|<} #), and *.": lambda seen: (
        *_head(seen),
        *_comparison(seen)[-2:],
    ),
    HEAD + ", which is worse than chance, …": lambda seen: (
        _head(seen) if seen.summary["signatures"][0]["interval"][1] < 0.5 else ("not worse",) * 5
    ),
    "A higher sum was taken to mean *; if the list means the opposite, …": _higher,
    "Absent from these data: @.": _lacking,
    "Left out as constant, too seldom seen or failing a filter: @.": lambda seen: (
        {*_found(seen)["absent"]} - _lacking(seen)
    ),
    "For comparison, a ridge regression was fitted … to each of # random lists …": lambda seen: (
        RANDOM_LISTS
    ),
    "Any random lists have weights fitted to these data, and are drawn as …": lambda seen: True,
}
