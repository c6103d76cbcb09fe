"""Names and colours that every picture of scaling factors shares."""

from typing import Any

import numpy as np

from efs.charts.theme import BLUE, GREY, SKY, axis, plain
from efs.data.dataset import Dataset
from efs.methods.gated.paper import is_open

FACTOR_TITLE = "Scaling factor α²"
CLOSED = 1e-4  # where a logarithmic axis of α² ends
MOST_NAMED = 12
FISHER_TITLE = "Fisher ratio (FDR)"
ROLES = {
    "relevant": ("Relevant", BLUE),
    "copy": ("Copy of a relevant one", SKY),
    "noise": ("Noise", GREY),
}


def roles_of(dataset: Dataset) -> np.ndarray | None:
    """Each feature's role, which only synthetic data have."""
    roles = dataset.feature_annotations.get("role")
    return roles.to_numpy() if roles is not None and roles.isin(ROLES).all() else None


def short_name(dataset: Dataset, feature: int) -> str:
    symbol = dataset.symbols[feature]
    return symbol if 0 < len(symbol) <= 12 else dataset.features[feature]


def drawn_factors(factors: np.ndarray) -> np.ndarray:
    """For a logarithmic axis, on which only closed gates lie at the foot."""
    return np.where(is_open(factors), np.maximum(factors, 3 * CLOSED), CLOSED)


def factor_axis(top: float, domain: tuple[float, float] = (0, 1)) -> dict[str, Any]:
    ticks = 10.0 ** np.arange(np.log10(CLOSED), 5)
    return axis(
        FACTOR_TITLE,
        domain,
        type="log",
        range=np.log10([CLOSED / 1.5, top]).tolist(),
        tickvals=ticks.tolist(),
        ticktext=["closed", *(f"{tick:g}" for tick in ticks[1:])],
    )


def name_tags(
    names: list[str], x: np.ndarray, y: np.ndarray, right: float, span: np.ndarray
) -> tuple[list[dict[str, Any]], tuple[float, float]]:
    """The first dots' names, in a column past `right`, and the range of x that holds them."""
    order = np.lexsort((x[:MOST_NAMED], -y[:MOST_NAMED]))
    heights = np.linspace(span[1], span[0], MOST_NAMED + 2)[1:]
    line = {"arrowcolor": "rgba(140,140,140,0.6)", "arrowwidth": 1, "arrowhead": 0, "standoff": 4}
    tags = [
        {"text": plain(names[i], 14), "x": float(x[i]), "y": float(y[i]), "font": {"size": 12}}
        | {"ax": 1.06 * right, "ay": height, "axref": "x", "ayref": "y", "xanchor": "left", **line}
        for i, height in zip(order, heights.tolist(), strict=False)
    ]
    return tags, (-0.03 * right, (1.45 if tags else 1.05) * right or 1)
