"""The report's sentences on how well the panel does."""

import io
import json
import re
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.journeys.claims import Ledger
from benchmarks.journeys.judges.clinical import brier
from benchmarks.journeys.judges.templates import Judge, Such, fits, number_of
from benchmarks.journeys.outputs import Outputs

FIGURE = "{a C-index of |R² = |}#{% balanced accuracy|} (95% interval # to #)"


def shown(seen: Outputs, *scores: float) -> tuple[float, ...]:
    """Balanced accuracy is shown in percent."""
    return tuple(score * (100 if seen.lab.choices.kind == "classes" else 1) for score in scores)


def figure(seen: Outputs, key: str | None = None) -> tuple[float, ...]:
    found = seen.summary[key] if key else seen.summary
    return shown(seen, found["estimate"], *found["interval"])


def _size(seen: Outputs) -> int:
    return len(seen.panel)


def _headline(seen: Outputs, signal: bool) -> tuple[Any, ...]:
    """No value fits where the sentence is the wrong one for the JSON's `signal`."""
    return figure(seen) if seen.summary["signal"] == signal else ("the other verdict",) * 3


def _on_curve(seen: Outputs) -> float:
    return shown(seen, seen.curves.iloc[:, 0][_size(seen)])[0]


def _rival(seen: Outputs, name: str) -> float:
    column = next(method for method in seen.curves if method.startswith(name))
    return shown(seen, seen.curves[column][_size(seen)])[0]


def _lists_rivals(seen: Outputs) -> Such:
    def holds(text: str) -> bool:
        pairs = re.findall(r"([A-Z][^,;]*), (−?[\d.]+)", text)
        step = 0.51 if "%" in text else 0.0051
        is_near = [abs(number_of(n) - _rival(seen, rival)) <= step for rival, n in pairs]
        return len(pairs) == text.count(";") + 1 and all(is_near)

    return Such(holds)


def _against(seen: Outputs, rival: str, is_better: bool) -> tuple[Any, ...]:
    theirs = _rival(seen, rival)
    ours = figure(seen)[0]
    return (
        theirs,
        ours if (ours > theirs) == is_better else "the reverse",
        Such(lambda p: p <= 0.05),
    )


def gain(seen: Outputs) -> tuple[Any, ...]:
    found = seen.summary["baseline"]
    alone, more, point = shown(seen, found["estimate"], found["gain"], 0.0101)
    return alone, Such(lambda n: abs(n - more) <= point), *shown(seen, *found["gain_interval"])


def _p_value(seen: Outputs) -> float:
    return max(seen.summary["baseline"]["p_value"], 0.001)


def _test(seen: Outputs, *names: str) -> tuple[float, ...]:
    return tuple(100 * end for name in names for end in seen.summary["test"][name])


def _predictive_value(seen: Outputs, of_positive: bool) -> tuple[Any, ...]:
    share = seen.settings["prevalence"]
    found, cleared = (np.array(seen.summary["test"][n]) for n in ("sensitivity", "specificity"))
    right, wrong = share * found, (1 - share) * (1 - cleared)
    if not of_positive:
        right, wrong = (1 - share) * cleared, share * (1 - found)
    return 100 * share, *100 * right / (right + wrong)


def prevalence(seen: Outputs) -> float:
    """In percent: the user's, or the positive class's share of the samples."""
    own = (seen.analysed["class"] == seen.positive).mean()
    return 100 * seen.settings.get("prevalence", own)


def _threshold(seen: Outputs) -> float:
    """In percent: the threshold for equal classes, moved to the prevalence by Bayes' rule."""
    cut = seen.summary["test"]["threshold"] or 0.5
    odds = cut / (1 - cut) * prevalence(seen) / (100 - prevalence(seen))
    return 100 * odds / (1 + odds)


