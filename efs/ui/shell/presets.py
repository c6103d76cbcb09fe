"""The settings that the product's own data sets open with. A user's data get the defaults."""

from typing import NamedTuple

from efs.data.dataset import Dataset
from efs.methods.task import DEFAULT_HIDDEN_UNITS, DEFAULT_LAMBDA1, NetworkSettings
from efs.study.settings import Settings


class Preset(NamedTuple):
    """λ1 and d are such that the gates close within the run, and about d of them stay open."""

    lambda1: float = DEFAULT_LAMBDA1
    size: int = 16
    repeats: int = Settings.repeats

    @property
    def network(self) -> NetworkSettings:
        return NetworkSettings(self.lambda1, hidden_units=DEFAULT_HIDDEN_UNITS)


_BY_EXAMPLE = {
    "xor1": Preset(0.1, 2, repeats=1),  # with 2,000 samples, repeats add little but minutes
    "leukemia": Preset(0.03, 8),
    "lymphoma": Preset(0.1, 8),
    "colon": Preset(0.1, 8),
    "srbct": Preset(0.03, 16),
    "prostate": Preset(0.1, 12),
    "alzheimer": Preset(0.3, 16),
    "breast_vdx": Preset(30, 16),
    "breast_nki": Preset(30, 16),
    "riboflavin": Preset(30, 16),
}


def preset(dataset: Dataset) -> Preset:
    usual = _BY_EXAMPLE.get(dataset.example or "", Preset())
    is_too_large = usual.lambda1 > 1 and dataset.labels is not None  # it was for another outcome
    return Preset() if is_too_large else usual
