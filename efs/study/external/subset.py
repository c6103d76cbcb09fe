"""Which new samples are of the subset that the study asked about."""

from dataclasses import dataclass

import numpy as np

from efs.data.dataset import Dataset
from efs.data.facts.subset import exclusions
from efs.data.question import Question
from efs.data.vocabulary import find_heading
from efs.errors import Finding, InputError
from efs.study.source import Source
from efs.wording import counted, quoted


@dataclass(frozen=True, eq=False)
class Subset:
    causes: np.ndarray  # for each sample, why it is not scored; or ""
    in_words: str  # all the conditions that the others meet, the user's own too
    findings: list[Finding]
    problem: InputError | None = None  # why no sample is in it

    @property
    def inside(self) -> np.ndarray:
        return self.causes == ""


def subset_for(source: Source, dataset: Dataset) -> Subset:
    """Ask the study's conditions again, but for columns about which the user asks anew."""
    own = [condition.heading for condition in dataset.options.conditions]
    wanted = [c for c in source.options.conditions if not find_heading(c.heading, own)]
    kept = Question(only=tuple(str(c) for c in wanted if dataset.facts.find(c.heading)))
    findings = [
        Finding(
            "subset",
            f"The study was of samples where {condition.in_words}. {dataset.name} has no column "
            f"{quoted(condition.heading)}, so check that its samples are such.",
        )
        for condition in wanted
        if not dataset.facts.find(condition.heading)
    ]
    try:
        causes = exclusions(dataset.samples, dataset.facts, kept)
    except InputError as error:
        text = (
            f"The study was of samples {kept.subset_in_words}, and {dataset.name} does not show "
            f"such samples. {error.message} To use others, name them."
        )
        causes = np.full(len(dataset.samples), f"not known to be {kept.subset_in_words}", object)
        return Subset(causes, "", [Finding("subset", text, "only")], InputError(text, "only"))
    if count := np.sum(causes != ""):
        text = (
            f"The study was of samples {kept.subset_in_words}. The other "
            f"{counted(count, 'sample')} here get an answer, but the study does not vouch for it, "
            "and they are not scored."
        )
        findings.append(Finding("subset", text, "only"))
    both = Question(only=(*kept.only, *dataset.options.only))
    return Subset(causes, both.subset_in_words if both.only else "", findings)
