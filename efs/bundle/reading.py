"""A study from the JSON and arrays of any format, checked so that no page can trip on it."""

from dataclasses import fields, replace
from typing import TypeVar, cast

import numpy as np
from msgspec.structs import asdict

from efs.bundle import format1, schema
from efs.bundle.checks import Arrays, distinct, require, selection
from efs.core.network import Network
from efs.data.covariates import Covariates
from efs.data.design import Design
from efs.data.preparation import Preparation, Recipe
from efs.data.preparation.depth import LibrarySize, MedianRatio
from efs.data.preparation.scaling import Scaling
from efs.data.preparation.step import Step
from efs.errors import Finding
from efs.methods.baseline import Baseline
from efs.methods.registry import BASELINE, GATED, PAPER, PLAIN
from efs.outcomes import Classes, Outcome, Survival, Values
from efs.study.comparison import Comparison
from efs.study.evaluation import Evaluation, entries
from efs.study.fold import Fold
from efs.study.panel import Panel
from efs.study.settings import Settings
from efs.study.source import Source
from efs.study.study import Account, Study

S = TypeVar("S", bound=Step)


def decode(saved: schema.Manifest, arrays: Arrays) -> Study:
    settings, design = Settings.from_json(saved.settings), _design(saved, arrays)
    comparison = _comparison(saved, arrays, design.outcome, settings.methods)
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
    figures, codes = asdict(cast(schema.Evaluation, saved.evaluation)), saved.warning_codes
    require(figures["measure"] == design.outcome.measure, "evaluation")
    require(bool(figures["baseline"]) == bool(design.covariates), "evaluation")
    study = Study(
        settings=settings,
        source=_source(saved.data),
        design=design,
        comparison=replace(comparison, pooled=figures["rule"] != "first release"),
        evaluation=Evaluation(fold, row, probabilities, [f.size for f in saved.folds], **figures),
        panel=_panel(saved, arrays, design),
        warnings=tuple(
            Finding(c, text, o) for text, (c, o) in zip(saved.warnings, codes, strict=True)
        ),
        permuted=arrays.numbers("permuted", (saved.permutations,)) if saved.permutations else None,
        versions=saved.versions,
    )
    if saved.version == 1:
        return replace(study, account=format1.account(study))
    require(saved.account.keys() == set(Account._fields), "account")
    return replace(study, account=Account(**saved.account))


def _source(saved: schema.Data) -> Source:
    require(distinct(saved.features) and len(saved.descriptions) == len(saved.features), "features")
    return Source(**{field.name: getattr(saved, field.name) for field in fields(Source)})


def _design(manifest: schema.Manifest, arrays: Arrays) -> Design:
    saved, shape = manifest.data, (len(manifest.data.samples),)
    subjects = arrays.positions("data/subjects", 2**31, shape)
    test_mask = arrays.positions("data/split", 2, shape) > 0 if manifest.own_split else None
    covariates = None
    if levels := saved.covariates:
        width = sum(max(len(known), 1) for known in levels.values())
        covariates = Covariates(levels, arrays.numbers("data/covariates", (*shape, width), False))
    return Design(_outcome(saved, arrays), subjects, test_mask, covariates)


def _outcome(saved: schema.Data, arrays: Arrays) -> Outcome:
    n = len(saved.samples)
    if saved.outcome == "value":
        return Values(saved.label_name, arrays.numbers("data/value", (n,)), saved.options.log_value)
    if saved.outcome == "survival":
        times, events = arrays.numbers("data/survival", (n, 2)).T
        return Survival(saved.label_name, times, events > 0)
    y = arrays.positions("data/classes", len(saved.classes), (n,))
    require(distinct(saved.classes) and 1 < len(np.unique(y)) == len(saved.classes), "classes")
    return Classes(saved.classes, y)


def _comparison(
    saved: schema.Manifest, arrays: Arrays, outcome: Outcome, methods: tuple[str, ...]
) -> Comparison:
    n_samples, n_features, n_classes = len(outcome), len(saved.data.features), outcome.n_outputs
    sizes = selection(saved.sizes, n_features + 1, "sizes").tolist()
    require(sizes == sorted(sizes), "sizes")

    tests = [selection(fold.test, n_samples, "test") for fold in saved.folds]
    require(max(map(len, tests)) < n_samples, "folds")
    total = sum(map(len, tests))
    rows = dict.fromkeys(methods, len(sizes)) | ({GATED: 1, PLAIN: 1} if PAPER in methods else {})
    rows |= {BASELINE: 1} if saved.data.covariates else {}
    predictions = {
        m: arrays.positions(f"folds/{m}", n_classes, (rows[m], total))
        if outcome.kind == "classes"
        else arrays.numbers(f"folds/{m}", (rows[m], total))
        for m in rows
    }

    folds, start = [], 0
    for fold, test in zip(saved.folds, tests, strict=True):
        require(fold.size in sizes and fold.rankings.keys() == set(methods), "folds")
        span = slice(start, start := start + len(test))
        rankings = {m: selection(fold.rankings[m], n_features, "rankings") for m in methods}
        answers = {m: predicted[:, span] for m, predicted in predictions.items()}
        folds.append(Fold(test, rankings, answers, fold.collapsed))
    return Comparison(outcome, sizes, folds)


