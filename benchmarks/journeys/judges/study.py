"""A study's JSON and CSVs: they agree with the truth, with each other and with a recomputation."""

import numpy as np
import pandas as pd
from scipy.stats import poisson

from benchmarks.journeys.claims import Ledger, Rate
from benchmarks.journeys.judges.scores import (
    at_prevalence,
    auc,
    error_of_share,
    least_error,
    score,
    standard_error,
    subjects_by_class,
)
from benchmarks.journeys.outputs import Outputs

# What is judged here, in the report's sentences or on fresh samples. A new key needs a judge.
JSON_KEYS = {
    *("verdict", "panel", "outcome", "measure", "estimate", "balanced_accuracy", "interval", "auc"),
    *("signal", "p_value", "warnings", "markers", "expected_false", "baseline", "tables"),
    *("all_tables", "new_site", "within_subjects", "without_covariates", "test", "calibration"),
    *(
        "risk",
        "subgroups",
        "probabilities",
        "median_follow_up",
        "typical_error",
        "other_explanations",
        "signatures",
    ),
}
MEASURES = {"classes": "balanced_accuracy", "value": "r2", "survival": "c_index"}
MISLEADING = ("confounder", "drift", "loading")
# A study's interval is of the third of the subjects that each draw leaves out, and allows for
# overlapping folds, which makes it about half as wide again as a plain one, and seldom thrice.
WIDEST = 3.5


def judge_study(seen: Outputs, ledger: Ledger) -> None:
    for judge in (
        _json,
        _signal,
        _explanations,
        _markers,
        _held_out,
        _figures,
        _width,
        _panel_files,
    ):
        judge(seen, ledger)


def _json(seen: Outputs, ledger: Ledger) -> None:
    summary = seen.summary
    kind = seen.lab.choices.kind
    ledger.equal("every key of the JSON has a judge", {*summary} - JSON_KEYS, set())
    name = "the JSON agrees with itself"
    ledger.equal(name, (summary["outcome"], summary["measure"]), (kind, MEASURES[kind]))
    low, high = summary["interval"]
    ledger.check(name, low <= summary["estimate"] <= high, summary["interval"])
    ledger.equal(
        name, summary["balanced_accuracy"], summary["estimate"] if kind == "classes" else None
    )
    ledger.equal(name, summary["auc"], summary["test"]["auc"][0] if "test" in summary else None)
    ledger.equal(name, [marker["feature"] for marker in summary["markers"]], seen.panel)
    if summary["signal"] and summary["p_value"] is None:
        ledger.check(name, low > seen.chance, f"a signal, with an interval from {low}")
    if baseline := summary.get("baseline"):
        ledger.close(name, baseline["estimate"] + baseline["gain"], summary["estimate"])

    name = "the user's settings are followed"
    if size := seen.settings.get("size"):
        ledger.equal(name, len(seen.panel), min(size, len(seen.ranking)))
    ledger.check(name, {*seen.settings.get("pinned", [])} <= {*seen.panel}, seen.panel)
    if seen.lab.choices.design == "visits":
        levels = [each["level"] for each in summary.get("subgroups", [])]
        ledger.equal(
            "pooled visits are each scored", sorted(levels), sorted({*seen.analysed.visit})
        )


def _signal(seen: Outputs, ledger: Ledger) -> None:
    choices = seen.lab.choices
    signal = seen.summary["signal"]
    if not seen.lab.markers:
        cause = "a confounder, drift or loading" if choices.trap in MISLEADING else "noise"
        ledger.count(Rate(f"false signals from {cause}", "at most"), signal, 0.05)
    elif choices.design != "covariates" and choices.truth != "none":
        # A weighted sum cannot use a pair, and pooled visits dilute every marker by design.
        is_fair = choices.design != "visits" and (choices.truth, choices.setting) != (
            "pair",
            "linear",
        )
        if is_fair:
            ledger.count(Rate(f"true signals are found: {choices.truth}", "at least"), signal, 0.9)
    if choices.trap == "housekeeper" and choices.truth == "none" and signal:
        ledger.check(
            "a reference gene that moves is the marker",
            any(name in seen.lab.markers for name in seen.panel),
            seen.panel,
        )


def _explanations(seen: Outputs, ledger: Ledger) -> None:
    found = seen.summary["other_explanations"]
    taking = [each for each in found if each["comes_first"] and not each["signal_beyond"]]
    name = "an explanation that came first, and to which nothing adds, takes the signal"
    ledger.check(name, not (taking and seen.summary["signal"]), taking)
    if seen.lab.choices.trap not in MISLEADING:
        ledger.count(Rate("a sound study is explained away", "at most"), bool(taking), 0.05)
    for each in found:
        ledger.check("what was tried is named in the verdict", _is_named(each, seen), each)


def _is_named(tried: dict, seen: Outputs) -> bool:
    """Of several, the verdict may name only the one that takes the signal."""
    words = {"level": "overall level", "missing": "share of missing values"}
    is_named = all(
        words.get(fact, fact) in seen.summary["verdict"] for fact in tried["column"].split(" + ")
    )
    return is_named or (
        not seen.summary["signal"] and tried != seen.summary["other_explanations"][-1]
    )