def _cohort_size(seen: Outputs) -> tuple[Any, ...]:
    """Buderer's formula, for ±10 points."""
    share = prevalence(seen) / 100
    rates = np.clip(
        [seen.summary["test"][n][0] for n in ("sensitivity", "specificity")], 0.05, 0.95
    )
    sizes = 1.959964**2 * rates * (1 - rates) / 0.01 / [share, 1 - share]
    return ceil(sizes.max()), 100 * share, seen.summary["test"]["positive"]


def _had_the_event(seen: Outputs) -> tuple[Any, ...]:
    """Aalen and Johansen's estimate, which is Kaplan and Meier's where nothing competes."""
    facts = seen.analysed
    horizon = seen.summary["risk"]["horizon"]
    free = 1.0
    risk = 0.0
    for time, rows in facts[facts["time"] <= horizon].groupby("time"):
        at_risk = (facts["time"] >= time).sum()
        risk += free * (rows["status"] == "event").sum() / at_risk
        free *= 1 - (rows["status"] != "censored").sum() / at_risk
    # Samples at a site where nobody had the event are not scored.
    return Such(lambda stated: abs(stated - 100 * risk) < 2), horizon


def _often_wrong(seen: Outputs) -> Such:
    table = seen.predictions
    wrong = (table["predicted"] != table["class"]).groupby(table["sample"]).mean()
    names = wrong.index[wrong >= 0.5]
    called = names.intersection(seen.cohort.tables.get("protein", wrong).index)
    # A sample that lacks the panel's only table gets no call.
    return Such(
        lambda text: fits(text, names) or (_tables(seen) == {"protein"} and fits(text, called))
    )


def judge_figures(seen: Outputs, ledger: Ledger) -> None:
    """The confusion matrix and the ROC curve show the figures that the tables give."""
    if seen.lab.choices.kind != "classes":
        return
    cells = pd.read_csv(
        io.StringIO(seen.figures["confusion"]["numbers"]), dtype={"x": str, "y": str}
    )
    cells = cells.drop_duplicates(["x", "y"])  # those of any covariates alone come second
    recalls = cells[cells["x"] == cells["y"]].set_index("y")["value"]
    name = "the confusion matrix has the reported rates"
    if not (test := seen.summary.get("test")):
        has_blocks = seen.predictions["block"].nunique() > 1  # which may each lack a class
        ledger.close(name, recalls.mean(), seen.summary["estimate"], 0.03 if has_blocks else 0.005)
        return
    stated = recalls.pop(test["positive"]), recalls.item()
    ledger.close(name, stated, [test["sensitivity"][0], test["specificity"][0]])
    curve = json.loads(seen.figures["roc"]["figure"])["data"][0]
    name = "the ROC curve has the reported AUC"
    ledger.close(name, np.trapezoid(curve["y"], curve["x"]), test["auc"][0], 0.015)
    at = 1 - test["specificity"][0]
    low, high = np.interp([at - 0.011, at + 0.011], curve["x"], curve["y"])
    is_on = low - 0.011 <= test["sensitivity"][0] <= high + 0.011
    is_explained = "It is off the curve" in seen.figures["roc"]["caption"]
    ledger.check("the sensitivity is on the ROC curve, or says why not", is_on or is_explained)


def _sites(seen: Outputs) -> tuple[Any, ...]:
    return seen.analysed["site"].nunique(), seen.cohort.spelling.heading("site")


def _tables(seen: Outputs) -> set[str]:
    return {name.partition(":")[0] for name in seen.panel}


def having_protein(seen: Outputs) -> int:
    return seen.analysed.index.isin(seen.cohort.tables["protein"].index).sum()


def subjects(seen: Outputs) -> int:
    facts = seen.analysed
    return facts.get("subject", facts.index.to_series().replace(seen.cohort.copies)).nunique()


def _question(seen: Outputs) -> tuple[Any, ...]:
    count = len(seen.analysed)
    rest = f" from {subjects(seen)} subjects" if subjects(seen) < count else ""
    if "site" in seen.analysed:
        rest += f" at {_sites(seen)[0]} sites"
    if covariates := seen.options.get("covariates"):
        rest += f", beyond '{covariates[0]}'"
    return count, f"{rest}."


