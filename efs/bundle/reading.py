"""A study from the JSON and arrays of any format, checked so that no page can trip on it."""

from dataclasses import replace
from itertools import pairwise
from typing import assert_never, cast

import numpy as np
import pandas as pd
from msgspec.structs import asdict

from efs.bundle import format1, schema
from efs.bundle.checks import Arrays, Shape, distinct, require, selection
from efs.bundle.format2 import markers_by_stored_values
from efs.bundle.model import decode_model
from efs.bundle.schema import converted
from efs.core.network import answers
from efs.data.design import Design
from efs.data.facts.covariates import Covariates
from efs.errors import Finding
from efs.methods.registry import COVARIATES_ALONE, GATED, PAPER, PLAIN, RECOMMENDED
from efs.outcomes import Classes, Outcome, Survival, Values
from efs.study.fingerprint import Fingerprint
from efs.study.fitting.fold import Fold
from efs.study.fitting.model import Model
from efs.study.fitting.panel import Panel
from efs.study.fitting.procedure import TOGETHER
from efs.study.fitting.splits import blocks_for
from efs.study.markers.table import COLUMNS, Markers
from efs.study.scoring.bridge import Bridge
from efs.study.scoring.comparison import Comparison
from efs.study.scoring.evaluation import Evaluation, entries
from efs.study.scoring.held_out import having
from efs.study.scoring.validation import Validation
from efs.study.settings import Settings
from efs.study.source import Source
from efs.study.study import Study


def decode(saved: schema.Manifest, arrays: Arrays) -> Study:
    settings = Settings.from_json(saved.settings)
    if any(code == "by-eye" for code, _ in saved.warning_codes):  # format 2 has only the warning
        settings = replace(settings, by_eye=True)
    design = _study_design(saved, arrays)
    comparison = _comparison(saved, arrays, design, settings)
    fold, row = entries([fold.test for fold in comparison.folds])
    read = arrays.shares if design.outcome.kind == "classes" else arrays.numbers
    probabilities = read("folds/probabilities", (len(row), design.outcome.n_outputs))
    if saved.version == 1:
        saved = format1.upgraded(saved, design, row, probabilities)
    require(
        saved.evaluation and (saved.permutations or saved.evaluation.rule != "permutations"),
        "evaluation",
    )
    require(len(saved.warning_codes) == len(saved.warnings), "warning_codes")
    figures = asdict(cast(schema.Evaluation, saved.evaluation))
    codes = saved.warning_codes
    require(figures["measure"] == design.outcome.measure, "evaluation")
    require(bool(figures["over_covariates"]) == bool(design.covariates), "evaluation")
    has_risk = saved.risk or any(each.risk for each in saved.validations)
    require(not has_risk or design.outcome.kind == "survival", "risk")
    for who in (saved.data.participants, *(each.participants for each in saved.validations)):
        require(not who or len({len(row) for row in who.table}) == 1, "participants")
    for shares in (saved.class_shares, *(each.class_shares for each in saved.validations)):
        require([*shares] in ([], saved.data.classes), "class_shares")
    panel = _panel(saved, arrays, design)
    study = converted(
        Study,
        saved,
        settings=settings,
        source=source_of(saved.data),
        design=design,
        comparison=replace(
            comparison, pooled=figures["rule"] != "first release", most=panel.n_ranked
        ),
        evaluation=Evaluation(fold, row, probabilities, [f.size for f in saved.folds], **figures),
        panel=panel,
        markers=_markers(saved, arrays, panel, design),
        fingerprint=_fingerprint(saved.data, arrays) if saved.fingerprint else None,
        warnings=tuple(
            Finding(c, text, o) for text, (c, o) in zip(saved.warnings, codes, strict=True)
        ),
        permuted=arrays.numbers("permuted", (saved.permutations,)) if saved.permutations else None,
        bridge=_bridge(saved.bridge, arrays, panel.model, design) if saved.bridge else None,
        validations=tuple(
            _validation(saved, arrays, k, panel.model) for k in range(len(saved.validations))
        ),
    )
    if saved.version == 1:
        return replace(study, methods_section=format1.methods_section(study)).with_diagnosis()
    if test := saved.diagnosis:
        wanted = bool(settings.specificity or settings.sensitivity)
        require(len(study.classes) == 2 and test.positive in study.classes, "diagnosis")
        require(wanted == (test.threshold is not None), "diagnosis")
    require(bool(saved.sites) == settings.by_sites, "sites")
    require(saved.methods_section, "account")
    return study


