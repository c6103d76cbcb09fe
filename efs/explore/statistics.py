"""Each feature judged alone, on all samples: its effect, p and q. No study depends on this."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from efs.data.dataset import Dataset
from efs.data.preparation import Preparation
from efs.data.preparation.counts import LogPerMillion
from efs.data.preparation.log import Log
from efs.data.preparation.scaling import Scaling
from efs.data.proposal import Sample
from efs.explore.cox import cox_tests
from efs.explore.linear import Fit, fit, moderated_p, q_values
from efs.explore.units import Units
from efs.outcomes import Classes, Survival, Values
from efs.runtime.batches import batches
from efs.runtime.cancel import Progress
from efs.study.fitting.cohort import Cohort
from efs.study.scoring.diagnosis import positive_class
from efs.study.settings import Settings
from efs.wording import counted, listed

DISCOVERY = 0.05  # of q
SKETCHED = 200  # units in which correlates are sought
SHORTLIST = 60  # correlates that are then checked on all


@dataclass(frozen=True, eq=False)
class Unscaled:
    """Any features' values in the analysed samples, after any log but not scaled."""

    cohort: Cohort
    preparation: Preparation
    depths: np.ndarray | None

    def at(self, places: np.ndarray) -> np.ndarray:
        """`places` are among the preparation's columns, and ascend."""
        columns = self.preparation.columns[places]
        rows = self.cohort.rows
        if len(columns) > 1 and np.ptp(columns) == len(columns) - 1:
            values = self.cohort.values[rows, columns[0] : columns[-1] + 1]  # far quicker
        else:
            values = self.cohort.values[np.ix_(rows, columns)]
        for step in self.preparation.steps:
            values = step.take(places).apply(values, self.depths)
        return values


