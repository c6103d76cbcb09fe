"""Format 1 holds no verdict, so this works it out as the first release did. Do not improve it."""

import re

import numpy as np
from msgspec.structs import replace
from scipy.special import ndtri

from efs.bundle import schema
from efs.data.design import Design
from efs.methods.complements import NEAR_COPY
from efs.study.results import MethodsSection
from efs.study.scoring.evaluation import wilson_interval
from efs.study.study import Study
from efs.study.views.findings import PINNED_OR_EXCLUDED
from efs.study.views.methods_section import methods_section_with
from efs.wording import sentences

_SYMBOL = re.compile(r"^[A-Z][\w.-]*(?=: |$)")  # as in "ZYX: zyxin"


def upgraded(
    saved: schema.Manifest, design: Design, row: np.ndarray, probabilities: np.ndarray
) -> schema.Manifest:
    features = saved.data.features
    stand_ins = saved.panel.stand_ins
    repeats = any("feature name" in w and "came more than once" in w for w in saved.warnings)
    repeated = tuple(name[:-3] for name in features if repeats and name.endswith("__2"))
    symbols = ["".join(_SYMBOL.findall(text)) for text in saved.data.descriptions]
    copies = [[i for i, r in found if abs(r) >= NEAR_COPY] for found in stand_ins]
    return replace(
        saved,
        data=replace(saved.data, repeated=repeated, symbols=symbols),
        panel=replace(saved.panel, copies=copies),
        evaluation=_evaluation(design, row, probabilities.argmax(axis=1)),
        warning_codes=[
            ("steered" if text == PINNED_OR_EXCLUDED else "", None) for text in saved.warnings
        ],
    )


def _evaluation(design: Design, row: np.ndarray, predicted: np.ndarray) -> schema.Evaluation:
    rows, entry_of, times = np.unique(row, return_inverse=True, return_counts=True)
    right = np.bincount(entry_of, predicted == design.outcome.categories.y[row]) / times
    y = np.unique(design.outcome.categories.y[rows], return_inverse=True)[1]
    accuracy = float(np.mean(np.bincount(y, right) / np.bincount(y)))
    subjects = np.array([len(set(design.subjects[rows][y == k])) for k in range(y.max() + 1)])
    count = len(subjects) ** 2 / (1 / subjects).sum()
    chance = 1 / len(subjects)
    low = wilson_interval(accuracy, count)[0]
    margin = accuracy + 0.6 * ndtri(0.975) / count**0.5
    interval = low, float(min(wilson_interval(accuracy, count / 4)[1], margin))
    figures = accuracy, accuracy, interval, chance, low > chance
    return schema.Evaluation("balanced_accuracy", *figures, "first release")


def methods_section(study: Study) -> MethodsSection:
    size = (
        f"The panel's size was {study.panel.size:,}; the user had set it to {study.settings.size}."
    )
    if study.settings.size is None:
        size = (
            "Each fit chose its own size: the smallest within one standard error of the best in 3 "
            "inner folds, or a fixed one where a class was too small for them. The final fit's was "
            f"{study.panel.size:,}."
        )
    estimate = (
        "The 95% interval is a Wilson interval on an effective number of subjects, c² / Σ(1/nₖ) "
        "for c classes with nₖ tested in each, widened above because the final panel was trained "
        "on all samples; a signal was claimed only if it lay above 1/c."
    )
    steps = (step.words for block in study.panel.model.preparation.blocks for step in block.steps)
    preparation = sentences(
        *steps,
        f"Of the {len(study.source.features):,} features, we ranked {len(study.panel.ranking):,}.",
        "Missing values were set to the feature's mean.",
    )
    return methods_section_with(study, preparation, size, estimate)
