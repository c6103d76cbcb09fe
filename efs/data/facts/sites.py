"""Sites, batches and studies."""

import numpy as np
import pandas as pd

from efs.data.vocabulary import BLANKS

MOST_SITES = 50


def sites_of(column: pd.Series) -> np.ndarray:
    names = column.fillna("").astype(str).str.strip()
    return names.mask(names.str.lower().isin(BLANKS), "not given").to_numpy(str)


def association(sites: np.ndarray, groups: np.ndarray) -> float:
    """χ², in standard deviations from what chance gives."""
    counts = pd.crosstab(sites, groups).to_numpy()
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    freedom = max((len(counts) - 1) * (counts.shape[1] - 1), 1)
    return float((((counts - expected) ** 2 / expected).sum() - freedom) / np.sqrt(2 * freedom))
