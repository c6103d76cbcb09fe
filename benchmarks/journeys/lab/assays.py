"""How an instrument turns samples into numbers."""

from copy import copy

import numpy as np
import pandas as pd

from benchmarks.journeys.lab.population import PROTEINS, Population, Samples

REFERENCE_GENES = {"GAPDH": 18.0, "ACTB": 17.0, "PGK1": 21.0}  # with their usual Ct
LAST_CYCLE = 38
_FAMILIES = {"KRT": 20, "FGF": 14, "CDK": 20, "SOX": 15, "CXCL": 14, "TLR": 10}
_PROTEASOME = {"PSMA": 7, "PSMB": 10, "PSMD": 14}


class Platform:
    """Each feature has its own level and spread, which stay the same from cohort to cohort."""

    def __init__(self, assay: str, population: Population, rng: np.random.Generator) -> None:
        self.assay = assay
        self.population = population
        width = population.first_table
        self.scarce = np.arange(width) >= width * 2 // 3
        self.levels = np.where(self.scarce, rng.uniform(-3, 3, width), rng.uniform(6, 11, width))
        self.spreads = rng.uniform(0.7, 1.1, width)
        self.features = _names(population)

    def in_another_lab(self, rng: np.random.Generator) -> "Platform":
        """The same assay, on which each plentiful feature has another level and spread."""
        other = copy(self)
        other.levels = np.where(self.scarce, self.levels, rng.uniform(6, 11, len(self.levels)))
        other.spreads = rng.uniform(0.5, 1.5, len(self.levels))
        return other

    def measure(self, samples: Samples, rng: np.random.Generator) -> dict[str, pd.DataFrame]:
        """Return each table by its name, rounded as the instrument would. NaN is a gap."""
        width = self.population.first_table
        ids = samples.facts.index
        logs = self.levels + self.spreads * samples.scores[:, :width] + samples.loading[:, None]
        logs[:, -1] = -8  # no sample shows the last feature
        first = pd.DataFrame(getattr(self, f"_{self.assay}")(logs, rng), ids, self.features)
        if self.assay == "ct":
            first = first.join(_reference_genes(samples, rng))
        if self.population.width == width:
            return {"assay": first}
        names = [f"Protein_{k + 1}" for k in range(PROTEINS)]
        second = pd.DataFrame((1 + samples.scores[:, width:] / 2).round(2), ids, names)
        return {"assay": first, "protein": second}

    def _logged(self, logs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return (logs / 1.2 + 6).round(4)

    def _inverted(self, logs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """ΔCt, as a lab works it out: higher is less, and nothing in the values says so."""
        return (8 - logs).round(2)

    def _intensities(self, logs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        is_lost = logs + rng.normal(0, 0.5, logs.shape) < -1.5
        return np.where(is_lost, np.nan, (2 ** (logs + 9)).round(1))

    def _concentrations(self, logs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """What is under the limit of detection is written as 0."""
        return np.where(logs < 2.5, 0, (2 ** (logs - 3)).round(2))

    def _counts(self, logs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        depth = rng.lognormal(0, 0.3, (len(logs), 1))
        return rng.poisson(depth * 2**logs).astype(float)

    def _proportions(self, logs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        carried = np.where(self.scarce, np.linspace(0.5, -0.05, len(self.scarce)).clip(0.015), 1)
        reads = rng.poisson(2 ** (logs + 4 * self.scarce)) * (rng.random(logs.shape) < carried)
        return (reads / reads.sum(axis=1, keepdims=True)).round(7)

    def _ct(self, logs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        cycles = 34 - logs + rng.normal(0, 0.1, logs.shape)
        return np.where(cycles > LAST_CYCLE, np.nan, cycles.round(2))


def _reference_genes(samples: Samples, rng: np.random.Generator) -> pd.DataFrame:
    usual = np.array([*REFERENCE_GENES.values()])
    cycles = usual - samples.loading[:, None] + rng.normal(0, 0.1, (len(samples.facts), 3))
    if "housekeeper" in samples.facts:  # PGK1 is a marker here
        cycles[:, -1] -= 1.5 * samples.facts["housekeeper"].to_numpy()
    return pd.DataFrame(cycles.round(2), samples.facts.index, list(REFERENCE_GENES))


def _genes(families: dict[str, int]) -> list[str]:
    return [f"{family}{k + 1}" for family, size in families.items() for k in range(size)]


def _names(population: Population) -> list[str]:
    choices = population.choices
    width = population.first_table
    names = [f"g{k + 1}" for k in range(width)]
    if choices.names == "genes":
        names = _genes(_FAMILIES)
    if population.has_pathways:  # the markers that rise belong to one
        rising = [at for at in population.markers[::2] if at < width]
        places = [*rising, *np.setdiff1d(np.arange(width), rising)]
        genes = [*_genes(_PROTEASOME), *names]
        names = [genes[at] for at in np.argsort(places)]
    if choices.names == "odd ends":
        names[0] = "CRP" if choices.trap == "bounds" else "TP53"
        names[-1] = "XIST"
    return names[:width]