def _panel(manifest: schema.Manifest, arrays: Arrays, design: Design) -> Panel:
    saved, model, data = manifest.panel, manifest.model, manifest.data
    ranking = arrays.selection("panel/ranking", len(data.features))
    size, pairs, stand_ins = saved.size, saved.pairs, saved.stand_ins
    require(1 <= size <= len(ranking), "size")
    shown = arrays.selection("panel/shown", len(data.features))
    chosen, held = set(ranking[:size].tolist()), set(shown.tolist())
    require(chosen <= held, "panel/shown")
    values = arrays.numbers("panel/values", (len(data.samples), len(shown)), finite=False)
    require(np.isfinite(values).any(axis=0).all() and not np.isinf(values).any(), "panel/values")

    require(all(i != j and {i, j} <= chosen for i, j in pairs), "pairs")
    require(len(stand_ins) == len(saved.copies) == size, "stand_ins")
    require(all(i < len(data.features) for found in saved.copies for i in found), "copies")
    require(all(i in held for found in stand_ins for i, _ in found), "stand_ins")

    preparation = _preparation(model, arrays, len(data.features))
    require(set(preparation.columns.tolist()) == chosen, "model/features")
    return Panel(
        size=size,
        ranking=ranking,
        scores=arrays.numbers("panel/scores", ranking.shape, finite=False),
        explanation=saved.explanation,
        pairs=pairs,
        stand_ins=stand_ins,
        copies=saved.copies,
        preparation=preparation,
        model=_network(model, arrays, size, design.outcome.n_outputs),
        shown=shown,
        values=values,
        baseline=_baseline(arrays, design, size),
    )


def _baseline(arrays: Arrays, design: Design, size: int) -> Baseline | None:
    if not design.covariates:
        return None
    k = design.covariates.values.shape[1]
    shapes = (k,), (k,), (design.outcome.n_outputs, k + 1), (k, size), (size,)
    named = zip(fields(Baseline), shapes, strict=True)
    baseline = Baseline(*(arrays.numbers(f"baseline/{f.name}", shape) for f, shape in named))
    require(baseline.scale.min() > 0 and baseline.spread.min() > 0, "baseline")
    return baseline


def _preparation(model: schema.Model, arrays: Arrays, n_features: int) -> Preparation:
    columns = arrays.selection("model/features", n_features)
    recipe = Recipe(model.preparation, model.missing, model.normalise, model.ct)

    def learned(step: type[S]) -> S:
        found = {f.name: arrays.numbers(f"model/{f.name}", columns.shape) for f in fields(step)}
        require(all(found[name].min() > 0 for name in {"offset", "scale"} & {*found}), "model")
        return step(**found)

    depth: LibrarySize | MedianRatio | None = LibrarySize() if recipe.kind == "counts" else None
    if recipe.normalise == "median":
        reference = arrays.selection("model/profile_features", n_features)
        profile = arrays.numbers("model/profile", reference.shape)
        depth = MedianRatio(reference, profile, recipe.kind == "none")
    return Preparation(recipe, columns, depth, tuple(map(learned, recipe.steps)), learned(Scaling))


def _network(model: schema.Model, arrays: Arrays, size: int, n_classes: int) -> Network:
    inputs = arrays.selection("model/inputs", size)
    require((np.diff(inputs) > 0).all(), "model/inputs")
    W = arrays.numbers("model/W", (None, len(inputs)))
    return Network(
        features=inputs,
        alpha=arrays.numbers("model/alpha", inputs.shape),
        W=W,
        b=arrays.numbers("model/b", (len(W),)),
        V=arrays.numbers("model/V", (n_classes, len(W))),
        b_out=arrays.numbers("model/b_out", (n_classes,)),
        activation=model.activation,
        output_activation=model.output_activation,
        softens=model.softens,
    )