def _by_visit(seen: Outputs) -> tuple[Any, ...]:
    groups = seen.summary["subgroups"]
    figures = [
        (*shown(seen, each["estimate"], *each["interval"]), each["level"]) for each in groups
    ]
    return groups[0]["column"], *figures[0], *figures[1], max(groups[0]["p_value"], 0.001)


def _chosen(seen: Outputs) -> int:
    return _size(seen) - len(seen.settings.get("pinned", []))


def _expected_false(seen: Outputs) -> tuple[Any, ...]:
    return max(seen.summary["expected_false"], 1), _chosen(seen)


def _tried(
    seen: Outputs, *keys: str, panel_adds: bool, gains: bool | None = None
) -> tuple[Such, ...]:
    """Each figure must be that of an explanation which was tried, and ended so."""
    found = [
        each
        for each in seen.summary["other_explanations"]
        if each["signal_beyond"] == panel_adds
        and gains in (None, round(each["with_panel"], 2) > round(each["estimate"], 2))
    ]

    def such(key: str) -> Such:
        step = 0.51 if seen.lab.choices.kind == "classes" else 0.0051
        return Such(lambda n: any(abs(n - shown(seen, each[key])[0]) <= step for each in found))

    return tuple(map(such, keys))


def _about_as_good(seen: Outputs) -> tuple[Any, ...]:
    best = max(seen.summary["tables"], key=seen.summary["tables"].get)
    return best, *shown(seen, seen.summary["tables"][best])


def _is_on_a_curve(seen: Outputs, methods: slice) -> tuple[Any, ...]:
    best = shown(seen, seen.curves.iloc[:, methods].max(axis=None))[0]
    chance = shown(seen, seen.chance)[0]
    slack = 0.51 if seen.lab.choices.kind == "classes" else 0.0051
    return Such(lambda n: chance < n <= best + slack), Such(lambda d: d in seen.curves.index)


def _idle(seen: Outputs) -> Such:
    """Those are the markers that move the model's outputs least, by far."""
    panel = seen.opened.panel
    network = panel.model.network
    X = np.random.default_rng(0).normal(size=(200, panel.size)).astype(np.float32)
    without = (X * (np.arange(panel.size) != k) for k in range(panel.size))
    moves = np.array([np.std(network.probabilities(X) - network.probabilities(x)) for x in without])

    def holds(text: str) -> bool:
        more = re.search(r"(\d+) more$", text)
        count = text.count("'") // 2 + int(more[1] if more else 0)
        return count <= np.count_nonzero(moves < 0.1 * moves.max())

    return Such(holds)


def _calibration(seen: Outputs, name: str) -> float:
    return seen.summary["calibration"][name]


