"""The people from whom a study and its later cohorts are drawn."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.journeys.lab.choices import Choices

SITES = ("Leeds", "York", "Bristol")
NEW_SITE = "Dundee"
VISITS = ("baseline", "week 12")
CLASSES = {"two": ("control", "case"), "several": ("control", "adenoma", "carcinoma")}
PROTEINS = 16  # features of any second table, which come last
MODULE = 5  # noise features that vary together
MEDIAN_MONTHS = 30


@dataclass(frozen=True)
class Samples:
    # By sample: the outcome (`class`, `value`, or `time` and `status`), the facts, and `onset`,
    # the time of the event whether or not it was seen.
    facts: pd.DataFrame
    scores: np.ndarray  # samples × features, in standard deviations
    loading: np.ndarray  # log2 of the amount of material

    def take(self, rows: np.ndarray) -> "Samples":
        return Samples(self.facts.iloc[rows], self.scores[rows], self.loading[rows])


class Population:
    """One hidden `cause` drives the outcome, the true markers and whatever misleads."""

    def __init__(self, choices: Choices, rng: np.random.Generator) -> None:
        self.choices = choices
        self.has_pathways = choices.names == "genes" and choices.assay != "ct"  # enough genes
        self.first_table = 120 if self.has_pathways else 36 if choices.assay == "ct" else 90
        self.width = self.first_table + PROTEINS * (choices.tables == "several")
        self.effect = rng.uniform(0.6, 0.8)
        self.classes = CLASSES["several" if choices.outcome == "several" else "two"]
        self.mix = {"unequal": [0.8, 0.2], "several": [0.45, 0.35, 0.2]}.get(
            choices.outcome, [0.5] * 2
        )

        # The last third of the first table is scarce, so nothing is planted there.
        plentiful = [0, *1 + rng.permutation(self.first_table * 2 // 3 - 1)]
        count = {"none": 0, "markers": 4, "many": self.first_table // 3}.get(choices.truth, 2)
        self.markers = np.array(plentiful[:count], int)
        if choices.truth == "markers" and choices.tables == "several":
            self.markers = np.append(self.markers, self.first_table)
        self.followers = np.array(plentiful[-6:])  # of a covariate, a confounder or the drift
        self.noise = np.array(plentiful[-10:-6])
        self.modules = rng.permutation(self.width) // MODULE
        self.site_offsets = dict(
            zip([*SITES, NEW_SITE], rng.normal(0, 0.7, (4, self.width)), strict=True)
        )

    def draw(
        self,
        count: int,
        prefix: str,
        rng: np.random.Generator,
        mix: list[float] | None = None,
        new_site: bool = False,
    ) -> Samples:
        """Draw about `count` samples. `mix` is the classes' shares, if not the population's."""
        design = self.choices.design
        each = 2 if design in ("pairs", "visits") and count > 1 else 1
        subject = np.arange(count // each).repeat(each)
        facts = pd.DataFrame(index=[f"{prefix}{i + 1:03}" for i in range(len(subject))])
        scores = self._noise(len(subject), rng)
        if each > 1:
            facts["subject"] = [f"PT{prefix}-{k + 1:03}" for k in subject]
            scores = 0.8 * scores + 0.6 * self._noise(subject.max() + 1, rng)[subject]

        cause = self._outcomes(facts, subject, mix or self.mix, rng)
        felt = cause
        if design == "visits":  # the markers show only at the later visit
            facts["visit"] = np.resize(VISITS[::-1], len(subject))
            felt = cause * (facts["visit"] != VISITS[0]).to_numpy() * 1.5
        self._plant(scores, felt, rng)
        self._add_facts(facts, scores, subject, cause, rng)

        if design == "sites":
            lean = 0.4 * cause + rng.normal(size=len(subject))
            facts["site"] = np.array(SITES)[np.digitize(lean, [-0.45, 0.45])]
            if new_site:
                facts["site"] = NEW_SITE
            scores += [self.site_offsets[site] for site in facts["site"]]
        elif new_site:
            scores += self.site_offsets[NEW_SITE] / 2
        loading = rng.normal(0, 0.15, len(subject)) + 0.5 * cause * (self.choices.trap == "loading")
        return Samples(facts, scores, loading)

    def _noise(self, count: int, rng: np.random.Generator) -> np.ndarray:
        shared = rng.normal(size=(count, self.modules.max() + 1))[:, self.modules]
        noise = 0.5 * shared + np.sqrt(0.75) * rng.normal(size=(count, self.width))
        noise[:, self.markers] = rng.normal(size=(count, len(self.markers)))
        return noise

    def _outcomes(
        self, facts: pd.DataFrame, subject: np.ndarray, mix: list[float], rng: np.random.Generator
    ) -> np.ndarray:
        """Fill in the outcome's columns, and return each sample's cause."""
        choices = self.choices
        count = subject.max() + 1
        if choices.kind == "classes":
            # Dealt out in the stated shares, so that no class is too small by chance.
            y = np.digitize((rng.permutation(count) + 0.5) / count, np.cumsum(mix))[subject]
            if choices.design == "pairs":
                y = np.arange(len(subject)) % 2
            facts["class"] = np.array(self.classes)[y]
            reach = 1.5 if choices.outcome == "several" else 1
            return np.linspace(-reach, reach, len(mix))[y]

        cause = rng.normal(0 if mix == self.mix else -0.6, size=count)
        if choices.kind == "value":
            facts["value"] = (5 + cause + rng.normal(0, 0.4, count)).round(2)[subject]
            return cause[subject]

        onset = rng.exponential(MEDIAN_MONTHS / np.log(2) * np.exp(-1.5 * cause))
        other = rng.exponential(50, count) if choices.outcome == "competing" else np.inf * onset
        ends = np.array([onset, other, rng.uniform(20, 140, count)])
        facts["time"] = np.maximum(ends.min(axis=0).round(1), 0.1)[subject]
        facts["status"] = np.array(["event", "other", "censored"])[ends.argmin(axis=0)][subject]
        facts["onset"] = np.where(onset < other, onset, np.inf)[subject]
        return cause[subject]

    def _plant(self, scores: np.ndarray, cause: np.ndarray, rng: np.random.Generator) -> None:
        truth = self.choices.truth
        at = self.markers
        count = len(cause)
        if truth == "markers":
            scores[:, at] += self.effect * np.outer(cause, np.resize([1, -1], len(at)))
        elif truth == "many":  # they share a noise too, as the genes of a pathway do
            shared = self.effect * 1.5 * cause + rng.normal(0, 0.6, count)
            scores[:, at] = 0.7 * scores[:, at] + 0.7 * np.outer(
                shared, np.resize([1, -1], len(at))
            )
        elif truth == "pair":
            sign = rng.choice([-1, 1], count)
            scores[:, at] = 0.3 * scores[:, at] + np.column_stack([sign, sign * cause])
        elif truth == "ratio":
            shared = rng.normal(size=(count, 1))
            scores[:, at] = 1.5 * shared + 0.25 * (scores[:, at] + np.outer(cause, [1, -1]))

    def _add_facts(
        self,
        facts: pd.DataFrame,
        scores: np.ndarray,
        subject: np.ndarray,
        cause: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        """Add the clinical columns, and make some features follow those that mislead."""
        trap = self.choices.trap
        count = subject.max() + 1

        def going_with_the_cause(noise: np.ndarray, followers: np.ndarray) -> np.ndarray:
            fact = 0.75 * cause + 0.65 * noise
            scores[:, followers] = 0.6 * scores[:, followers] + 1.1 * fact[:, None]
            return fact

        age, bmi = rng.normal(size=(2, count))[:, subject]
        order = rng.normal(size=len(subject))
        if trap == "confounder":
            age = going_with_the_cause(age, self.followers[:3])
        if trap == "drift":
            order = going_with_the_cause(order, self.followers[:3])
            facts["order"] = order.argsort().argsort() + 1
        if self.choices.design == "covariates":
            facts["bmi"] = (27 + 3.5 * going_with_the_cause(bmi, self.followers[3:])).round(1)
        facts["age"] = (56 + 9 * age).round().astype(int)
        facts["sex"] = rng.choice(["female", "male"], count)[subject]
        facts["hiv"] = np.where(subject == 0, "positive", "negative")
        if trap == "housekeeper":
            facts["housekeeper"] = cause
