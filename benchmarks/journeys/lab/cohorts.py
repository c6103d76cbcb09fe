"""The lab's files: the study's own, a large fresh cohort, and the new cohort of a journey."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.journeys.lab.assays import REFERENCE_GENES, Platform
from benchmarks.journeys.lab.choices import Choices
from benchmarks.journeys.lab.population import Population, Samples
from benchmarks.journeys.lab.spelling import Files, Spelling

FRESH = 800  # samples, which show how good a panel truly is
UNLABELLED = 2  # samples of a file whose outcome is not known
COPIES = 8
NOT_MEASURED = "BRCA2"
OUTCOME_COLUMNS = ["class", "value", "time", "status"]


@dataclass(frozen=True)
class Cohort:
    """What was written, and where."""

    facts: pd.DataFrame
    tables: dict[str, pd.DataFrame]  # the numbers that the cells stand for
    spelling: Spelling
    files: Files
    assay: str
    copies: dict[str, str]  # sample → the one that it repeats
    short_row: str | None = None  # the sample or feature whose row lacks a cell

    @property
    def values(self) -> pd.DataFrame:
        """All tables side by side, with the features named as the docs say."""
        if len(self.tables) == 1:
            return self.tables["assay"]
        parts = [table.add_prefix(f"{name}:") for name, table in self.tables.items()]
        return pd.concat(parts, axis=1)

    @property
    def scarce(self) -> list[str]:
        """The features that under half of the samples show."""
        least = 9 if self.assay == "counts" else 0
        return [name for name, values in self.values.items() if (values.abs() > least).mean() < 0.5]

    @property
    def labelled(self) -> pd.DataFrame:
        return self.facts.dropna(subset=self.facts.columns.intersection(OUTCOME_COLUMNS))


class Lab:
    def __init__(self, seed: int, choices: Choices, folder: Path) -> None:
        self.seed = seed
        self.folder = folder
        self.choices = choices
        rng = self._rng("population")
        self.population = Population(self.choices, rng)
        self.platform = Platform(self.choices.assay, self.population, rng)
        self.spelling = Spelling(self.choices, self.population.classes)
        other = "logged" if self.choices.assay == "ct" else "ct"
        self.bench = Platform(
            "inverted" if self.choices.cohort == "reversed" else other, self.population, rng
        )
        count = rng.integers(110, 150) * (1.4 if self.choices.design == "visits" else 1)
        self._own = self.population.draw(int(count), "S", rng)

    def _rng(self, purpose: str) -> np.random.Generator:
        """Each file has its own stream, so that one more step moves no other file."""
        return np.random.default_rng([self.seed, *purpose.encode()])

    def name_of(self, feature: int) -> str:
        """Name a feature of the population as the product should."""
        width = self.population.first_table
        if self.choices.tables == "one":
            return self.platform.features[feature]
        if feature < width:
            return f"assay:{self.platform.features[feature]}"
        return f"protein:Protein_{feature - width + 1}"

    @property
    def markers(self) -> dict[str, int]:
        """The true markers, each with 1 if it rises with the outcome and −1 if it falls."""
        found = {self.name_of(at): (-1) ** k for k, at in enumerate(self.population.markers)}
        if self.choices.trap == "housekeeper":
            found["PGK1" if self.choices.tables == "one" else "assay:PGK1"] = 1
        return found

    def signature(self) -> dict[str, Any]:
        """Write a published list, with or without directions, and return it as a setting.

        It has up to four true markers, or else noise; a feature that no sample shows; and a gene
        that was not measured.
        """
        population = self.population
        places = population.markers[:4] if self.choices.truth != "none" else population.noise
        markers = [self.platform.features[at] for at in (*places, -1)] + [NOT_MEASURED]
        weights = [(-1.0) ** k for k in range(len(markers))] if self.seed % 2 else []
        directions = [f",{'up' if weight > 0 else 'down'}" for weight in weights]
        lines = map("".join, zip_longest(markers, directions, fillvalue=""))
        (self.folder / "published.csv").write_text("\n".join(lines))
        return {"name": "published", "markers": markers, "weights": weights}

    def study(self, mended: bool = False) -> Cohort:
        """Write the study's own files, with the journey's trap. `mended` leaves no short row."""
        rng = self._rng("study")
        trap = self.choices.trap
        facts = _with_unlabelled(self._own.facts)
        tables = self.platform.measure(self._own, rng)
        copies = {}
        if trap == "duplicate":
            originals = rng.choice(facts.index[:-UNLABELLED], COPIES, replace=False).tolist()
            copies = {f"S9{k:02}": name for k, name in enumerate(originals)}
            facts = _with_copies(facts, copies)
            tables = {name: _with_copies(table, copies) for name, table in tables.items()}
        if "protein" in tables:
            tables["protein"] = tables["protein"][rng.random(len(facts)) > 0.08]
        self._spoil(tables["assay"], self.platform.assay, rng)

        written = dict(tables)
        if trap == "bounds":
            column = tables["assay"].iloc[:, 0]
            limit = float(f"{column.quantile(0.55):.2g}")
            tables["assay"].iloc[:, 0] = column.clip(upper=limit)
            written["assay"] = tables["assay"].astype(object)
            written["assay"].loc[column > limit, column.name] = f">{limit:g}"
        short_row = None
        if trap == "short row" and not mended:
            in_rows = self.choices.samples_in == "rows"
            short_row = (facts.index if in_rows else tables["assay"].columns)[7]
        files = self.spelling.write(
            self.folder / ("damaged" if short_row else "study"),
            facts,
            written,
            _gap(self.platform),
            short_row,
        )
        return Cohort(facts, tables, self.spelling, files, self.platform.assay, copies, short_row)

    def _spoil(self, table: pd.DataFrame, assay: str, rng: np.random.Generator) -> None:
        """Make one sample fail, or one cell of the first marker slip, in place."""
        row = rng.integers(len(table) - UNLABELLED)
        is_logged = assay in ("logged", "ct", "inverted")
        if self.choices.trap == "bad sample":
            noise = rng.normal(0, 3, table.shape[1])
            own = table.iloc[row]
            spoilt = (own + noise).round(2) if is_logged else (own * 2**noise)
            table.iloc[row] = spoilt.round(0 if assay == "counts" else 7 if own.max() < 1 else 2)
        elif self.choices.trap == "mistyped cell":
            slipped = round(table.iloc[row, 0] * (10 if is_logged else 1000), 7)
            table.iloc[row, 0] = rng.choice([0, slipped]) if assay == "ct" else slipped

    def fresh(self, new_site: bool = False) -> Cohort:
        """Write a large cohort of the study's own kind, in the plainest layout."""
        name, count = ("new site", FRESH // 3) if new_site else ("fresh", FRESH)
        rng = self._rng(name)
        samples = self.population.draw(count, "F", rng, new_site=new_site)
        plain = replace(self.spelling, choices=replace(self.choices, layout="rows"))
        return self._written(name, samples, self.platform, rng, plain)

    def bridging_set(self, panel: list[str]) -> Cohort:
        """Write samples with outcomes from the other platform, with the journey's trap."""
        rng = self._rng("bridge")
        samples = self.population.draw(48, "B", rng)
        tables = _targeted(self.bench.measure(samples, rng), panel)
        self._spoil(tables["assay"], self.bench.assay, rng)
        return self._written("bridge", samples, self.bench, rng, tables=tables)

    def new_cohort(self, panel: list[str]) -> Cohort:
        """Write the journey's new samples. If a marker is absent, it is the `panel`'s last."""
        rng = self._rng("new")
        kind = self.choices.cohort
        population = self.population
        mix = None
        if kind == "mix":
            mix = [0.7, 0.2, 0.1] if len(population.mix) > 2 else [0.9, 0.1]
        count = {"one sample": 1, "shifted few": 8}.get(kind, 160)
        samples = population.draw(count, "N", rng, mix, new_site=kind == "site")
        platform = self.bench if kind in ("platform", "reversed") else self.platform
        if kind == "measured again":
            samples = self._own
            platform = self.bench
        if kind == "shifted few":  # all that is measured, by three standard deviations
            shifts = 3 * rng.choice([-1, 1], population.width)
            samples = replace(samples, scores=samples.scores + shifts)
            if "housekeeper" in samples.facts:  # that gene is a marker too
                samples.facts["housekeeper"] += shifts[0]
        if kind == "scale":
            platform = platform.in_another_lab(rng)
        if count > 100 and kind != "measured again":
            samples = replace(samples, facts=_with_unlabelled(samples.facts))

        tables = platform.measure(samples, rng)
        if platform is self.bench:
            tables = _targeted(tables, panel)
        if platform.assay == "ct" and count > 1:  # one well fails to amplify
            tables["assay"].iloc[0, 0] = np.nan
        if kind == "absent" and len(panel) > 1:
            name, _, feature = panel[-1].rpartition(":")
            tables[name or "assay"] = tables[name or "assay"].drop(columns=feature)
        spelling = self.spelling.of_another_lab() if kind == "coding" else self.spelling
        return self._written("new", samples, platform, rng, spelling, tables)

    def raised(self) -> Cohort:
        """Write four ordinary samples, of which the instrument reads every feature too high."""
        rng = self._rng("raised")
        samples = self.population.draw(4, "N", rng)
        samples = replace(samples, scores=samples.scores + 1.5)
        return self._written("raised", samples, self.platform, rng)

    def alone(self, cohort: Cohort, sample: str, lacking: Sequence[str] = ()) -> Cohort:
        """Write one of a cohort's samples by itself, with blanks for any `lacking` features."""
        facts = cohort.facts.loc[[sample]]
        tables = {name: table.loc[[sample]] for name, table in cohort.tables.items()}
        for name, _, feature in (each.rpartition(":") for each in lacking):
            tables[name or "assay"][feature] = np.nan
        gap = "Undetermined" if cohort.assay == "ct" else ""
        files = cohort.spelling.write(self.folder / "alone", facts, tables, gap)
        return replace(cohort, facts=facts, tables=tables, files=files)

    def keeping(self, cohort: Cohort, samples: pd.Index) -> Cohort:
        """Write a cohort's files again, with only these samples."""
        facts = cohort.facts[cohort.facts.index.isin(samples)]
        tables = {name: table[table.index.isin(samples)] for name, table in cohort.tables.items()}
        files = cohort.spelling.write(self.folder / "subset", facts, tables, _gap(self.platform))
        return replace(cohort, facts=facts, tables=tables, files=files)

    def _written(
        self,
        name: str,
        samples: Samples,
        platform: Platform,
        rng: np.random.Generator,
        spelling: Spelling | None = None,
        tables: dict[str, pd.DataFrame] | None = None,
    ) -> Cohort:
        spelling = spelling or self.spelling
        tables = tables or platform.measure(samples, rng)
        files = spelling.write(self.folder / name, samples.facts, tables, _gap(platform))
        return Cohort(samples.facts, tables, spelling, files, platform.assay, {})


def _targeted(tables: dict[str, pd.DataFrame], panel: list[str]) -> dict[str, pd.DataFrame]:
    """At the bench, only the panel's markers, the first feature and any reference genes are run."""
    first = tables["assay"]
    wanted = {first.columns[0], *REFERENCE_GENES, *(name.split(":")[-1] for name in panel)}
    return tables | {"assay": first.loc[:, first.columns.isin(wanted)].copy()}


def _gap(platform: Platform) -> str:
    return "Undetermined" if platform.assay == "ct" else ""


def _with_unlabelled(facts: pd.DataFrame) -> pd.DataFrame:
    facts = facts.copy()
    facts.loc[facts.index[-UNLABELLED:], facts.columns.intersection(OUTCOME_COLUMNS)] = np.nan
    return facts


def _with_copies(frame: pd.DataFrame, copies: dict[str, str]) -> pd.DataFrame:
    return pd.concat([frame, frame.loc[[*copies.values()]].set_axis([*copies])])
