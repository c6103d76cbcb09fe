"""A panel's score in another cohort."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from efs.data.audit.subjects import find_subjects
from efs.data.dataset import Dataset
from efs.data.design import Design
from efs.errors import Finding, InputError
from efs.study.external.matching import Marker
from efs.study.external.new_facts import new_outcome
from efs.study.external.prediction import Prediction, calls
from efs.study.scoring.diagnosis import Diagnosis, diagnose
from efs.study.scoring.evaluation import FEW_SUBJECTS, Evaluation, evaluate
from efs.study.scoring.held_out import HeldOut
from efs.study.views.verdict import diagnosis_in_words, interval_in_words, rounded_gain
from efs.typecheck import to_json
from efs.wording import counted, listed, quoted

if TYPE_CHECKING:
    from efs.study.study import Study

_SUSPECTS = {
    "classes": "check whether the class names, or the values' direction, are reversed",
    "survival": "check whether the event's code, or the values' direction, is reversed",
    "value": "check the outcome's units, and the values' direction",
}


@dataclass(frozen=True, eq=False)
class Validation:
    name: str
    sample_names: list[str]  # of those that were scored
    design: Design
    markers: list[Marker]
    values: np.ndarray  # samples × the markers found: prepared, but not rescaled
    alone: np.ndarray | None  # what the covariates alone predict
    adjustments: tuple[str, ...]
    remarks: tuple[str, ...]  # the other warnings
    other_scale: bool  # the markers were on another scale, and were left so
    evaluation: Evaluation
    diagnosis: Diagnosis | None

    @property
    def estimate(self) -> float:
        return self.evaluation.estimate

    @property
    def interval(self) -> tuple[float, float]:
        return self.evaluation.interval

    @property
    def auc(self) -> float | None:
        return self.diagnosis.auc.value if self.diagnosis else None

    @property
    def samples(self) -> int:
        return len(self.sample_names)

    @property
    def absent(self) -> list[str]:
        return [marker.name for marker in self.markers if marker.by == "absent"]

    @property
    def warnings(self) -> tuple[str, ...]:
        return *self.remarks, *self.adjustments

    @property
    def held_out(self) -> HeldOut:
        outputs = self.evaluation.probabilities
        classes = self.design.outcome.groups.names
        return HeldOut.alone(self.design, outputs, calls(outputs, classes, self.diagnosis)[None], 0)

    @property
    def sentence(self) -> str:
        outcome = self.design.outcome
        found = self.evaluation
        text = "The scales differ and were left so, which may be what this measures. "
        text = text * self.other_scale + (
            f"In {counted(self.samples, 'sample')} of {self.name}, the panel gave "
            f"{outcome.in_words(found.estimate)} ({interval_in_words(outcome, found.interval)})"
        )
        test = self.diagnosis
        if test and test.threshold is not None:
            text += " at the study's threshold"
        if found.interval[1] < found.chance:
            text += f", which is worse than chance: {_SUSPECTS[outcome.kind]}"
        elif found.interval[0] <= found.chance and not (test and test.auc.low > 0.5):
            text += f", which does not beat chance, {outcome.shown(found.chance)}"
        if gain := found.baseline:
            added = rounded_gain(found, gain)
            text += (
                f". The covariates alone gave {outcome.shown(gain.estimate)}: a gain of "
                f"{outcome.shown(added, False)} ({interval_in_words(outcome, gain.gain_interval)})"
            )
        return f"{text}. {diagnosis_in_words(self.diagnosis) if self.diagnosis else ''}".strip()

    def summary(self) -> dict[str, Any]:
        """What `efs validate --json` prints."""
        names = "estimate", "interval", "auc", "samples", "absent"
        found = {"verdict": self.sentence, "measure": self.evaluation.measure}
        found |= to_json({name: getattr(self, name) for name in names})
        gain = self.evaluation.baseline
        return (
            found | {"warnings": [*self.warnings]} | ({"baseline": to_json(gain)} if gain else {})
        )

    def judged_as(self, study: Study) -> Validation:
        """By this study's positive class and threshold."""
        figures = _judge(study, self.design, self.evaluation.probabilities, self.alone)
        return replace(self, evaluation=figures[0], diagnosis=figures[1])


