"""The settings that Train opens with."""

from efs.data.dataset import Dataset
from efs.data.examples import EXAMPLES
from efs.methods.task import DEFAULT_HIDDEN_UNITS, DEFAULT_LAMBDA1, NetworkSettings

# λ1 and d, such that the gates close within the run and about d of them stay open.
_BY_NAME = {
    "XOR1": (0.1, 2),
    EXAMPLES["leukemia"].title: (0.03, 8),
    EXAMPLES["lymphoma"].title: (0.1, 8),
    EXAMPLES["colon"].title: (0.1, 8),
    EXAMPLES["srbct"].title: (0.03, 16),
    EXAMPLES["prostate"].title: (0.1, 12),
    EXAMPLES["alzheimer"].title: (0.3, 16),
}
_OTHERWISE = (DEFAULT_LAMBDA1, 16)


def preset(dataset: Dataset) -> tuple[NetworkSettings, int]:
    """The network's settings, and the number of features to keep."""
    lambda1, size = _BY_NAME.get(dataset.name, _OTHERWISE)
    network = NetworkSettings(lambda1, hidden_units=DEFAULT_HIDDEN_UNITS)
    return network, min(size, len(dataset.features))
