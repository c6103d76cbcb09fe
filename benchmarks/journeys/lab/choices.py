"""What a journey varies. Each block of seeds covers every possible pair of choices."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations, product

import numpy as np

BLOCK = 150  # seeds
TRIES = 30  # rows that are drawn for each one that is kept

FACTORS = {
    "outcome": ("two classes", "unequal", "several", "value", "survival", "competing"),
    "truth": ("none", "markers", "many", "pair", "ratio"),
    "assay": ("logged", "intensities", "concentrations", "counts", "proportions", "ct"),
    "tables": ("one", "several"),
    "design": ("plain", "sites", "pairs", "visits", "covariates"),
    "trap": (
        "none",
        "confounder",
        "drift",
        "loading",
        "bad sample",
        "mistyped cell",
        "duplicate",
        "short row",
        "bounds",
        "housekeeper",
    ),
    "layout": (
        "rows",
        "rows and sheet",
        "columns and sheet",
        "two columns and sheet",  # for each sample: its values, and a tally beside them
        "columns and long sheet",  # with one row for each sample and fact
        "workbook",
    ),
    "separator": ("comma", "tab", "semicolon"),
    "headings": ("plain", "clinical", "french"),
    "codes": ("words", "0 and 1", "1 and 2"),
    "units": ("none", "in headings", "in cells", "entry and exit"),
    "names": ("numbered", "genes", "odd ends"),
    "cohort": (
        "same",
        "mix",
        "scale",
        "platform",
        "reversed",
        "measured again",
        "site",
        "coding",
        "absent",
        "one sample",
        "shifted few",
    ),
    "setting": ("default", "pins", "size", "threshold", "prevalence", "linear"),
}
# A choice on the left is possible only with one of those on the right.
NEEDS = {
    ("design", "pairs"): {
        "outcome": ("two classes",),
        "trap": tuple(trap for trap in FACTORS["trap"] if trap != "confounder"),
    },
    ("setting", "threshold"): {"outcome": ("two classes", "unequal")},
    ("setting", "prevalence"): {"outcome": ("two classes", "unequal")},
    ("trap", "housekeeper"): {"assay": ("ct",)},
    ("trap", "bounds"): {"assay": ("intensities", "concentrations")},
    ("trap", "short row"): {
        "layout": tuple(each for each in FACTORS["layout"] if each != "workbook")
    },
}

Choice = tuple[str, str]  # a factor and one of its levels


@dataclass(frozen=True)
class Choices:
    outcome: str
    truth: str
    assay: str
    tables: str
    design: str
    trap: str
    layout: str
    separator: str
    headings: str
    codes: str
    units: str
    names: str
    cohort: str
    setting: str

    @classmethod
    def of(cls, seed: int, fixed: dict[str, str] | None = None) -> "Choices":
        """Take the seed's choices, but for those that are `fixed` or impossible beside them."""
        row = dict(fixed or {})
        for factor, level in _block(seed // BLOCK)[seed % BLOCK].items():
            if is_possible({factor: level} | row):
                row.setdefault(factor, level)
        return cls(**_completed(row, np.random.default_rng(seed)))

    def __str__(self) -> str:
        return ", ".join(f"{factor}: {level}" for factor, level in vars(self).items())

    @property
    def kind(self) -> str:
        """The outcome as the product names it."""
        kinds = {"value": "value", "survival": "survival", "competing": "survival"}
        return kinds.get(self.outcome, "classes")

    @property
    def species(self) -> set[str]:
        """Give the right answers. Two genes among numbered features make no table of genes.

        A small table of Ct values also names its human reference genes, so it can be either.
        """
        if self.names == "genes":
            return {"human"}
        return {"human", "none"} if self.assay == "ct" else {"none"}

    @property
    def samples_in(self) -> str:
        return "columns" if "columns" in self.layout else "rows"

    @property
    def has_two_classes(self) -> bool:
        return self.outcome in ("two classes", "unequal")


def possible_pairs() -> list[tuple[Choice, Choice]]:
    return [
        ((first, one), (second, other))
        for first, second in combinations(FACTORS, 2)
        for one, other in product(FACTORS[first], FACTORS[second])
        if is_possible({first: one, second: other})
    ]


def is_possible(row: dict[str, str]) -> bool:
    """Tell whether the choices made so far leave a level for every factor."""
    left = {factor: {level} for factor, level in row.items()}
    for choice in row.items():
        for factor, levels in NEEDS.get(choice, {}).items():
            left[factor] = left.get(factor, {*levels}) & {*levels}
    return all(left.values())


@cache
def _block(number: int) -> list[dict[str, str]]:
    """Build a covering array greedily: each row holds as many new pairs as can be found."""
    rng = np.random.default_rng([number, 0])
    uncovered = set(possible_pairs())
    rows = []
    for _ in range(BLOCK):
        start = sorted(uncovered)[rng.integers(len(uncovered))] if uncovered else ()
        tried = [_completed(dict(start), rng) for _ in range(TRIES if uncovered else 1)]
        rows.append(max(tried, key=lambda row: len(uncovered & {*combinations(row.items(), 2)})))
        uncovered -= {*combinations(rows[-1].items(), 2)}
    return [rows[place] for place in rng.permutation(BLOCK)]


def _completed(row: dict[str, str], rng: np.random.Generator) -> dict[str, str]:
    for factor in rng.permutation([name for name in FACTORS if name not in row]).tolist():
        levels = [level for level in FACTORS[factor] if is_possible(row | {factor: level})]
        row[factor] = levels[rng.integers(len(levels))]
    return {factor: row[factor] for factor in FACTORS}
