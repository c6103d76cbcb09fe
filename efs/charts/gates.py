"""Names and colours that every picture of scaling factors shares."""

import numpy as np

from efs.charts.theme import BLUE, GREY, SKY
from efs.data.dataset import Dataset

FACTOR_TITLE = "Scaling factor α²"
FISHER_TITLE = "Fisher ratio (FDR)"
ROLES = {
    "relevant": ("Relevant", BLUE),
    "copy": ("Copy of a relevant one", SKY),
    "noise": ("Noise", GREY),
}


def roles_of(dataset: Dataset) -> np.ndarray | None:
    """Each feature's role, which only synthetic data have."""
    roles = dataset.feature_annotations.get("role")
    return roles.to_numpy() if roles is not None and roles.isin(ROLES).all() else None
