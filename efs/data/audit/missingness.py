"""Missing values that follow the class."""

from collections.abc import Iterator

import numpy as np
import scipy  # scipy.stats is slow to import, and so loads only when a file needs it

from efs.data.dataset import Dataset
from efs.errors import Finding
from efs.runtime.batches import batches
from efs.wording import counted, listed, quoted

FALSE_ALARM = 0.002  # the chance that one check cries wolf on a sound file
STRONG = 0.3  # difference between two shares of missing values


def missingness_findings(
    dataset: Dataset, labels: np.ndarray, rows: np.ndarray, columns: np.ndarray
) -> Iterator[Finding]:
    """`columns` are those with some values missing."""
    names, classes, sizes = np.unique(labels[rows], return_inverse=True, return_counts=True)
    if not len(columns) or len(names) < 2:
        return
    by_class = np.zeros((len(names), len(columns)), int)
    by_sample = np.zeros(len(rows))
    for code in range(len(names)):
        members = np.flatnonzero(classes == code)
        for part in batches(len(members), dataset.values.shape[1]):
            missing = np.isnan(dataset.values[rows[members[part]]]).take(columns, axis=1)
            by_class[code] += missing.sum(axis=0)
            by_sample[members[part]] = missing.sum(axis=1) / dataset.values.shape[1]

    found = []
    shares = np.bincount(classes, by_sample) / sizes
    most = shares.argmax()
    least = shares.argmin()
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
    if found:
        yield Finding(
            "missingness",
            "Missing values are confounded with the "
            f"{'outcome' if dataset.labels is None else 'class'}: {'; '.join(found)}. That may be "
            "biology, or come from how the classes were handled. They are filled alike in every "
            "class, but can still give it away, so check any such feature that reaches the panel.",
        )


def _uneven(missing: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Fisher's exact test of each class against the rest, allowing for the number of features."""
    total = missing.sum(axis=0)
    n = sizes.sum()
    uneven = np.zeros(missing.shape[1], bool)
    for own, size in zip(missing, sizes, strict=True):
        wide = np.flatnonzero(own / size - (total - own) / (n - size) >= STRONG)
        cases, which = np.unique([own[wide], total[wide]], axis=1, return_inverse=True)
        chance = scipy.stats.hypergeom.sf(cases[0] - 1, n, cases[1], size)[which.ravel()]
        uneven[wide] |= chance * missing.size < 5 * FALSE_ALARM
    return uneven