def _markers(seen: Outputs, ledger: Ledger) -> None:
    lab = seen.lab
    choices = lab.choices
    summary = seen.summary
    is_plain = choices.trap not in (*MISLEADING, "housekeeper") and choices.design != "covariates"
    if not lab.markers and is_plain:
        found = any(each["q"] is not None and each["q"] < 0.05 for each in summary["markers"])
        ledger.count(Rate("a marker with q < 0.05 among noise", "at most"), found, 0.05)
    if summary["signal"] and is_plain:
        noise = {*seen.panel} - {*lab.markers, *seen.settings.get("pinned", [])}
        most = poisson.ppf(0.95, max(summary["expected_false"], 0.5))
        rate = Rate("the count of chance markers is not too low", "at least")
        ledger.count(rate, len(noise) <= most, 0.95)
        if "The marker is unlikely to be there by chance." in seen.report:
            rate = Rate("a lone marker that is unlikely to be there by chance is true", "at least")
            ledger.count(rate, not noise, 1 - np.clip(summary["expected_false"], 0.05, 0.5))


def _held_out(seen: Outputs, ledger: Ledger) -> None:
    table = seen.predictions
    cohort = seen.cohort
    ledger.equal(
        "the samples with an outcome are tested", {*table["sample"]}, {*seen.analysed.index}
    )
    facts = cohort.facts.loc[table["sample"]].reset_index()
    name = "predictions.csv has the true outcomes"
    if "class" in facts:
        ledger.equal(name, [*table["class"]], [*facts["class"].map(cohort.spelling.class_codes)])
        chances = table.filter(like="P(")
        ledger.close("probabilities sum to 1", chances.sum(axis=1), np.ones(len(table)))
        if stated := seen.summary.get("probabilities"):  # calls take the classes as equally common
            is_positive = chances.columns == f"P({seen.summary['test']['positive']})"
            chances = chances / np.where(
                is_positive, stated["prevalence"], 1 - stated["prevalence"]
            )
        else:
            shares = seen.analysed["class"].map(cohort.spelling.class_codes).value_counts()
            chances = chances / shares.rename("P({})".format) * shares.sum()
        of_the_call = [chances.at[row, f"P({call})"] for row, call in table["predicted"].items()]
        ledger.close("the held-out call is the likeliest class", of_the_call, chances.max(axis=1))
    elif "value" in facts:
        ledger.close(name, table["value"], facts["value"])
    else:
        ledger.close(name, table["time"], facts["time"])
        ledger.close(name, table["event"], facts["status"] == "event")
        ledger.close(name, table.get("competing", 0 * table["event"]), facts["status"] == "other")

    name = "samples that belong together share their folds"
    folds = table.groupby("sample")["fold"].agg(tuple)
    if "subject" in facts:
        apart = folds.groupby(cohort.facts["subject"]).nunique() > 1
        ledger.check(name, not apart.any(), [*apart.index[apart]])
    for copy, original in cohort.copies.items():
        ledger.equal(name, folds.get(copy), folds.get(original))
    if "site" in facts:
        mixed = facts["site"].groupby(table["block"]).nunique().max() > 1
        ledger.check("samples are compared within their site", not mixed, "a block has two sites")


def _figures(seen: Outputs, ledger: Ledger) -> None:
    summary = seen.summary
    table = seen.csv("figures.csv").set_index("figure")
    stated = {summary["measure"]: summary["estimate"], **summary.get("calibration", {})}
    if test := summary.get("test"):
        stated |= {name: test[name][0] for name in ("auc", "sensitivity", "specificity")}
    if summary.get("risk", {}).get("auc"):
        stated["auc_at_horizon"] = summary["risk"]["auc"][0]
    true = [stated[name] for name in table.index]
    ledger.close("figures.csv has the JSON's figures", table["reported"], true)

    own = _recomputed(seen)
    name = "the score follows from predictions.csv"
    ledger.close(name, table.loc[summary["measure"], "from_predictions"], own)
    ledger.close(
        "the curve has that score at the panel's size", seen.curves.iloc[:, 0][len(seen.panel)], own
    )
    ledger.check("choosing a size never raises the estimate", summary["estimate"] < own + 1e-3, own)
    if "calibration" in summary:
        # Conventions differ on who was still followed at a tied time.
        tolerance = 1e-3 if test else 5e-3
        for figure, true in (_of_a_test(seen) if test else _of_a_risk(seen)).items():
            name = f"the figure {figure} follows from predictions.csv"
            ledger.close(name, table.loc[figure, "from_predictions"], true, tolerance)


