"""Sites, batches and studies."""

import numpy as np
import pandas as pd
import scipy

from efs.data.facts.column import Fact

MOST_SITES = 50
STRONG = 0.3  # Cramér's V
FALSE_ALARM = 0.01
SHUFFLES = 1999


def sites_of(fact: Fact) -> np.ndarray:
    return np.where(np.isin(fact.texts, ["", "-"]), "not given", fact.texts).astype(str)


def can_be_left_out(fact: Fact) -> bool:
    return 1 < len(set(sites_of(fact))) <= min(MOST_SITES, len(fact.written) / 3)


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
