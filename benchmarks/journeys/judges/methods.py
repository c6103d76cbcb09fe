"""The report's methods: each count and step is what happened, and no step is left out."""

import re
from importlib.metadata import version
from typing import Any

import pandas as pd

from benchmarks.journeys.claims import Ledger
from benchmarks.journeys.judges.notes import first_table
from benchmarks.journeys.judges.templates import Judge, Such, is_shown_as, number_of, numbers_in
from benchmarks.journeys.judges.verdict import prevalence, subjects
from benchmarks.journeys.lab.assays import REFERENCE_GENES
from benchmarks.journeys.outputs import Outputs
from efs import __version__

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
    for name in seen.cohort.tables if len(seen.cohort.tables) > 1 else ():
        ledger.check("the methods account for each table", f"features of '{name}'" in text, name)
    has_species = seen.read["species"] != "none"
    ledger.equal("the methods give any species", "The species" in text, has_species)
    is_said = "The score leaves out" in text
    ledger.check(
        "the methods own to unscored samples", is_said == (seen.predictions["weight"] == 0).any()
    )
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


def _classes(seen: Outputs) -> tuple[Any, ...]:
    facts = seen.analysed
    counts = facts["class"].map(seen.cohort.spelling.class_codes).value_counts().sort_index()
    return len(facts), "; ".join(f"{name}, n = {count}" for name, count in counts.items())


def _tables(seen: Outputs) -> dict[str, pd.DataFrame]:
    return {
        name: table[table.index.isin(seen.analysed.index)]
        for name, table in seen.cohort.tables.items()
    }


def _ranked(seen: Outputs, name: str) -> list[str]:
    features = {each.removeprefix(f"{name}:") for each in seen.ranking.index}
    return [each for each in seen.cohort.tables[name] if each in features]


def _having(table: pd.DataFrame, cause: str) -> pd.Series:
    """Mark the features of which a stated cause is true. An unknown cause is true of none."""
    if found := re.fullmatch(r"(.*) in fewer than (\d+) samples?", cause):
        cells = {
            "with a value": table.notna(),
            "found": table > 0,
            "with 10 or more counts": table >= 10,
        }
        return cells[found[1]].sum() < int(found[2])
    if cause == "with the same value in every sample":
        return table.nunique() == 1
    return table.columns.to_series().isin(REFERENCE_GENES) & (cause == "used to normalise")


def _accounts_for_features(seen: Outputs) -> Such:
    def holds(text: str) -> bool:
        name = next(iter(re.findall(r"features of '([^']*)'", text)), "assay")
        table = _tables(seen)[name]
        ranked = _ranked(seen, name)
        counts, _, causes = text.partition(" and left out ")
        stated = [*map(number_of, numbers_in(counts))]
        rest = table.drop(columns=ranked)
        for each in filter(None, re.split(r"(?:, | and )(?=\d)", causes)):
            count, cause = each.split(" ", 1)
            has_it = _having(rest, cause)
            if has_it.sum() != number_of(count):
                return False
            rest = rest.loc[:, ~has_it]
        return rest.columns.empty and (stated[0], stated[-1]) == (table.shape[1], len(ranked))

    return Such(holds)


def _gaps(seen: Outputs) -> Such:
    shares = [
        100 * table[_ranked(seen, name)].isna().mean(axis=None)
        for name, table in _tables(seen).items()
    ]

    def holds(text: str) -> bool:
        if text.startswith("under"):
            return any(0 < share < 0.1 for share in shares)
        return any(is_shown_as(text[:-1], share) for share in shares)

    return Such(holds)


def _offset(seen: Outputs) -> Such:
    """Ten reads are at most this many in a million, in the shallowest sample."""
    return Such(lambda offset: 1 <= offset <= 2 * 10e6 / first_table(seen).sum(axis=1).min())


def _unscored(seen: Outputs) -> Such:
    table = seen.predictions
    count = table.loc[table["weight"] == 0, "sample"].nunique()
    return Such(lambda text: sum(map(int, re.findall(r"(\d+) samples?", text))) == count)


def _penalty(seen: Outputs) -> float:
    return 1 if seen.lab.choices.kind == "classes" else 0.01


def _shortlist(seen: Outputs) -> int:
    return max(64, seen.settings.get("size", 0))


def _folds(seen: Outputs) -> tuple[int, int]:
    repeats = seen.predictions.groupby("sample").size().max()
    return seen.predictions["fold"].nunique() // repeats, repeats


def _sizes_tried(seen: Outputs) -> tuple[Any, ...]:
    def were_run(text: str) -> bool:
        sizes = {*map(int, re.findall(r"\d+", text))}
        return len(seen.panel) in sizes and sizes <= {*seen.curves.index}

    return len(seen.panel), Such(were_run), _penalty(seen)


def _versions(seen: Outputs) -> Such:
    def are_installed(text: str) -> bool:
        named = dict(each.split(" ") for each in text.split(", "))
        # An editable install keeps the metadata of the day when it was made.
        is_ours = named.pop("mlp-efs") == __version__
        return is_ours and all(version(name) == named[name] for name in named.keys() - {"Python"})

    return Such(are_installed)


def _too_few(seen: Outputs) -> tuple[Any, ...]:
    if seen.lab.choices.tables == "several":  # the final fit may have had only one of them
        return Such(lambda n: n <= subjects(seen)), Such(lambda n: n <= len(seen.ranking))
    return subjects(seen), len(seen.ranking)


