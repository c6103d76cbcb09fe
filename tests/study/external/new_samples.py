"""New samples that were measured in another way than the study's."""

from dataclasses import replace

import numpy as np

from benchmarks.simulated import changed

QUICK = {"repeats": 1, "methods": [], "sizes": [3], "size": 3}


def as_counts(data):
    counts = np.random.default_rng(0).poisson(100 * 2**data.values).astype(np.float32)
    return changed(data, values=counts, kind="counts")


def with_columns(data, columns):
    return replace(
        data, values=data.values[:, columns], features=np.array(data.features)[columns].tolist()
    )