def source_of(saved: schema.Data) -> Source:
    require(distinct(saved.features) and len(saved.descriptions) == len(saved.features), "features")
    require(len(saved.symbols) == len(saved.features), "symbols")
    ends = [0, *(end for _, end in saved.tables.values())]
    require([*saved.tables.values()] == [*pairwise(ends)] and distinct(ends), "tables")
    require(ends[-1] in (0, len(saved.features)), "tables")
    return converted(Source, saved)


def _study_design(manifest: schema.Manifest, arrays: Arrays) -> Design:
    saved = manifest.data
    n = len(manifest.data.samples)
    # In an array of text, every sample takes the room of the longest name.
    require(n * max(map(len, [*saved.sites, *saved.classes]), default=0) < 50_000_000, "data")
    design = _design(saved, arrays, "data", n)
    if saved.outcome == "classes":
        present = len(np.unique(design.outcome.numbers))
        require(distinct(saved.classes) and 1 < present == len(saved.classes), "classes")
    require(len(saved.sites) == (0 if saved.site_column is None else n), "sites")
    test_mask = arrays.positions("data/split", 2, (n,)) > 0 if manifest.own_split else None
    design = replace(
        _with_missing_tables(design, manifest.missing_tables), tables=tuple(saved.tables)
    )
    return replace(
        design, test_mask=test_mask, sites=np.array(saved.sites) if saved.sites else None
    )


def _with_missing_tables(design: Design, missing_tables: list[int]) -> Design:
    require(len(missing_tables) in (0, len(design)), "patterns")
    return replace(design, missing_tables=np.array(missing_tables)) if missing_tables else design


def _design(saved: schema.Data, arrays: Arrays, folder: str, n: int) -> Design:
    name = f"{folder}/{saved.outcome}"
    covariates = None
    if levels := saved.covariates:
        width = sum(max(len(known), 1) for known in levels.values())
        covariates = Covariates(levels, arrays.numbers(f"{folder}/covariates", (n, width), False))
    if saved.outcome == "classes":
        numbers = arrays.positions(name, len(saved.classes), (n,))
    else:
        numbers = arrays.numbers(name, (n, 2) if saved.outcome == "survival" else (n,))
    outcome = outcome_of(saved, numbers)
    return Design(outcome, arrays.positions(f"{folder}/subjects", 2**31, (n,)), None, covariates)


def outcome_of(saved: schema.Data, numbers: np.ndarray) -> Outcome:
    """Rebuild an outcome from its `numbers`."""
    match saved.outcome:
        case "classes":
            return Classes(saved.classes, numbers, saved.label_name)
        case "value":
            return Values(saved.label_name, numbers, saved.options.log_value)
        case "survival":
            times, states = numbers.reshape(-1, 2).T
            competing = states == 2 if (states == 2).any() else None
            unit = saved.options.time_unit or ""
            return Survival(saved.label_name, times, states == 1, unit, competing)
    assert_never(saved.outcome)


