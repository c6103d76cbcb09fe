"""Each feature judged alone, on all samples: its effect, p and q. No study depends on this."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from efs.data.dataset import Dataset
from efs.data.facts.column import Fact
from efs.data.preparation.scaling import Scaling
from efs.outcomes import Classes, Survival
from efs.runtime.batches import batches
from efs.runtime.cancel import Progress
from efs.study.fitting.cohort import Cohort
from efs.study.markers.table import DISCOVERY, MarkerTests, Unscaled, markers_of
from efs.study.markers.units import Units
from efs.study.scoring.diagnosis import positive_class
from efs.study.settings import Settings
from efs.wording import counted, listed, quoted, sentences

SKETCHED = 200  # units in which correlates are sought
SHORTLIST = 60  # correlates that are then checked on all
MOST_LEVELS = 60  # of a fact that a feature is drawn by
MOST_CODES = 8  # different numbers, beyond which they are amounts and not groups


@dataclass(frozen=True, eq=False)
class Statistics(MarkerTests):
    @property
    def effect_title(self) -> str:
        return self.markers.title(self.positive)

    @cached_property
    def order(self) -> np.ndarray:
        """The features by their p, with those that were not tested last."""
        return np.lexsort((-self.table["effect"].abs(), self.table["p"]))

    @property
    def sentence(self) -> str:
        found = int((self.table["q"] < DISCOVERY).sum())
        outcome = self.units.outcome
        if isinstance(outcome, Classes):
            verb = f"{'differs' if found == 1 else 'differ'} between the classes"
        else:
            what = "survival" if isinstance(outcome, Survival) else outcome.name
            verb = f"{'goes' if found == 1 else 'go'} with {what}"
        count = f"{found:,}" if found else "None"
        text = f"{count} of {counted(self.table['q'].count(), 'feature')} {verb} at q < {DISCOVERY}"
        design = self.prepared.cohort.design
        allowed = [*(design.covariates.levels if design.covariates else ())]
        allowed += [fact.heading for fact in self.dataset.site_facts]
        if baseline := self.dataset.options.baseline:
            text += f" in the change from {quoted(baseline)}"
        if allowed:
            text += f", allowing for {listed(allowed)}"
        if left_out := self.units.left_out:
            why = "without a partner" if self.units.paired else "so that each subject counts once"
            text += f". That leaves out {counted(left_out, 'sample')} {why}"
        return f"{text}."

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
            subjects = counted(units.blocks.max() + 1, "subject")
            among = f"within each of {subjects}, as they are paired"
        has_offset = any(r.kind != "none" for r in self.dataset.recipes) and isinstance(
            units.outcome, Classes
        )
        untested = self.table["p"].isna().sum()
        return sentences(
            f"{test} {among}.",
            len(units) + units.left_out < n and "Replicates are averaged.",
            has_offset
            and "Plotted values have an offset added before the log; fold changes do not.",
            untested and f"Not tested: {untested:,}, as constant, set aside or too seldom seen.",
            f"At q < {DISCOVERY}, expect one finding in twenty to be false.",
        )

    @cached_property
    def detected(self) -> pd.DataFrame | None:
        """Of proportions: features × classes, the share of samples in which it is above zero."""
        if not any(recipe.kind == "proportions" for recipe in self.dataset.recipes):
            return None
        rows = self.prepared.rows
        widths = [len(self.dataset.features[slice(*r.span)]) for r in self.dataset.recipes]
        has_table = self.dataset.has_table[rows].repeat(widths, axis=1)
        is_seen = pd.DataFrame(
            np.where(has_table, self.dataset.values[rows] > 0, np.float32(np.nan))
        )
        return is_seen.groupby(self.dataset.categories[rows]).mean().T.add_prefix("Detected in ")

    @cached_property
    def facts(self) -> dict[str, Fact]:
        """These are the analysed samples' facts that a feature can be drawn by, sites first."""
        facts = self.dataset.facts.take(self.prepared.cohort.rows)
        return {
            heading: fact
            for heading, fact in sorted(facts.items(), key=lambda e: facts.role_of(e[0]) != "site")
            if heading != self.dataset.label_name
            and len(fact.levels) > 1
            and (
                is_continuous(fact)
                or facts.role_of(heading) == "site"
                or len(fact.levels) <= min(MOST_LEVELS, len(fact.codes) - 1)
            )
        }

    def values_of(self, feature: int) -> np.ndarray | None:
        """None if the preparation leaves it out."""
        places = np.flatnonzero(self.prepared.preparation.columns == feature)
        return self.prepared.at(places)[:, 0] if places.size else None

    def is_filled(self, feature: int) -> np.ndarray:
        """Which of `values_of` were not detected."""
        places = np.flatnonzero(self.prepared.preparation.columns == feature)
        return self.prepared.preparation.take(places).is_filled(self.prepared.at(places))[:, 0]

    @cached_property
    def sketch(self) -> np.ndarray:
        """Some units × the tested features, standardised."""
        n = len(self.prepared.preparation.columns)
        some = np.arange(0, len(self.units), -(-len(self.units) // SKETCHED))
        sketch = np.empty((len(some), n), np.float32)
        for part in batches(n, len(self.prepared.cohort.rows)):
            Y = self.units.means(self.prepared.at(np.arange(part.start, part.stop)))[some]
            sketch[:, part] = Scaling.of(Y).apply(Y)
        return sketch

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


def is_continuous(fact: Fact) -> bool:
    return fact.kind in ("number", "date") and len(fact.levels) > MOST_CODES


def feature_statistics(
    dataset: Dataset,
    cohort: Cohort,
    positive: str | None = None,
    progress: Progress = lambda _: None,
) -> Statistics:
    """With two classes, an effect is of the `positive` one against the other."""
    positive = positive_class(cohort.design.outcome, Settings(positive=positive))
    markers = markers_of(cohort, progress)
    return Statistics(dataset, Unscaled.of(cohort), Units.of(cohort.design), markers, positive)