def _of_a_test(seen: Outputs) -> dict[str, float]:
    table = seen.predictions
    test = seen.summary["test"]
    weights = table["weight"]
    is_case = table["class"] == test["positive"]
    chances = table[f"P({test['positive']})"]
    stated = seen.summary["probabilities"]
    is_called = chances > stated["threshold"]
    share = seen.summary["calibration"]["prevalence"]
    errors = (at_prevalence(chances, stated["prevalence"], share) - is_case) ** 2
    return {
        "auc": auc(is_case, chances, table["block"], weights),
        "sensitivity": np.average(is_called, weights=weights * is_case),
        "specificity": np.average(~is_called, weights=weights * ~is_case),
        "brier": np.average(errors, weights=weights * np.where(is_case, share, 1 - share)),
    }


def _of_a_risk(seen: Outputs) -> dict[str, float]:
    """Each sample whose fate is known stands in for those censored earlier (Graf, 1999).

    A competing event is a known fate.
    """
    table = seen.predictions
    table = table.assign(ended=table["event"] + table.get("competing", 0))
    horizon = seen.summary["risk"]["horizon"]
    time, ended = table.drop_duplicates("sample")[["time", "ended"]].to_numpy(float).T
    lost = np.unique(time[ended == 0])[:, None]
    censored = ((time == lost) & (ended == 0)).sum(axis=1)
    staying = 1 - censored / (censored + (time > lost).sum(axis=1))
    until = table["time"].clip(upper=horizon).to_numpy()
    followed = np.where(lost <= until, staying[:, None], 1).prod(axis=0)
    happened = (table["event"] > 0) & (table["time"] <= horizon)
    is_known = (table["ended"] > 0) | (table["time"] > horizon)
    weights = (table["weight"] / followed).where(is_known, 0)
    return {
        "auc_at_horizon": auc(happened, table["risk"], table["block"], weights),
        "brier": np.average((table["risk"] - happened) ** 2, weights=weights),
    }


def _width(seen: Outputs, ledger: Ledger) -> None:
    """An interval could cover by being vast, so set each against a plain one of as many samples."""
    summary = seen.summary
    table = seen.predictions.query("weight > 0").drop_duplicates("sample").set_index("sample")
    table = table.join(seen.analysed.filter(["subject", "site"]))
    kind = seen.lab.choices.kind
    error = max(standard_error(kind, table), least_error(kind, table, summary["estimate"]))
    errors = {"estimate": (summary["interval"], error)}
    if test := summary.get("test"):
        counts = subjects_by_class(table)
        cases = counts[test["positive"]]
        sizes = {"sensitivity": cases, "specificity": counts.sum() - cases, "auc": 2 * counts.min()}
        for name, count in sizes.items():
            # Without a signal, one size may call nobody and the next half of all the samples, so
            # the plain interval is that of an even share.
            share = test[name][0] if summary["signal"] else 0.5
            errors[name] = test[name][1:], error_of_share(share, count)
    for name, ((low, high), error) in errors.items():
        times = (high - low) / (2 * 1.96 * error)
        ledger.check(
            f"the interval of the {name} is not vast",
            times < WIDEST,
            f"{times:.1f} times a plain one",
        )


def _recomputed(seen: Outputs) -> float:
    """Follow the recipe that figures.csv gives."""
    table = seen.predictions
    kind = seen.lab.choices.kind
    has_blocks = table["block"].nunique() > 1
    if kind == "classes":
        return np.average(table["predicted"] == table["class"], weights=table["weight"])
    if kind == "survival":
        repeat = table.groupby("sample").cumcount()
        group = table["block"] * 100 + repeat if has_blocks else table["fold"]
        return score(kind, table.assign(group=group)[table["weight"] > 0], "group")
    values = table.groupby("sample")["value"].first()
    predicted = table["predicted"]
    mean = table.groupby("fold")["sample"].transform(lambda test: values.drop(test).mean())
    if has_blocks:
        mean = table.groupby("block")["value"].transform("mean")
        predicted = predicted - predicted.groupby(table["block"]).transform("mean") + mean
    errors, total = (table["weight"] @ (table["value"] - each) ** 2 for each in (predicted, mean))
    return 1 - errors / total


def _panel_files(seen: Outputs, ledger: Ledger) -> None:
    summary = seen.summary
    table = seen.markers.reset_index()
    name = "every file has the same panel"
    ledger.equal(name, [*seen.ranking.index[: len(seen.panel)]], seen.panel)
    ledger.equal(name, [*table["feature"]], seen.panel if summary["signal"] else [])
    ledger.equal(
        "only a signal gets a calculator", bool(seen.member("calculator.xlsx")), summary["signal"]
    )
    if not summary["signal"]:
        return
    markers = pd.DataFrame(summary["markers"])
    ledger.close(name, table[["effect", "q"]], markers[["effect", "q"]])
    ledger.close(name, table["chosen_by_folds"], seen.ranking["chosen_by_folds"][seen.panel])
    is_inside = (table["effect_low"] <= table["effect"]) & (table["effect"] <= table["effect_high"])
    ledger.check("an effect lies in its interval", is_inside.all(), table[~is_inside])
    if pinned := seen.settings.get("pinned"):
        marked = [*table["feature"][table["pinned"]]] if "pinned" in table else []
        ledger.equal("a pinned feature is marked as pinned", marked, pinned)
