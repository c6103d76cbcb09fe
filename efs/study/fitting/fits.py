"""The fits that a study has finished, which one with more rivals or repeats need not redo."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from efs.data.design import Design
from efs.methods.registry import METHODS, PAPER
from efs.methods.task import NetworkSettings
from efs.study.fitting.fold import RANKS_KEPT, Fold
from efs.study.fitting.panel import Ranked
from efs.study.settings import Settings
from efs.study.source import Source
from efs.study.study import Study, installed_versions


@dataclass(eq=False)
class Fits:
    basis: tuple  # all that a fit depends on, but for its method and its test rows
    network: NetworkSettings  # on which the paper's method alone depends
    ranked: Ranked | None = None  # on all samples
    _folds: dict[bytes, Fold] = field(default_factory=dict)

    @classmethod
    def none(
        cls,
        source: Source,
        design: Design,
        settings: Settings,
        curve: list[int],
        versions: dict[str, str] | None = None,
    ) -> Self:
        data = source.checksum, source.options.for_analysis, source.samples, source.features
        steering = {*settings.pinned}, {*settings.excluded}, settings.model, settings.by_sites
        kept = max(RANKS_KEPT, *([settings.size] if settings.size else settings.sizes))
        how = settings.seed, curve, kept, versions or installed_versions()
        return cls((data, design.checksum, steering, how), settings.network)

    @classmethod
    def of(cls, study: Study) -> Self:
        curve = study.comparison.sizes
        fits = cls.none(study.source, study.design, study.settings, curve, study.versions)
        for fold in study.comparison.folds:
            fits.add(fold)
        return fits

    def add(self, fold: Fold) -> None:
        earlier = self._folds.get(key := fold.test.astype(int).tobytes())
        self._folds[key] = earlier.joined(fold) if earlier else fold

    def reuse(self, other: "Fits") -> None:
        """Take over whatever of it holds here."""
        if other.basis == self.basis:
            self.ranked = self.ranked or other.ranked
            methods = [key for key in METHODS if key != PAPER or other.network == self.network]
            for fold in list(other._folds.values()):
                self.add(fold.only(methods))

    def fold(self, test: np.ndarray) -> Fold:
        """With the methods that are finished there, which may be none."""
        return self._folds.get(test.astype(int).tobytes()) or Fold(test, {}, {})
