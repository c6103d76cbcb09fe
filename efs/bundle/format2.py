"""Formats 1 and 2 have one table, merge its steps' arrays, and hold no effects."""

from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from efs.bundle.checks import Arrays
from efs.data.design import Design
from efs.data.options import Missing, Normalisation, PreparationKind
from efs.data.preparation.depth import EVERY_COLUMN
from efs.study.fitting.panel import Panel
from efs.study.markers.table import Markers, tested

_OLD_NAMES = {
    "model/scaling/mean": "model/mean",
    "model/scaling/scale": "model/scale",
    "model/0/log/offset": "model/offset",
    "model/0/log-per-million/offset": "model/offset",
    "model/0/fill/fill": "model/fill",
    "model/0/profile/features": "model/profile_features",
    "model/0/profile/levels": "model/profile",
}
_INTERACTION_UNITS = 32


class _Model(Struct):
    preparation: PreparationKind
    missing: Missing = "mean"
    normalise: Normalisation = "none"
    ct: bool = False


class _Manifest(Struct):
    model: _Model
    settings: dict[str, Any]


def in_format_3(manifest: dict[str, Any], arrays: Arrays) -> tuple[dict[str, Any], Arrays]:
    old = msgspec.convert(manifest, _Manifest)
    kind = "network"
    if old.settings.get("model") == "linear":
        kind = "linear"
    elif len(arrays.numbers("model/b", (None,))) == _INTERACTION_UNITS:
        kind = "interactions"
    table = msgspec.to_builtins(old.model) | {"features": EVERY_COLUMN}
    table["zero_is_missing"] = _zero_was_missing(old.model, arrays)
    model = manifest["model"] | {"kind": kind, "tables": [table]}
    renamed = Arrays(lambda name, most: arrays.load(_OLD_NAMES.get(name, name), most))
    return manifest | {"model": model}, renamed


def _zero_was_missing(model: _Model, arrays: Arrays) -> bool:
    """Tell whether gaps meant not detected, and no marker was ever 0."""
    if (model.preparation, model.missing) != ("log", "low"):
        return False
    values = arrays.numbers("panel/values", (None, None), finite=False)
    return not np.isin(values, np.log2(arrays.numbers("model/offset", (None,)).clip(1e-30))).any()


def markers_by_stored_values(panel: Panel, design: Design) -> Markers:
    """Test the panel's stored values. There is no q, since that takes all the features."""
    values = panel.training_values
    preparation = panel.model.preparation
    found = tested(lambda places: values[:, places], preparation, design, "difference")
    return replace(found, figures=found.figures.assign(q=np.nan)).of(panel.features)
