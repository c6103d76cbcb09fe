"""A model file: what predicts, without any sample's name, outcome or values."""

from dataclasses import fields, replace
from itertools import compress

import numpy as np

from efs.bundle import schema
from efs.bundle.checks import Arrays, require
from efs.bundle.model import decode_model, encode_model
from efs.bundle.reading import outcome_of, source_of
from efs.bundle.schema import converted
from efs.data.preparation.gaps import LowFill
from efs.data.preparation.log import LogOfShare
from efs.data.preparation.sites import SiteOffsets
from efs.data.preparation.step import Step, on_grid
from efs.data.vocabulary import ANY_ID, SAMPLE_ID, SUBJECT, find_heading
from efs.errors import Finding
from efs.study.external.level import Level
from efs.study.external.mixes import NEGLIGIBLE, Mixes
from efs.study.external.predictor import Predictor
from efs.study.external.ranges import Ranges
from efs.study.external.rescaling import WITHOUT_WILD
from efs.study.fitting.model import Model
from efs.study.settings import Settings
from efs.study.source import Source

_ARRAYS = [field.name for field in fields(Ranges) if field.name != "typical"]
_MIXES = ("centres", "spreads", "sizes", "slack", "luck")
_LEVELS = ("features", "quartiles", "usual", "variances", "limits")


def encode_predictor(predictor: Predictor) -> tuple[schema.ModelFile, dict[str, np.ndarray]]:
    predictor = _without_subjects_as_sites(_without_names(predictor))
    model, arrays = encode_model(predictor.model)
    ranges = predictor.ranges
    arrays |= {f"ranges/{name}": getattr(ranges, name) for name in _ARRAYS}
    arrays |= {f"mixes/{name}": getattr(predictor.mixes, name) for name in _MIXES}
    for number, level in enumerate(predictor.levels):
        arrays |= {f"levels/{number}/{name}": getattr(level, name) for name in _LEVELS}
    arrays["ranking"] = predictor.ranking
    source = predictor.source
    manifest = converted(
        schema.ModelFile,
        predictor,
        format=schema.MODEL_FORMAT,
        version=schema.VERSION,
        settings=predictor.settings.to_json(),
        data=schema.Data(classes=predictor.classes, outcome=predictor.outcome.kind, **vars(source)),
        model=model,
        levels=len(predictor.levels),
        smallest_group=1,
        independent=predictor.mixes.independent,
        typical=ranges.typical,
        warnings=[(warning.code, str(warning)) for warning in predictor.warnings],
    )
    return manifest, arrays


def rounded(predictor: Predictor) -> Predictor:
    """Round what an earlier release took from one sample's exact value, as this release does."""
    preparation = predictor.model.preparation
    blocks = []
    for block, at in preparation.parts():
        spread = np.abs(preparation.scaling.scale[at])
        blocks.append(replace(block, steps=tuple(_rounded(step, spread) for step in block.steps)))
    return replace(
        predictor,
        model=replace(predictor.model, preparation=replace(preparation, blocks=tuple(blocks))),
        ranges=Ranges.of(predictor.require_samples("Saving a model file").values),
    )


def _rounded(step: Step, spread: np.ndarray) -> Step:
    zero = np.array(0)
    if isinstance(step, LowFill):
        return replace(step, fill=on_grid(step.fill, zero, spread / 4).astype(np.float32))
    if isinstance(step, LogOfShare):
        offset = 2 ** on_grid(np.log2(step.offset), zero, np.array(0.25))
        return replace(step, offset=offset.astype(np.float32))
    return step


def _without_names(predictor: Predictor) -> Predictor:
    """Leave out the samples, and each choice or note that may name a sample or a subject."""
    source = predictor.source
    options = source.options
    only = tuple(str(c) for c in options.conditions if not _holds_ids(c.heading, source))
    kept = replace(options, restore=(), drop=(), recode={}, only=only)
    verdict = predictor.verdict
    if only != options.only:
        subset = kept.subset_in_words if only else "that were chosen"
        verdict = verdict.replace(options.subset_in_words, subset)
    source = replace(source, samples=[], files={}, participants=None, options=kept)
    warnings = tuple(each for each in predictor.warnings if WITHOUT_WILD not in each)
    return replace(predictor, source=source, verdict=verdict, warnings=warnings)


