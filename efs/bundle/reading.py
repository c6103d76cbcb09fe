"""A study from the JSON and arrays of format version 1, checked so that no page can trip on it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from efs.bundle.checks import (
    Arrays,
    distinct,
    named_texts,
    require,
    selection,
    text,
    texts,
    typed,
)
from efs.core.activations import ACTIVATIONS
from efs.core.network import Network
from efs.data.options import CHOICES, ReadOptions
from efs.data.preparation import Preparation
from efs.methods.table import GATED, PAPER, PLAIN
from efs.study.comparison import Comparison
from efs.study.fold import Fold
from efs.study.panel import Panel
from efs.study.settings import Settings
from efs.study.source import Source
from efs.study.study import Study

Saved = dict[str, Any]


def decode(saved: Saved, load_array: Callable[[str], np.ndarray]) -> Study:
    require(saved["version"] == 1, "version")
    arrays, settings = Arrays(load_array), Settings.from_json(saved["settings"])
    source = _source(saved["data"], arrays)
    permutations = typed(saved["permutations"], int, "permutations")
    return Study(
        settings=settings,
        source=source,
        warnings=tuple(texts(saved["warnings"], "warnings")),
        comparison=_comparison(saved, arrays, source, settings.methods),
        panel=_panel(saved["panel"], saved["model"], arrays, source),
        permuted=arrays.shares("permuted", (permutations,)) if permutations else None,
        versions=named_texts(saved["versions"], "versions"),
    )


def _source(saved: Saved, arrays: Arrays) -> Source:
    classes, samples, features, descriptions = (
        texts(saved[key], key) for key in ("classes", "samples", "features", "descriptions")
    )
    require(len(classes) >= 2 and distinct(classes), "classes")
    require(distinct(features) and len(descriptions) == len(features), "features")
    subject = saved["subject_column"]
    return Source(
        name=text(saved["name"], "name"),
        files=named_texts(saved["files"], "files"),
        options=ReadOptions.from_json(saved["read"]),
        checksum=text(saved["checksum"], "checksum"),
        label_name=text(saved["label_column"], "label_column"),
        classes=classes,
        samples=samples,
        groups=arrays.positions("data/subjects", 2**31, (len(samples),)),
        group_name=None if subject is None else text(subject, "subject_column"),
        features=features,
        descriptions=descriptions,
    )


def _comparison(
    saved: Saved, arrays: Arrays, source: Source, methods: tuple[str, ...]
) -> Comparison:
    n_samples, n_features, n_classes = map(len, (source.samples, source.features, source.classes))
    y = arrays.positions("data/classes", n_classes, (n_samples,))
    require(len(np.unique(y)) == n_classes, "data/classes")
    sizes = selection(saved["sizes"], n_features + 1, "sizes").tolist()
    require(sizes == sorted(sizes) and sizes[0] >= 1, "sizes")

    tests = [selection(fold["test"], n_samples, "test") for fold in saved["folds"]]
    require(tests and max(map(len, tests)) < n_samples, "folds")
    total = sum(map(len, tests))
    probabilities = arrays.shares("folds/probabilities", (total, n_classes))
    rows = dict.fromkeys(methods, len(sizes)) | ({GATED: 1, PLAIN: 1} if PAPER in methods else {})
    predictions = {m: arrays.positions(f"folds/{m}", n_classes, (rows[m], total)) for m in rows}

    folds, start = [], 0
    for fold, test in zip(saved["folds"], tests, strict=True):
        require(typed(fold["size"], int, "size") in sizes, "size")
        span = slice(start, start := start + len(test))
        folds.append(
            Fold(
                test=test,
                size=fold["size"],
                probabilities=probabilities[span],
                rankings={
                    m: selection(fold["rankings"][m], n_features, "rankings") for m in methods
                },
                predictions={m: predicted[:, span] for m, predicted in predictions.items()},
                collapsed=typed(fold["collapsed"], bool, "collapsed"),
            )
        )
    return Comparison(y, sizes, folds)


def _panel(saved: Saved, model: Saved, arrays: Arrays, source: Source) -> Panel:
    ranking = arrays.selection("panel/ranking", len(source.features))
    size = typed(saved["size"], int, "size")
    require(1 <= size <= len(ranking), "size")
    shown = arrays.selection("panel/shown", len(source.features))
    chosen, held = set(ranking[:size].tolist()), set(shown.tolist())
    require(chosen <= held, "panel/shown")
    values = arrays.numbers("panel/values", (len(source.samples), len(shown)), finite=False)
    require(np.isfinite(values).any(axis=0).all() and not np.isinf(values).any(), "panel/values")

    pairs = [(typed(i, int, "pairs"), typed(j, int, "pairs")) for i, j in saved["pairs"]]
    require(all(i != j and {i, j} <= chosen for i, j in pairs), "pairs")
    stand_ins = [
        [(typed(i, int, "stand_ins"), typed(r, float, "stand_ins")) for i, r in found]
        for found in saved["stand_ins"]
    ]
    require(len(stand_ins) == size, "stand_ins")
    require(all(i in held for found in stand_ins for i, _ in found), "stand_ins")

    preparation = _preparation(model, arrays, len(source.features))
    require(set(preparation.columns.tolist()) == chosen, "model/features")
    return Panel(
        size=size,
        ranking=ranking,
        scores=arrays.numbers("panel/scores", ranking.shape, finite=False),
        explanation=text(saved["explanation"], "explanation"),
        pairs=pairs,
        stand_ins=stand_ins,
        preparation=preparation,
        network=_network(model, arrays, size, len(source.classes)),
        shown=shown,
        values=values,
    )


def _preparation(model: Saved, arrays: Arrays, n_features: int) -> Preparation:
    require(model["preparation"] in CHOICES["prepare"], "preparation")
    columns = arrays.selection("model/features", n_features)
    offset, mean, scale = (
        arrays.numbers(f"model/{name}", columns.shape) for name in ("offset", "mean", "scale")
    )
    require(offset.min() > 0, "model/offset")
    require(scale.min() > 0, "model/scale")
    return Preparation(model["preparation"], columns, offset, mean, scale)


def _network(model: Saved, arrays: Arrays, size: int, n_classes: int) -> Network:
    for key in ("activation", "output_activation"):
        require(model[key] in ACTIVATIONS, key)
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
        activation=model["activation"],
        output_activation=model["output_activation"],
        softens=typed(model["softens"], bool, "softens"),
    )