def _tested(seen: Outputs) -> Such:
    """The lab's other columns are all named, and gaps only if there are any."""
    columns = seen.analysed.columns.intersection(["age", "sex", "hiv", "order"])
    spelling = seen.cohort.spelling
    entry = ["entry age"] if spelling.has_ages and "time" in seen.analysed else []
    recorded = [f"'{spelling.heading(column)}'" for column in (*columns, *entry)]
    has_gaps = first_table(seen).isna().any(axis=None) or len(seen.cohort.tables) > 1

    def holds(text: str) -> bool:
        names, _, gaps = text.partition(", and each sample's share")
        named = re.findall(r"'.*?'(?!\w)", names)  # a heading may hold an apostrophe
        return sorted(named) == sorted(recorded) and (has_gaps or not gaps)

    return Such(holds)


def _is(*assays: str) -> Judge:
    return lambda seen: seen.cohort.assay in assays


def _true_pair(seen: Outputs) -> Such:
    names = {name.split(":")[-1] for name in seen.lab.markers}
    return Such(lambda text: len(names & {*text.split()}) >= 2)


SENTENCES: dict[str, Judge] = {
    "We analysed # samples (*).": _classes,
    "We analysed # samples, with # events (…).": lambda seen: (
        len(seen.analysed),
        (seen.analysed["status"] == "event").sum(),
    ),
    "We analysed # samples, in which the outcome was @{, on the log10 scale|}.": lambda seen: (
        len(seen.analysed),
        seen.cohort.spelling.heading("value"),
    ),
    "{Of the|All} *{ were ranked|}.": _accounts_for_features,
    "In the features that were kept, * of the values were missing.": _gaps,
    "The reference genes were @.": lambda seen: Such(
        lambda text: all(
            any(gene in name for gene in REFERENCE_GENES) for name in text.split("'")[1::2]
        )
    ),
    "Values were qPCR cycles.": _is("ct"),
    "Counts were converted to log2(counts per million + #).": _offset,
    "The score leaves out *.": _unscored,
    "The panel {could come|came} from …, up to # from each.": _shortlist,
    "That choice was made with the size, at a penalty of #{ percentage point|} for the joint ranking, …": _penalty,
    "We left out # without the outcome, …": lambda seen: (
        len(seen.cohort.facts) - len(seen.analysed)
    ),
    "Values were log2-transformed after adding a tenth of each feature's mean.": lambda seen: (
        _is("intensities", "concentrations")(seen) or len(seen.cohort.tables) > 1
    ),
    "Proportions were log2-transformed after adding …": _is("proportions"),
    "The mean of each sample's reference genes was subtracted.": _is("ct"),
    "Values that were not detected were set about one …": lambda seen: (
        first_table(seen).isna().any(axis=None)
    ),
    "Each feature was regressed on the sites …": lambda seen: "site" in seen.analysed,
    "In each training set a … regression was fitted to the covariate{s|} @{, with missing values at their means|}.": lambda seen: (
        seen.options["covariates"]
    ),
    "The panel's size, # feature{s|}, was the best of * on the held-out samples, with a penalty of #{ percentage point|} for each doubling.": _sizes_tried,
    "In the final fit, features were ranked in combination, …": lambda seen: (
        seen.model_kind == "interactions"
    ),
    "In the final fit, features were ranked with their ratios, …": lambda seen: (
        seen.model_kind == "ratios"
    ),
    "In the final fit, features were ranked without interactions, because # independent samples "
    "are too few to try pairs among # features.": _too_few,
    "Pairs were not tried: # independent samples are too few for # features.": _too_few,
    "The panel uses the {ratio|product} of *, which {tells|each tell} more than either feature "
    "alone.": _true_pair,
    "The {ratio|product} of *.": _true_pair,
    "The panel's size was set at # features.": lambda seen: seen.settings["size"],
    "The panel had the # features that were usable.": lambda seen: len(seen.ranking),
    "{Tested|… was estimated} by stratified #-fold cross-validation, run # times…": _folds,
    "Samples of one subject stayed together… (# subjects).": subjects,
    "The Brier score, calibration and net benefit were assessed at … prevalence of #%.": prevalence,
    "The risk of the event {within|by time} #… came from …": lambda seen: seen.summary["risk"][
        "horizon"
    ],
    "The probability of … is 1 / (1 + exp(−score)), at a prevalence of #%.": prevalence,
    "The risk by #… is 1 − exp(…": lambda seen: seen.summary["risk"]["horizon"],
    "The analysis used *.": _versions,
    "As other explanations of the score, we tested * for association with the outcome "
    "(p < 0.01) and, given the outcome, with the held-out score (one-sided p < 0.05).": _tested,
    "No further variable was recorded …": lambda seen: False,  # every lab records age and sex
    "The species{ in 'assay'|} was taken to be *.": lambda seen: seen.read["species"],
    "The seed was #.": lambda seen: seen.settings.get("seed", 0),
    # These give constants of the method, which the unit tests hold to independent answers.
    **dict.fromkeys(
        [
            "The {samples|subjects} were drawn with replacement within … 1,000 times, …",
            "The 95% interval spans the 2.5th to 97.5th percentile of those scores…",
            "A signal was claimed only if …",
            "As depth differed with the outcome, that offset was 10 reads in the shallowest group.",
            "The model was a network with one hidden layer of {10|32} tanh units, …",
            "The number of markers expected by chance was the larger of two counts: …",
            "The model was a … ridge regression …",
            "Score = constant + Σ weight × …",
            "The sum over the markers is kept within …",
            "A missing marker has z = 0.",
            "Each covariate (a category is 0 or 1) is scaled likewise, …",
            "The data as read had the SHA-256 …",
        ],
        lambda seen: True,
    ),
}