SENTENCES: dict[str, Judge] = {
    "Predict … in # samples*": _question,
    f"{{From a lone sample, t|T}}hese # features {{tell|predict}} … with {FIGURE}; chance is #{{%|}}.": lambda seen: (
        _size(seen),
        *_headline(seen, True),
        *shown(seen, seen.chance),
    ),
    f"{{From a lone sample, t|T}}his feature {{tells|predicts}} … with {FIGURE}; chance is #{{%|}}.": lambda seen: (
        *_headline(seen, _size(seen) == 1),
        *shown(seen, seen.chance),
    ),
    f"…othing here beats chance: selecting features gave {FIGURE}; chance is #{{%|}}.": lambda seen: (
        *_headline(seen, False),
        *shown(seen, seen.chance),
    ),
    f"These # features add to …: together they give {FIGURE}.": lambda seen: (
        _size(seen),
        *_headline(seen, True),
    ),
    f"This feature adds to …: together they give {FIGURE}.": lambda seen: _headline(seen, True),
    f"No panel clearly adds to …: with selected features, they give {FIGURE}.": lambda seen: (
        _headline(seen, False)
    ),
    "The covariates alone give {a C-index of |R² = |}#{% balanced accuracy|}: a gain of #{ points|} (95% interval # to #).": gain,
    "Beside them, the adjusted … ratio is # for each … (95% interval # to #, p {=|<} #).": lambda seen: (
        *seen.summary["baseline"]["ratio"],
        _p_value(seen),
    ),
    "Beside them, the test of the panel's score gives p {=|<} #.": _p_value,
    f"By itself, a panel {{does predict, with|does not beat chance either:}} {FIGURE}.": lambda seen: (
        figure(seen, "without_covariates")
    ),
    f"That is within the # sites or batches of @; at a new one, expect {FIGURE}.": lambda seen: (
        *_sites(seen),
        *figure(seen, "new_site"),
    ),
    f"Telling one subject's samples from each other … gives {FIGURE}.": lambda seen: figure(
        seen, "within_subjects"
    ),
    "By @, the … is #{%|} (# to #) in @ and #{%|} (# to #) in @; … (p {=|<} #).": _by_visit,
    "With so few subjects, a permutation test decides: p = #.": lambda seen: seen.summary[
        "p_value"
    ],
    "The panel draws on # assays: @.": lambda seen: (len(_tables(seen)), _tables(seen)),
    "{One assay is enough: t|T}he panel needs only @.": _tables,
    "The score is of the # samples that have it.": having_protein,
    "Each assay's best panel, on the same folds and the # samples with every table.": having_protein,
    "With the threshold set for #% specificity, the test has sensitivity #% (# to #) and specificity #% (# to #) for @.": lambda seen: (
        100 * seen.settings["specificity"],
        *_test(seen, "sensitivity", "specificity"),
        seen.summary["test"]["positive"],
    ),
    "A sample is called @ if that has a probability over #%…": lambda seen: (
        seen.summary["test"]["positive"],
        100 * seen.summary["probabilities"]["threshold"],
    ),
    "Fewer than one of these # {unpinned |}markers would be chosen by chance alone.": lambda seen: (
        _chosen(seen) if seen.summary["expected_false"] < 1 else "more than one"
    ),
    "Up to # of these # {unpinned |}markers may be there by chance.": _expected_false,
    "The {unpinned |}marker is unlikely to be there by chance.": lambda seen: (
        _chosen(seen) == 1 and seen.summary["expected_false"] < 0.5
    ),
    "The {unpinned |}marker may well be there by chance.": lambda seen: (
        _chosen(seen) == 1 and seen.summary["expected_false"] >= 0.5
    ),
    f"…he panel gives {FIGURE}, but cannot be told apart from … give{{s|}} #{{%|}}.": lambda seen: (
        *_headline(seen, False),
        *_tried(seen, "estimate", panel_adds=False),
    ),
    "The panel cannot be told apart from … give{s|} #{%|}.": lambda seen: _tried(
        seen, "estimate", panel_adds=False
    ),
    "Allowing for … give{s|} #{%|}, a panel still gives #{%|}.": lambda seen: _tried(
        seen, "estimate", "with_panel", panel_adds=True
    ),
    "Beyond … give{s|} #{%|}, a panel still adds: one that is chosen with that in the model gives #{%|}.": (
        lambda seen: _tried(seen, "estimate", "with_panel", panel_adds=True, gains=True)
    ),
    "Beyond … give{s|} #{%|}, a panel still goes with the outcome, but predicts no better: … gives #{%|}.": (
        lambda seen: _tried(seen, "estimate", "with_panel", panel_adds=True, gains=False)
    ),
    "But @ alone does {about|at least} as well, with #{%|}.": _about_as_good,
    "But another size does beat chance, with #{%|} from # feature{s|}, so …": lambda seen: (
        _is_on_a_curve(seen, slice(1))
    ),
    "But … does beat chance, with #{%|} from # feature{s|}, so …": lambda seen: _is_on_a_curve(
        seen, slice(1, None)
    ),
    **{
        f"{rival} does clearly better with as many features: it scores #{{%|}} (p {{=|<}} #).": (
            lambda seen, rival=rival: _against(seen, rival, False)[::2]
        )
        for rival in ("Fisher ratio", "SVM-RFE", "Filter")
    },
    "These are the first # of #.": lambda seen: (..., _size(seen)),
    "These are the first #.": lambda seen: Such(lambda count: count < _size(seen)),
    "After the first # come: *.": lambda seen: (
        12,
        Such(lambda text: text.count(";") == _size(seen) - 13),
    ),
    "* and * act together.": lambda seen: (
        (Such(lambda name: name.split(" ")[0] in {each.split(":")[-1] for each in seen.panel}),) * 2
    ),
    "AUC: # (# to #)": lambda seen: tuple(seen.summary["test"]["auc"]),
    "Sensitivity: #% (# to #)": lambda seen: _test(seen, "sensitivity"),
    "Specificity: #% (# to #)": lambda seen: _test(seen, "specificity"),
    "Positive predictive value at #%: #% (# to #)": lambda seen: _predictive_value(seen, True),
    "Negative predictive value at #%: #% (# to #)": lambda seen: _predictive_value(seen, False),
    "AUC for the event {within|by time} #…: # (# to #)": lambda seen: (
        seen.summary["risk"]["horizon"],
        *seen.summary["risk"]["auc"],
    ),
    "Brier score: # (# with no model)": brier,
    "Calibration slope: # (ideally 1)": lambda seen: _calibration(seen, "slope"),
    "Calibration intercept: # (ideally 0)": lambda seen: _calibration(seen, "intercept"),
    "To know sensitivity and specificity to ±10 points, a validation takes about # subjects, if #% are @.": _cohort_size,
    "At the {stated|sample’s own} prevalence, #%.": prevalence,
    "Allowing for censoring, #% had the event {within|by time} #…": _had_the_event,
    "The first # markers in each sample, …": lambda seen: Such(lambda count: count < _size(seen)),
    "Misclassified in at least half of their tests: @.": _often_wrong,
    "No clear difference from the panel's #{%|}: *.": lambda seen: (
        figure(seen)[0],
        _lists_rivals(seen),
    ),
    **{
        f"{side} than {rival}: it scored #{{%|}}, and the panel #{{%|}} (p {{=|<}} #).": (
            lambda seen, rival=rival, side=side: _against(seen, rival, side == "Better")
        )
        for side in ("Better", "Worse")
        for rival in ("Fisher ratio", "SVM-RFE", "Filter")
    },
    "The size was set to #, but # features can be used, so the panel has #.": lambda seen: (
        seen.settings["size"],
        len(seen.ranking),
        _size(seen),
    ),
    "Each rival keeps # feature{s|}, on the same samples.": _size,
    "Only the panel's score is lowered, from #{%|} on the curve, …": _on_curve,
    "The curve shows #{%|} at # feature{s|}; the reported estimate is lower …": lambda seen: (
        _on_curve(seen),
        _size(seen),
    ),
    "Features were ranked in combination, …": lambda seen: seen.model_kind == "interactions",
    "The model all but ignores @, so a smaller panel would predict as well.": _idle,
    "The user pinned # feature{s|}, which come{s|} first.": lambda seen: len(
        seen.settings["pinned"]
    ),
    "It comes from held-out samples, with # pinned feature{s|} in every fold and …": lambda seen: (
        len(seen.settings["pinned"])
    ),
    "It comes from held-out samples, with the same features in every fold, …": lambda seen: (
        {*seen.settings["pinned"]} == {*seen.panel}
    ),
    "It comes from held-out samples, with the features chosen afresh without them.": lambda seen: (
        "pinned" not in seen.settings
    ),
    # These only define their terms.
    **dict.fromkeys(
        [
            "R² is the share of the outcome's variance that is predicted: …",
            "{For …, on|On} held-out samples, with 95% intervals.",
            "Each marker's effect, with its 95% interval.",
            "Calibration in groups of equal size, with 95% intervals; …",
            "Kaplan–Meier curves with 95% bands, …",
            "A difference is clear at p < 0.05, allowing for overlapping folds.",
        ],
        lambda seen: True,
    ),
}
