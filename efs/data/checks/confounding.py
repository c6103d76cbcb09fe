"""Things other than the biology that follow the class: batches, sites and missing values."""

import numpy as np
import pandas as pd
import scipy  # scipy.stats is slow to import, and so loads only when a file needs it

from efs.core.batches import batches
from efs.data.dataset import Dataset
from efs.data.parsing.cells import BLANKS
from efs.data.vocabulary import BATCH
from efs.data.wording import counted, listed, quoted

FALSE_ALARM = 0.002  # the chance that one check cries wolf on a sound file
STRONG = 0.3  # Cramér's V, or a difference between two shares of missing values
SHUFFLES = 1999


def batch_findings(dataset: Dataset, labels: np.ndarray, rows: np.ndarray) -> list[str]:
    findings = []
    for heading in (name for name in dataset.sample_annotations.columns if name in BATCH):
        batch = dataset.sample_annotations[heading].iloc[rows].fillna("").astype(str)
        known = ~batch.str.lower().isin(BLANKS).to_numpy()
        if not 1 < batch[known].nunique() <= known.sum() / 2:
            continue
        counts = pd.crosstab(batch[known].to_numpy(), labels[rows][known])
        if counts.shape[1] < 2:
            continue
        fully = ((counts > 0).sum(axis=1) == 1).all()
        if (fully and len(counts) == counts.shape[1]) or _are_associated(counts.to_numpy()):
            shares = counts.div(counts.sum(axis=1), axis=0)
            excess = (shares - counts.sum() / known.sum()).mul(np.sqrt(counts.sum(axis=1)), axis=0)
            level, name = excess.stack().idxmax()
            findings.append(
                f"{quoted(heading)} follows the class{' exactly' if fully else ''}: "
                f"{shares.loc[level, name]:.0%} of {quoted(str(level))} is {quoted(str(name))}, "
                f"against {counts[name].sum() / known.sum():.0%} overall. Any marker may be a "
                "batch effect, and the accuracy may not hold elsewhere. Nothing was corrected; "
                "confirm the panel on samples whose classes were processed together."
            )
    return findings


def missingness_findings(
    dataset: Dataset, labels: np.ndarray, rows: np.ndarray, columns: np.ndarray
) -> list[str]:
    """`columns` are those with some values missing."""
    names, classes, sizes = np.unique(labels[rows], return_inverse=True, return_counts=True)
    if not len(columns) or len(names) < 2:
        return []
    by_class, by_sample = np.zeros((len(names), len(columns)), int), np.zeros(len(rows))
    for code in range(len(names)):
        members = np.flatnonzero(classes == code)
        for part in batches(len(members), dataset.values.shape[1]):
            missing = np.isnan(dataset.values[rows[members[part]]]).take(columns, axis=1)
            by_class[code] += missing.sum(axis=0)
            by_sample[members[part]] = missing.sum(axis=1) / dataset.values.shape[1]

    found = []
    shares = np.bincount(classes, by_sample) / sizes
    most, least = shares.argmax(), shares.argmin()
    if shares[most] > 1.5 * shares[least] + 0.01:
        by_rank = scipy.stats.kruskal(*(by_sample[classes == code] for code in range(len(names))))
        if by_rank.pvalue < FALSE_ALARM:
            found.append(
                f"{shares[most]:.0%} are missing in {quoted(names[most])}, against "
                f"{shares[least]:.0%} in {quoted(names[least])}"
            )
    if len(uneven := columns[_uneven(by_class, sizes)]):
        features = [dataset.features[column] for column in uneven]
        found.append(
            f"one class lacks far more values than the others in "
            f"{counted(len(features), 'feature')} ({listed(features)})"
        )
    if not found:
        return []
    return [
        f"Missing values follow the class: {'; '.join(found)}. That may be biology, or come from "
        "how the classes were handled. Gaps are filled without regard to class, but can still "
        "give it away, so check any such feature that reaches the panel."
    ]


def _are_associated(counts: np.ndarray) -> bool:
    expected = scipy.stats.contingency.expected_freq(counts)

    def chi_square(tables: np.ndarray) -> np.ndarray:
        return ((tables - expected) ** 2 / expected).sum(axis=(-2, -1))

    if chi_square(counts) < STRONG**2 * counts.sum() * (min(counts.shape) - 1):
        return False
    if counts.size > 2000:
        return bool(scipy.stats.chi2_contingency(counts).pvalue < FALSE_ALARM)
    # Small classes make the usual approximation far too eager, so shuffle instead.
    shuffled = scipy.stats.random_table(counts.sum(axis=1), counts.sum(axis=0), seed=0).rvs(
        SHUFFLES
    )
    as_strong = (chi_square(shuffled) >= chi_square(counts) - 1e-9).sum()
    return bool((as_strong + 1) / (SHUFFLES + 1) <= 5 * FALSE_ALARM)


def _uneven(missing: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Fisher's exact test of each class against the rest, allowing for the number of features."""
    total, n = missing.sum(axis=0), sizes.sum()
    uneven = np.zeros(missing.shape[1], bool)
    for own, size in zip(missing, sizes, strict=True):
        wide = np.flatnonzero(own / size - (total - own) / (n - size) >= STRONG)
        cases, which = np.unique([own[wide], total[wide]], axis=1, return_inverse=True)
        chance = scipy.stats.hypergeom.sf(cases[0] - 1, n, cases[1], size)[which.ravel()]
        uneven[wide] |= chance * missing.size < 5 * FALSE_ALARM
    return uneven
