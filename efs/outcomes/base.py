"""What every kind of outcome has."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from efs.core.network import Network
from efs.wording import capitalised, points

Kind = Literal["classes", "value", "survival"]
# From draws × tested samples, which weigh those, to draws × models. Without weights, one draw.
Scorer = Callable[[np.ndarray | None], np.ndarray]
RIDGE = 1.0  # on the standardised covariates: only enough to keep a rare level finite


class Blocks(NamedTuple):
    """Samples are compared within a block. Pooled, its mix of outcomes would pass for skill."""

    codes: np.ndarray  # each sample's, from 0
    new_sites: np.ndarray | None = None  # if they were left out: each then counts alike
    counted: np.ndarray | None = None  # if only some blocks' samples are scored

    @classmethod
    def single(cls, n: int) -> "Blocks":
        return cls(np.zeros(n, int))

    def take(self, rows: np.ndarray) -> "Blocks":
        codes = np.unique(self.codes[rows], return_inverse=True)[1]
        return Blocks(codes, *(None if each is None else each[rows] for each in self[1:]))

    @property
    def are_new(self) -> bool:
        return self.new_sites is not None

    def site_totals(self, amounts: np.ndarray) -> np.ndarray:
        """Sum the amounts, for each block, over the blocks of its site. A sum of 0 becomes 1."""
        assert self.new_sites is not None
        sites = self.new_sites[np.unique(self.codes, return_index=True)[1]]
        totals = np.bincount(sites, amounts)[sites]
        return np.where(totals > 0, totals, 1)

    def counting(self, samples: np.ndarray | None) -> "Blocks":
        return self._replace(counted=samples)

    def centred(self, values: np.ndarray) -> np.ndarray:
        """Subtract each block's mean from the values. Samples run along the first axis."""
        means = pd.DataFrame(values).groupby(self.codes).transform("mean")
        return values - means.to_numpy().reshape(values.shape)


@dataclass(frozen=True, eq=False)
class Base:
    """Each array has an entry for each sample."""

    # Samples × outputs: what the covariates alone predict, before the output units.
    offset: np.ndarray | None = field(default=None, kw_only=True)

    kind: ClassVar[Kind]
    measure: ClassVar[str]
    measure_in_words: ClassVar[str]
    filter_name: ClassVar[str]
    lowest_score: ClassVar[float] = 0
    percent: ClassVar[bool] = False  # whether its scores are shown so

    def take(self, rows: np.ndarray) -> Self:
        held = {each.name: getattr(self, each.name) for each in fields(self)}
        return replace(self, **{k: v[rows] for k, v in held.items() if isinstance(v, np.ndarray)})

    def in_order_of_appearance(self) -> Self:
        """Number any classes by their first samples, so that their names play no part."""
        return self

    def numbered_like(self, other: Any) -> Self:
        """Number any classes as the other outcome does."""
        return self

    def output_order(self, other: Any) -> np.ndarray:
        """Find this outcome's output for each output of the other."""
        return np.zeros(1, int)

    def present(self) -> Self:
        """Drop any classes that no sample has."""
        return self

    def as_read(self, values: np.ndarray) -> np.ndarray:
        """Turn predictions into the file's own names or units."""
        return values

    @property
    def n_outputs(self) -> int:
        return 1

    def fitted_to(self, start: Network) -> Network:
        """Give the network output units that suit this outcome."""
        return replace(start, output_activation="linear")

    def shown(self, score: float, unit: bool = True) -> str:
        """Format a score, as every page, the report and the command show it."""
        whole = points(score)
        text = f"{whole / 100:.2f}"
        if self.percent:
            text = f"{whole}%" if unit else str(whole)
        return text.replace("-", "−")

    @property
    def axis_unit(self) -> str:
        return " (%)" if self.percent else ""

    @property
    def measure_title(self) -> str:
        return capitalised(self.measure_in_words)


def counted_in(outcome: Any, blocks: Blocks) -> np.ndarray:
    """Weigh each sample for a score. Where no block can show skill, all samples weigh alike."""
    weights = outcome.weights_in(blocks)
    if blocks.counted is not None and (weights * blocks.counted).any():
        return weights * blocks.counted
    return weights if weights.any() else np.ones(len(weights))


def subject_of(size: int, verb: str) -> str:
    return f"This feature {verb}s" if size == 1 else f"These {size:,} features {verb}"


def quartiles_in_words(values: np.ndarray, digits: int = 4) -> str:
    low, middle, high = (
        f"{q:,.{digits}g}" if abs(q) < 10**digits - 1 else f"{q:,.0f}"
        for q in np.quantile(values, [0.25, 0.5, 0.75])
    )
    return f"{middle} ({low} to {high})"
