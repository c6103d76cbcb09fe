"""A study as the JSON and arrays of format version 1.

Every key is spelled out, so that renaming a field in the code cannot change the format. A change
here needs a new `VERSION`, and reading.py must go on reading the old ones.
"""

from typing import Any

import numpy as np

from efs.study.fold import Fold
from efs.study.panel import Panel
from efs.study.source import Source
from efs.study.study import Study

FORMAT = "mlp-efs study"
VERSION = 1


def encode(study: Study) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    comparison, panel = study.comparison, study.panel
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "versions": study.versions,
        "settings": study.settings.to_json(),
        "warnings": study.warnings,
        "data": _data(study.source),
        "sizes": [int(size) for size in comparison.sizes],
        "folds": [_fold(fold) for fold in comparison.folds],
        "panel": _panel(panel),
        "model": {
            "preparation": panel.preparation.kind,
            "activation": panel.network.activation,
            "output_activation": panel.network.output_activation,
            "softens": panel.network.softens,
        },
        "permutations": 0 if study.permuted is None else len(study.permuted),
    }
    arrays = {"data/classes": comparison.y, "data/subjects": study.source.groups}
    arrays |= _fold_arrays(comparison.folds) | _panel_arrays(panel)
    if study.permuted is not None:
        arrays["permuted"] = study.permuted
    return manifest, arrays


def _data(source: Source) -> dict[str, Any]:
    return {
        "name": source.name,
        "files": source.files,
        "read": source.options.to_json(),
        "checksum": source.checksum,
        "label_column": source.label_name,
        "subject_column": source.group_name,
        "classes": source.classes,
        "samples": source.samples,
        "features": source.features,
        "descriptions": source.descriptions,
    }


def _fold(fold: Fold) -> dict[str, Any]:
    return {
        "test": fold.test.tolist(),
        "size": int(fold.size),
        "collapsed": bool(fold.collapsed),
        "rankings": {method: best.tolist() for method, best in fold.rankings.items()},
    }


def _fold_arrays(folds: list[Fold]) -> dict[str, np.ndarray]:
    """The folds' test samples, one fold after another."""
    return {"folds/probabilities": np.vstack([fold.probabilities for fold in folds])} | {
        f"folds/{method}": np.hstack([fold.predictions[method] for fold in folds])
        for method in folds[0].predictions
    }


def _panel(panel: Panel) -> dict[str, Any]:
    return {
        "size": int(panel.size),
        "explanation": panel.explanation,
        "pairs": panel.pairs,
        "stand_ins": panel.stand_ins,
    }


def _panel_arrays(panel: Panel) -> dict[str, np.ndarray]:
    preparation, network = panel.preparation, panel.network
    return {
        "panel/ranking": panel.ranking,
        "panel/scores": panel.scores,
        "panel/shown": panel.shown,
        "panel/values": panel.values,
        "model/features": preparation.columns,
        "model/offset": preparation.offset,
        "model/mean": preparation.mean,
        "model/scale": preparation.scale,
        "model/inputs": network.features,
        "model/alpha": network.alpha,
        "model/W": network.W,
        "model/b": network.b,
        "model/V": network.V,
        "model/b_out": network.b_out,
    }
