"""Whether some mix of the study's outcomes explains a batch of new samples."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import scipy  # its optimisers are slow to import, and a prediction seldom needs one
from scipy.special import chdtr, fdtrc, ndtri, stdtr

from efs.data.design import Design
from efs.outcomes import Classes
from efs.study.scoring.decoys import OWN_EVIDENCE

FALSE_ALARM = 0.01
NEGLIGIBLE = 0.1  # standard deviations of a shift
STRETCHED = 2.5  # ratio of two spreads; a true threefold one is seldom measured under it
FEWEST_FOR_SPREAD = 5  # samples


class Misfit(NamedTuple):
    markers: np.ndarray  # a mask of those whose mean or spread no mix gives
    is_gross: bool  # most markers have a far wider or narrower spread


@dataclass(frozen=True, eq=False)
class Mixes:
    """The study's groups of like outcome. All values are in the study's standard deviations."""

    centres: np.ndarray  # groups × markers
    spreads: np.ndarray  # the same shape
    sizes: np.ndarray  # the subjects behind each centre
    slack: np.ndarray  # for each marker, a shift that does not count
    luck: np.ndarray  # for each marker, the chance that its centres owe their gaps to selection
    independent: float  # as many independent markers would vary as these do together

    @classmethod
    def of(cls, scores: np.ndarray, design: Design, candidates: int) -> Self:
        """Describe samples × markers, which were chosen among so many `candidates`."""
        y = design.outcome.categories.y
        frame = pd.DataFrame(scores, dtype=float)
        groups = frame.groupby(y)
        centres = groups.mean().fillna(0).to_numpy()
        spreads = groups.std().fillna(1).to_numpy()
        sizes = pd.Series(design.subjects).groupby(y).nunique().to_numpy(float)
        luck = _luck(centres, spreads, sizes, candidates)
        # What only seems to lie between the groups lies within them.
        spreads = np.sqrt(spreads**2 + luck * np.average(centres**2, axis=0, weights=sizes))
        if not isinstance(design.outcome, Classes):  # outcomes go on beyond their groups' means
            centres = np.vstack([centres, 2 * centres])
            spreads = np.vstack([spreads, spreads])
            sizes = np.concatenate([sizes, sizes / 4])
        within = (frame - groups.transform("mean")).fillna(0).to_numpy()
        slack = np.full(scores.shape[1], NEGLIGIBLE)
        return cls(centres, spreads, sizes, slack, luck, _independent(within))

    def across_bridge(self, samples: int) -> Self:
        """Allow for the error of a scale that was learned from so many samples."""
        return replace(self, sizes=1 / (1 / self.sizes + len(self.sizes) / samples))

    def misfit(self, scores: np.ndarray, per_subject: float = 1) -> Misfit:
        """Compare samples × markers with the mix that is nearest to their means."""
        new = pd.DataFrame(scores, dtype=float)
        counts = np.maximum(new.count().to_numpy() / per_subject, 1)
        has = new.count().to_numpy() > 0
        means = new.mean().fillna(0).to_numpy()
        own = new.var().fillna(0).to_numpy()
        shares = self._nearest(means, has)
        apparent = shares @ self.centres
        expected = (1 - self.luck) * apparent
        within = shares @ self.spreads**2
        between = (1 - self.luck) ** 2 * (shares @ (self.centres - apparent) ** 2)

        errors = np.maximum(within, own) / counts + (shares**2 / self.sizes) @ self.spreads**2
        errors += self.luck * (1 - self.luck) * apparent**2
        gaps = np.maximum(np.abs(means - expected) - self.slack, 0) * has
        shifted = self._shifted(gaps / np.sqrt(errors + NEGLIGIBLE**4), has)

        # With more than two groups, the means do not tell how far apart a batch's outcomes lie.
        least = within + (between if len(shares) == 2 else 0)
        wider = np.log(np.maximum(own / np.maximum(within + between, 1), 1)) / 2
        narrower = np.log(np.maximum(least / np.maximum(own, 1e-12), 1)) / 2
        # A marker that is seldom detected may have one value throughout a batch.
        stretch = wider + narrower * (new.nunique() > new.count() / 2).to_numpy()
        told = counts >= FEWEST_FOR_SPREAD
        if not told.any():
            return Misfit(shifted, False)
        # The error of a log spread is taken to be twice in variance what normal values give.
        error = np.sqrt(1 / counts + (shares**2 / self.sizes).sum())
        bar = np.log(STRETCHED)
        each = FALSE_ALARM / 10 / len(has)
        stretched = told & (stretch > np.maximum(bar, -ndtri(each) * error))
        # A few values lie close together far more often than that error allows for.
        stretched &= (wider > 0) | (chdtr(counts - 1, (counts - 1) * np.exp(-2 * narrower)) < each)
        by_chance = -ndtri(FALSE_ALARM / 10) * np.median(error[told]) / np.sqrt(self.independent)
        is_gross = bool(np.median(stretch[told]) > max(bar, by_chance))
        return Misfit(shifted | (told & (stretch > bar) if is_gross else stretched), is_gross)

    def _nearest(self, means: np.ndarray, has: np.ndarray) -> np.ndarray:
        """Find the groups' shares, by least squares with a heavy row that makes them sum to 1."""
        weights = has / np.sqrt(np.mean(self.spreads**2, axis=0) + NEGLIGIBLE**2)
        heavy = 1e4
        centres = (1 - self.luck) * self.centres
        terms = np.vstack([(centres * weights).T, np.full(len(centres), heavy)])
        shares = scipy.optimize.nnls(terms, np.append(means * weights, heavy))[0]
        return shares / shares.sum()

    def _shifted(self, t: np.ndarray, has: np.ndarray) -> np.ndarray:
        """Test the markers together, and each alone. If together they fail, name the worst."""
        df = self.sizes.sum()
        alone = stdtr(df, -t) * 2 * len(t) < FALSE_ALARM / 5
        mean_square = np.square(t).sum() / max(has.sum(), 1)
        if fdtrc(self.independent, df * self.independent, mean_square) < FALSE_ALARM:
            return alone | (t >= t.max() / 2)
        return alone


def _luck(
    centres: np.ndarray, spreads: np.ndarray, sizes: np.ndarray, candidates: int
) -> np.ndarray:
    """Judge each marker by its q in an F-test of the groups, as the count of chance markers does.

    The chance stops at a half, since a weak marker cannot be told from a lucky one.
    """
    df = max(len(sizes) - 1, 1), max(sizes.sum() - len(sizes), 1)
    within = np.maximum(np.average(spreads**2, axis=0, weights=sizes), 1e-12)
    p = fdtrc(*df, sizes @ centres**2 / df[0] / within)
    q = p * candidates / (p.argsort().argsort() + 1)
    return np.minimum(q / OWN_EVIDENCE, 0.5)


def _independent(residuals: np.ndarray) -> float:
    """Give Satterthwaite's degrees of freedom for the sum of the columns' squared scores."""
    n, k = residuals.shape
    unit = residuals / np.maximum(np.linalg.norm(residuals, axis=0), 1e-12)
    squares = np.square(unit.T @ unit if k < n else unit @ unit.T).sum()
    return float(k**2 / max(squares - k * (k - 1) / n, k))