def _holds_ids(heading: str, source: Source) -> bool:
    named = [each for each in (source.subject_column, source.options.id_column) if each]
    is_so_headed = any(heading in meaning for meaning in (ANY_ID, SAMPLE_ID, SUBJECT))
    return is_so_headed or bool(find_heading(heading, named))


def _without_subjects_as_sites(predictor: Predictor) -> Predictor:
    """Leave out the offset of a site that is one subject, since it is that subject's own level."""
    preparation = predictor.model.preparation
    if not (sites := preparation.sites) or not predictor.trained:
        return predictor
    design = predictor.trained.design
    are_ids = any(_holds_ids(each, predictor.source) for each in predictor.source.site_headings)
    shared = [
        not are_ids and len({*design.subjects[design.sites == name]}) > 1 for name in sites.names
    ]
    kept = SiteOffsets([*compress(sites.names, shared)], sites.offsets[shared])
    preparation = replace(preparation, sites=kept if kept.names else None)
    model = replace(predictor.model, preparation=preparation)
    named = tuple(name for name in predictor.named_sites if name in kept.names)
    return replace(predictor, model=model, named_sites=named)


def decode_predictor(saved: schema.ModelFile, arrays: Arrays) -> Predictor:
    source = source_of(saved.data)
    outcome = outcome_of(saved.data, np.zeros(0, int))
    width = sum(max(len(known.levels), 1) for known in saved.covariates.values())
    model = decode_model(saved.model, arrays, outcome.n_outputs, width, len(source.features))
    inputs = model.preparation.columns
    ranking = arrays.selection("ranking", len(source.features))
    require({*ranking[: len(inputs)]} == {*inputs}, "ranking")
    require(not saved.diagnosis or saved.diagnosis.positive in saved.data.classes, "diagnosis")
    require([*saved.class_shares] in ([], saved.data.classes), "class_shares")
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
        levels=tuple(_level(arrays, f"levels/{n}", source, model) for n in range(saved.levels)),
        trained=None,
        bridge=None,
        dropped=(),
    )


def _level(arrays: Arrays, folder: str, source: Source, model: Model) -> Level:
    features = arrays.selection(f"{folder}/features", len(source.features))
    k = len(features)
    shapes = {"quartiles": (3, k), "usual": (2, k), "variances": (2, 2), "limits": (2, 2)}
    numbers = {name: arrays.numbers(f"{folder}/{name}", shape) for name, shape in shapes.items()}
    recipes = (block.recipe for block, _ in model.preparation.parts())
    is_normalised = not any(each.keeps_level and each.holds(features).any() for each in recipes)
    level = Level(features, **numbers, is_normalised=is_normalised)
    require(level.variances.min() >= 0, folder)
    return level


def _mixes(saved: schema.ModelFile, arrays: Arrays, ranges: dict[str, np.ndarray], k: int) -> Mixes:
    if saved.version == 3:  # it has only each marker's extremes among the groups
        names = "lowest_mean", "highest_mean", "least_spread"
        low, high, spread = (arrays.numbers(f"ranges/{name}", (k,)) for name in names)
        centre = (low + high) / 2 - ranges["mean"] / ranges["scale"]
        sizes = np.array([saved.smallest_group], float)
        slack = (high - low) / 2 + NEGLIGIBLE
        return Mixes(centre[None], spread[None], sizes, slack, np.zeros(k), 1)
    sizes = arrays.numbers("mixes/sizes", (None,))
    require(len(sizes) and (sizes > 0).all(), "mixes/sizes")
    centres, spreads = (arrays.numbers(f"mixes/{name}", (len(sizes), k)) for name in _MIXES[:2])
    slack, luck = arrays.numbers("mixes/slack", (k,)), arrays.shares("mixes/luck", (k,))
    return Mixes(centres, spreads, sizes, slack, luck, saved.independent)
