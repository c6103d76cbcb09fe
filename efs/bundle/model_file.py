"""A model file: what predicts, without any sample's name, outcome or values."""

from dataclasses import fields, replace

import numpy as np

from efs.bundle import schema
from efs.bundle.checks import Arrays, require
from efs.bundle.model import decode_model, encode_model
from efs.bundle.reading import outcome_of, source_of
from efs.bundle.schema import converted
from efs.errors import Finding
from efs.study.external.mixes import NEGLIGIBLE, Mixes
from efs.study.external.predictor import Predictor
from efs.study.external.ranges import Ranges
from efs.study.settings import Settings

_ARRAYS = [field.name for field in fields(Ranges) if field.name != "typical"]
_MIXES = ("centres", "spreads", "sizes", "slack")


def encode_predictor(predictor: Predictor) -> tuple[schema.ModelFile, dict[str, np.ndarray]]:
    model, arrays = encode_model(predictor.model)
    ranges = predictor.ranges
    arrays |= {f"ranges/{name}": getattr(ranges, name) for name in _ARRAYS}
    arrays |= {f"mixes/{name}": getattr(predictor.mixes, name) for name in _MIXES}
    arrays["ranking"] = predictor.ranking
    source = predictor.source
    # What was restored or dropped may be samples, by name.
    source = replace(
        source, samples=[], participants=None, options=replace(source.options, restore=(), drop=())
    )
    manifest = converted(
        schema.ModelFile,
        predictor,
        format=schema.MODEL_FORMAT,
        version=schema.VERSION,
        settings=predictor.settings.to_json(),
        data=schema.Data(classes=predictor.classes, outcome=predictor.outcome.kind, **vars(source)),
        model=model,
        smallest_group=1,
        independent=predictor.mixes.independent,
        typical=ranges.typical,
        warnings=[(warning.code, str(warning)) for warning in predictor.warnings],
    )
    return manifest, arrays


def decode_predictor(saved: schema.ModelFile, arrays: Arrays) -> Predictor:
    source = source_of(saved.data)
    outcome = outcome_of(saved.data, np.zeros(0, int))
    width = sum(max(len(known.levels), 1) for known in saved.covariates.values())
    model = decode_model(saved.model, arrays, outcome.n_outputs, width, len(source.features))
    inputs = model.preparation.columns
    ranking = arrays.selection("ranking", len(source.features))
    require({*ranking[: len(inputs)]} == {*inputs}, "ranking")
    require(not saved.diagnosis or saved.diagnosis.positive in saved.data.classes, "diagnosis")
    ranges = {name: arrays.numbers(f"ranges/{name}", inputs.shape) for name in _ARRAYS}
    settings = Settings.from_json(saved.settings)
    return converted(
        Predictor,
        saved,
        source=source,
        settings=settings,
        prevalence=saved.prevalence or settings.prevalence,
        outcome=outcome,
        model=model,
        ranking=ranking,
        ranges=Ranges(**ranges, typical=saved.typical),
        mixes=_mixes(saved, arrays, ranges, len(inputs)),
        warnings=tuple(Finding(code, text) for code, text in saved.warnings),
        trained=None,
        bridge=None,
    )


def _mixes(saved: schema.ModelFile, arrays: Arrays, ranges: dict[str, np.ndarray], k: int) -> Mixes:
    if saved.version == 3:  # it has only each marker's extremes among the groups
        names = "lowest_mean", "highest_mean", "least_spread"
        low, high, spread = (arrays.numbers(f"ranges/{name}", (k,)) for name in names)
        centre = (low + high) / 2 - ranges["mean"] / ranges["scale"]
        sizes = np.array([saved.smallest_group], float)
        return Mixes(centre[None], spread[None], sizes, (high - low) / 2 + NEGLIGIBLE, 1)
    sizes = arrays.numbers("mixes/sizes", (None,))
    require(len(sizes) and (sizes > 0).all(), "mixes/sizes")
    centres, spreads = (arrays.numbers(f"mixes/{name}", (len(sizes), k)) for name in _MIXES[:2])
    return Mixes(centres, spreads, sizes, arrays.numbers("mixes/slack", (k,)), saved.independent)
