"""Sites, batches and studies."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import scipy

from efs.data.facts.column import Fact

CROSSED = " × "  # between the headings of sites that are taken together
STRONG = 0.3  # Cramér's V
FALSE_ALARM = 0.01
SHUFFLES = 1999
RERUN = 0.1  # share of the samples that may have been measured again in another batch


def sites_of(fact: Fact) -> np.ndarray:
    return np.where(np.isin(fact.texts, ["", "-"]), "not given", fact.texts).astype(str)


def changes_within_samples(fact: Fact) -> bool:
    """Tell whether the column describes a sample's several rows in the sheet, and so is no site."""
    return len(fact.clashes) > max(RERUN * fact.given.sum(), 1)


def repeats(fact: Fact) -> bool:
    """Whether enough samples share its groups for those to be compared within."""
    return len(set(sites_of(fact))) > 1 and len(fact.levels) <= fact.given.sum() / 2


def crossed(facts: Sequence[Fact]) -> np.ndarray:
    return np.array([", ".join(each) for each in zip(*map(sites_of, facts), strict=True)])


def allowed_for(batches: Sequence[Fact], groups: np.ndarray) -> list[Fact]:
    """The first that can be, and any others that are confounded with these outcome groups."""
    chosen: list[Fact] = []
    for fact in filter(repeats, batches):
        if not chosen:
            chosen.append(fact)
        elif len(set(crossed(chosen))) < len(set(crossed([*chosen, fact]))) <= len(groups) / 3:
            counts = pd.crosstab(sites_of(fact), groups).to_numpy()
            if counts.shape[1] > 1 and is_confounded(counts):
                chosen.append(fact)
    return chosen


def association(sites: np.ndarray, groups: np.ndarray) -> float:
    """χ², in standard deviations from what chance gives."""
    counts = pd.crosstab(sites, groups).to_numpy()
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    freedom = max((len(counts) - 1) * (counts.shape[1] - 1), 1)
    return float((((counts - expected) ** 2 / expected).sum() - freedom) / np.sqrt(2 * freedom))


def is_confounded(counts: np.ndarray) -> bool:
    """Whether this table of sites × outcomes is uneven, strongly and beyond chance."""
    expected = scipy.stats.contingency.expected_freq(counts)

    def chi_square(tables: np.ndarray) -> np.ndarray:
        return ((tables - expected) ** 2 / expected).sum(axis=(-2, -1))

    if chi_square(counts) < STRONG**2 * counts.sum() * (min(counts.shape) - 1):
        return False
    if counts.size > 2000:
        return bool(scipy.stats.chi2_contingency(counts).pvalue < FALSE_ALARM / 5)
    # Small classes make the usual approximation far too eager, so shuffle instead.
    tables = scipy.stats.random_table(counts.sum(axis=1), counts.sum(axis=0), seed=0)
    as_strong = (chi_square(tables.rvs(SHUFFLES)) >= chi_square(counts) - 1e-9).sum()
    return bool((as_strong + 1) / (SHUFFLES + 1) <= FALSE_ALARM)