@dataclass(frozen=True, eq=False)
class Statistics:
    dataset: Dataset
    prepared: Unscaled
    units: Units
    # A row for each of the data set's features: effect, p, q and, for classes, higher_in.
    table: pd.DataFrame
    effect_title: str
    sketch: np.ndarray  # some units × the tested features, standardised

    @cached_property
    def order(self) -> np.ndarray:
        """The features by their p, with those that were not tested last."""
        return np.lexsort((-self.table["effect"].abs(), self.table["p"]))

    @property
    def sentence(self) -> str:
        tested = self.table["q"].count()
        found = int((self.table["q"] < DISCOVERY).sum())
        outcome = self.units.outcome
        covariates = self.prepared.cohort.design.covariates
        what = "survival" if isinstance(outcome, Survival) else self.dataset.label_name
        verb = f"go{'es' * (found == 1)} with {what}"
        if isinstance(outcome, Classes):
            verb = f"differ{'s' * (found == 1)} between the classes"
        beyond = f", allowing for {listed(covariates.levels)}" if covariates else ""
        count = f"{found:,}" if found else "None"
        text = f"{count} of {counted(tested, 'feature')} {verb} at q < {DISCOVERY}{beyond}."
        if left_out := self.units.left_out:
            why = "without a partner" if self.units.paired else "so that each subject counts once"
            text += f" That leaves out {counted(left_out, 'sample')} {why}."
        return text

    @property
    def account(self) -> str:
        units = self.units
        n = len(self.prepared.cohort.rows)
        test = "A moderated t-test, which borrows strength across features,"
        if isinstance(units.outcome, Survival):
            test = "A likelihood-ratio test in Cox's model"
        elif units.outcome.n_outputs > 2:
            test = test.replace("t-test", "F-test")
        among = f"on {counted(len(units), 'sample' if len(units) == n else 'subject')}"
        if units.paired:
            among = (
                f"within each of {counted(units.blocks.max() + 1, 'subject')}, as they are paired"
            )
        text = f"{test} {among}."
        text += " Replicates are averaged." * bool(len(units) + units.left_out < n)
        if self.dataset.preparation != "none" and isinstance(units.outcome, Classes):
            text += " Plotted values have an offset added before the log; fold changes do not."
        if untested := self.table["p"].isna().sum():
            text += f" Not tested: {untested:,}, as constant, set aside or too seldom seen."
        return f"{text} At q < {DISCOVERY}, expect one finding in twenty to be false."

    def values_of(self, feature: int) -> np.ndarray | None:
        """None if the preparation leaves it out."""
        places = np.flatnonzero(self.prepared.preparation.columns == feature)
        return self.prepared.at(places)[:, 0] if places.size else None

    def correlates(self, feature: int, count: int = 5) -> pd.Series:
        """Feature → its correlation over the units, the closest first."""
        columns = self.prepared.preparation.columns
        if not (place := np.flatnonzero(columns == feature)).size:
            return pd.Series(dtype=float)
        closeness = np.abs(self.sketch[:, place[0]] @ self.sketch)
        places = np.union1d(np.argsort(-closeness)[:SHORTLIST], place)
        values = pd.DataFrame(self.units.means(self.prepared.at(places)), columns=columns[places])
        r = values.astype(float).corr(min_periods=max(3, len(values) // 4))[feature].drop(feature)
        return r.dropna().sort_values(key=np.abs, ascending=False, kind="stable").head(count)


def feature_statistics(
    dataset: Dataset,
    cohort: Cohort,
    positive: str | None = None,
    progress: Progress = lambda _: None,
) -> Statistics:
    """With two classes, an effect is of the `positive` one against the other."""
    preparation = cohort.preparation_of(cohort.everyone)
    units = Units.of(cohort.design)
    depth = preparation.depth
    outcome = units.outcome
    n = len(preparation.columns)
    prepared = Unscaled(
        cohort, preparation, depth.of(cohort.values)[cohort.rows] if depth else None
    )
    positive = positive_class(cohort.design.outcome, Settings(positive=positive))
    sign = -1 if dataset.recipe.ct else 1  # so that higher means more of it
    sketched = np.arange(0, len(units), -(-len(units) // SKETCHED))
    parts = []
    sketch = np.empty((len(sketched), n), np.float32)
    for part in batches(n, len(cohort.rows)):
        progress(part.start / n)
        Y = sign * units.means(prepared.at(np.arange(part.start, part.stop)))
        sketch[:, part] = Scaling.of(Y[sketched]).apply(Y[sketched])
        parts.append(_fitted(Y, units))
    found = np.hstack(parts)
    more = {}
    if isinstance(outcome, Survival):
        (effect, p) = found
        title = "log2 hazard ratio for one standard deviation"
    else:
        fits = Fit(*found[:5])
        p = moderated_p(fits, trend=dataset.preparation == "counts")
        if isinstance(outcome, Values):
            share = fits.explained / np.maximum(fits.explained + fits.residual, 1e-300)
            effect = np.sign(found[5]) * np.sqrt(share)
            title = f"Correlation with {outcome.title}"
        else:
            effect, title, more["higher_in"] = _of_classes(fits, found[5:], prepared, positive)
    table = pd.DataFrame({"effect": effect, "p": p, "q": q_values(p), **more}, preparation.columns)
    table = table.dropna(subset="p").reindex(range(len(dataset.features)))
    return Statistics(dataset, prepared, units, table, title, sketch)


def _fitted(Y: np.ndarray, units: Units) -> np.ndarray:
    """A column a feature. A `Fit`'s rows are followed by the slope, or by each class's level."""
    outcome = units.outcome
    if isinstance(outcome, Survival):
        return cox_tests(Y, units.covariates, outcome)
    if isinstance(outcome, Values):
        found, slopes = fit(Y, units.covariates, outcome.residuals.T, units.blocks)
        return np.vstack([*found, slopes])
    found, slopes = fit(Y, units.covariates, outcome.members[:, 1:], units.blocks)
    levels = np.vstack([0 * found.mean, slopes])
    seen = outcome.members.T @ ~np.isnan(Y)
    levels += found.mean - (seen * levels).sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
    return np.vstack([*found, np.where(seen, levels, np.nan)])


def _of_classes(
    fits: Fit, levels: np.ndarray, prepared: Unscaled, positive: str | None
) -> tuple[np.ndarray, str, np.ndarray]:
    """The effects, their title, and the class in which each feature is highest."""
    names = prepared.cohort.design.outcome.groups.names
    recipe = prepared.preparation.recipe
    higher = np.array(names)[np.nan_to_num(levels, nan=-np.inf).argmax(axis=0)]
    for step in prepared.preparation.steps:
        if isinstance(step, Log | LogPerMillion):  # its offset would draw a fold change in
            least = step.offset / 20 if isinstance(step, Log) else np.maximum(step.offset / 20, 1)
            levels = np.log2(np.maximum(2**levels - step.offset, least))
    high = np.fmax.reduce(levels)
    low = np.fmin.reduce(levels)
    contrast = "highest class against lowest"
    if positive:
        k = names.index(positive)
        high = levels[k]
        low = levels[1 - k]
        contrast = f"{positive} against {names[1 - k]}"
    if recipe.kind != "none" or recipe.ct:
        return high - low, f"log2 fold change: {contrast}", higher
    if Sample.of(prepared.cohort.values).looks_logged:
        return high - low, f"Difference (log fold change, if logged): {contrast}", higher
    spread = np.sqrt(fits.residual / np.maximum(fits.freedom, 1))
    effect = (high - low) / np.maximum(spread, np.abs(high - low) / 100 + 1e-300)
    return effect, f"Difference in standard deviations: {contrast}", higher