def validate(study: Study, dataset: Dataset, prediction: Prediction) -> Validation:
    new = prediction.transfer
    truth = prediction.truth
    fresh = np.flatnonzero(~new.seen[prediction.rows])
    if truth is None or not len(fresh) or not truth.take(fresh).varies:
        raise _refusal(study, dataset, prediction)
    rows = prediction.rows[fresh]
    varies = np.fmax.reduce(dataset.values[rows]) > np.fmin.reduce(dataset.values[rows])
    subjects, column, _ = find_subjects(dataset, rows, np.flatnonzero(varies))
    covariates = prediction.covariates and prediction.covariates.take(rows)
    design = Design(truth.take(fresh), subjects[rows], None, covariates).take(np.arange(len(rows)))
    alone = None if prediction.alone is None else prediction.alone[rows]
    said = [text for text in prediction.warnings if text not in prediction.adjustments]
    codes = {Finding.of(text).code: text for text in said}
    remarks = [text for text in (*said, *dataset.warnings) if text != codes.get("seen")]
    if new.seen.any():
        remarks.append(
            f"Left out {counted(new.seen.sum(), 'sample')} that the panel was trained on."
        )
    if column:
        count = counted(design.n_subjects, "subject")
        remarks.append(f"By {column}, the samples come from {count}, which the intervals count.")
    if design.n_subjects < FEW_SUBJECTS:
        remarks.append(f"With only {design.n_subjects} subjects, the interval is rough.")
    names = [
        f"{quoted(old)} as {quoted(new)}" for old, new in dataset.options.classes.items() if new
    ]
    renamed = [f"The cohort's classes were read so: {', '.join(names)}."] * bool(names)
    return Validation(
        dataset.name,
        [dataset.samples[row] for row in rows],
        design,
        new.markers,
        new.given[rows],
        alone,
        (*prediction.adjustments, *renamed),
        tuple(map(str, remarks)),
        "scale" in codes,
        *_judge(study, design, prediction.outputs[rows], alone),
    )


def _judge(
    study: Study, design: Design, outputs: np.ndarray, alone: np.ndarray | None
) -> tuple[Evaluation, Diagnosis | None]:
    test = study.diagnosis
    settings = study.settings
    predicted = np.array([calls(outputs, study.classes, test), *([] if alone is None else [alone])])
    found = evaluate(held := HeldOut.alone(design, outputs, predicted, settings.seed))
    return found, test and diagnose(held, test.positive, settings, found.estimate, test.threshold)


def _refusal(study: Study, dataset: Dataset, prediction: Prediction) -> InputError:
    if prediction.score is not None:
        return InputError(
            f"The panel was trained on these samples of {dataset.name}, so they are no validation. "
            "Give another cohort."
        )
    if not study.classes:
        new_outcome(study.source, dataset)  # raises its own question or refusal, if it has one
    causes = [text for text in prediction.warnings if Finding.of(text).code == "no-score"]
    if study.classes:
        wanted = f"two of the classes {listed(study.classes)}"
        option = "label"
    else:
        wanted = listed(study.source.options.outcome_headings)
        option = "value" if study.source.options.value else "time"
    text = f"A validation needs the samples' outcomes, and {dataset.name} does not give {wanted}."
    if prediction.labels is None:
        return InputError(
            " ".join([text, *causes, "Name the column, or add a sample sheet."]), option
        )
    if {*prediction.labels} - {*study.classes, ""}:
        causes.append(
            "If those are the study's classes under other names, say so on Predict, or with "
            "'classes' under 'read' in a settings file."
        )
    return InputError(" ".join([text, *causes]))