def _validation(manifest: schema.Manifest, arrays: Arrays, number: int, model: Model) -> Validation:
    saved = manifest.validations[number]
    folder = f"validation/{number}"
    n = len(saved.sample_names)
    found = sum(marker.by != "absent" for marker in saved.markers)
    design = _design(manifest.data, arrays, folder, n)
    require(
        design.outcome.varies and (saved.bridged or len(saved.markers) == manifest.panel.size),
        folder,
    )
    require(all((m.by == "absent") != bool(m.found_as) for m in saved.markers), "markers")
    require(not saved.diagnosis or saved.diagnosis.positive in manifest.data.classes, folder)
    outputs = arrays.numbers(f"{folder}/outputs", (n, design.outcome.n_outputs))
    offsets = model.offset(design.covariates.values if design.covariates else None)
    require(all(len(places) == n for _, places in saved.groups.values()), folder)
    stated = asdict(saved)
    design = _with_missing_tables(design, stated.pop("missing_tables"))
    if sites := stated.pop("sites"):
        require(len(sites) == n and n * max(map(len, sites)) < 50_000_000, folder)
        design = replace(design, sites=np.array(sites))
    stated["evaluation"] = Evaluation(
        *entries([np.arange(n)]), outputs, [1], **asdict(saved.evaluation)
    )
    values = arrays.numbers(f"{folder}/values", (n, found), finite=False)
    if manifest.version < 4:
        stated["prevalence"] = Settings.from_json(manifest.settings).prevalence
    return Validation(**stated, design=design, values=values, offsets=offsets)


def _predictions(arrays: Arrays, name: str, outcome: Outcome, shape: Shape) -> np.ndarray:
    if outcome.kind == "classes":
        return arrays.positions(name, outcome.n_outputs, shape)
    return arrays.numbers(name, shape)


def _comparison(
    saved: schema.Manifest, arrays: Arrays, design: Design, settings: Settings
) -> Comparison:
    outcome = design.outcome
    n_samples = len(outcome)
    n_features = len(saved.data.features)
    methods = settings.methods
    sizes = selection(saved.sizes, n_features + 1, "sizes").tolist()
    require(sizes == sorted(sizes), "sizes")

    tests = [selection(fold.test, n_samples, "test") for fold in saved.folds]
    require(max(map(len, tests)) < n_samples, "folds")
    total = sum(map(len, tests))
    rows = dict.fromkeys(methods, len(sizes)) | ({GATED: 1, PLAIN: 1} if PAPER in methods else {})
    rows |= {COVARIATES_ALONE: 1} if saved.data.covariates else {}
    predictions = {m: _predictions(arrays, f"folds/{m}", outcome, (rows[m], total)) for m in rows}
    outputs = {}
    if candidates := saved.evaluation and saved.evaluation.candidates:
        require({*candidates} <= {*sizes} and saved.panel.size in candidates, "candidates")
        shape = len(sizes), total, outcome.n_outputs
        outputs = dict(zip(sizes, arrays.numbers("folds/outputs", shape), strict=True))

    by_table = {
        name: arrays.numbers(f"folds/tables/{number}", (len(sizes), total, outcome.n_outputs))
        for number, name in enumerate(saved.tables)
    }
    table = saved.evaluation.table if saved.evaluation else None
    require(table in by_table if by_table else table is None, "tables")
    require(
        {*by_table} <= {TOGETHER, *saved.data.tables} and (TOGETHER in by_table or not by_table),
        "tables",
    )
    offsets = None
    gain = saved.evaluation and saved.evaluation.over_covariates
    if gain and gain.p_value is not None:
        offsets = arrays.numbers("folds/offsets", (total, outcome.n_outputs))

    folds = []
    start = 0
    for fold, test in zip(saved.folds, tests, strict=True):
        require(fold.size in sizes and fold.rankings.keys() == set(methods), "folds")
        span = slice(start, start := start + len(test))
        rankings = {m: selection(fold.rankings[m], n_features, "rankings") for m in methods}
        predicted = {m: each[:, span] for m, each in predictions.items()}
        folds.append(
            Fold(
                test,
                rankings,
                predicted,
                fold.collapsed,
                {size: o[span] for size, o in outputs.items()},
                None if offsets is None else offsets[span],
                {
                    name: _of_a_table(
                        test,
                        selection(fold.tables.get(name, []), n_features, "tables"),
                        dict(zip(sizes, own[:, span], strict=True)),
                    )
                    for name, own in by_table.items()
                },
            )
        )
    blocks = blocks_for(design, settings) if saved.within_sites or settings.by_sites else None
    blocks = blocks and blocks.counting(having(design, table))
    return Comparison(outcome, sizes, folds, True, blocks, settings.model == "linear")


