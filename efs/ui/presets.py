"""The settings that Train opens with."""

from efs.data.dataset import Dataset
from efs.methods.task import DEFAULT_HIDDEN_UNITS, DEFAULT_LAMBDA1, NetworkSettings

_BY_NAME = {"XOR1": (0.1, 1000, 2)}  # λ1, steps, d
_OTHERWISE = (DEFAULT_LAMBDA1, NetworkSettings.max_iter, 16)


def preset(dataset: Dataset) -> tuple[NetworkSettings, int]:
    """The network's settings, and the number of features to keep."""
    lambda1, steps, size = _BY_NAME.get(dataset.name, _OTHERWISE)
    network = NetworkSettings(lambda1, hidden_units=DEFAULT_HIDDEN_UNITS, max_iter=steps)
    return network, min(size, len(dataset.features))