def _of_a_table(test: np.ndarray, ranking: np.ndarray, outputs: dict[int, np.ndarray]) -> Fold:
    predictions = answers(np.array([*outputs.values()]))
    return Fold(test, {RECOMMENDED: ranking}, {RECOMMENDED: predictions}, False, outputs)


def _panel(manifest: schema.Manifest, arrays: Arrays, design: Design) -> Panel:
    saved = manifest.panel
    n_features = len(manifest.data.features)
    ranking = arrays.selection("panel/ranking", n_features)
    require(1 <= saved.size <= len(ranking), "size")
    shown = arrays.selection("panel/shown", n_features)
    chosen = set(ranking[: saved.size].tolist())
    held = set(shown.tolist())
    require(chosen <= held, "panel/shown")
    values = arrays.numbers("panel/values", (len(design), len(shown)), finite=False)
    require(np.isfinite(values).any(axis=0).all() and not np.isinf(values).any(), "panel/values")
    require(all(i != j and {i, j} <= chosen for i, j in saved.pairs), "pairs")
    require(len(saved.stand_ins) == len(saved.copies) == saved.size, "stand_ins")
    require(all(i < n_features for found in saved.copies for i in found), "copies")
    require(all(i in held for found in saved.stand_ins for i, _ in found), "stand_ins")
    width = design.covariates.values.shape[1] if design.covariates else 0
    model = decode_model(manifest.model, arrays, design.outcome.n_outputs, width, n_features)
    require(set(model.preparation.columns.tolist()) == chosen, "model/features")
    scores = arrays.numbers("panel/scores", ranking.shape, finite=False)
    return converted(
        Panel, saved, ranking=ranking, scores=scores, model=model, shown=shown, values=values
    )


def _markers(saved: schema.Manifest, arrays: Arrays, panel: Panel, design: Design) -> Markers:
    if saved.effects is None:
        return markers_by_stored_values(panel, design)
    figures = arrays.numbers("panel/effects", (panel.size, len(COLUMNS)), finite=False)
    table = pd.DataFrame(figures, panel.features, COLUMNS)
    require(table["highest"].dropna().isin(range(design.outcome.n_outputs)).all(), "panel/effects")
    return Markers(table, saved.effects, design)


def _bridge(saved: schema.Bridge, arrays: Arrays, model: Model, design: Design) -> Bridge:
    source = source_of(saved.data)
    own = Arrays(lambda name, most: arrays.load(f"bridge/{name}", most))
    width = design.covariates.values.shape[1] if design.covariates else 0
    reading = decode_model(saved.model, own, design.outcome.n_outputs, width, len(source.features))
    shape = reading.preparation.columns.shape
    inputs = own.positions("inputs", len(model.preparation.columns), shape)
    slope = own.numbers("slope", shape)
    require(slope.all() and distinct(inputs), "bridge")
    values = np.zeros((0, *shape), np.float32)
    if source.samples:
        values = own.numbers("values", (len(source.samples), *shape), finite=False)
    intercept = own.numbers("intercept", shape)
    return Bridge(
        source,
        reading,
        inputs,
        slope,
        intercept,
        values,
        saved.adjustments,
        saved.samples,
        saved.warnings,
    )


def _fingerprint(saved: schema.Data, arrays: Arrays) -> Fingerprint:
    features = arrays.selection("fingerprint/features", len(saved.features))
    quartiles = arrays.numbers("fingerprint/quartiles", (3, len(features)))
    quarters = arrays.positions("fingerprint/quarters", 4, (len(saved.samples), len(features)))
    return Fingerprint(features, quartiles, quarters)
