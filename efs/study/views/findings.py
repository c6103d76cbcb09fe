"""What the reader of a study should know about how it ran."""

from collections.abc import Iterator
from math import factorial, prod

import numpy as np

from efs.data.audit import Audit
from efs.data.design import Design
from efs.data.vocabulary import BATCH
from efs.errors import Finding
from efs.methods.folds import MIN_SUBJECTS_FOR_INNER_FOLDS
from efs.study.results import Results
from efs.study.scoring.evaluation import FEW_SUBJECTS, SIGNIFICANCE
from efs.study.settings import Settings
from efs.study.views.verdict import alone_in_words, provisional
from efs.wording import capitalised, listed, quoted

PINNED_OR_EXCLUDED = (
    "Features were pinned or excluded. If they were chosen after looking at results from these "
    "samples, the accuracy is optimistic: confirm it on new samples."
)
BY_EYE = "A size chosen by eye overestimates the score: a high point of the curve is partly luck."
UNFINISHED = ("provisional", "no-rivals")


def unfinished(had: Settings, wanted: Settings) -> Finding:
    """Warn that a study was stopped. This is stored, so that no copy passes for the whole."""
    if had.repeats == wanted.repeats:
        return Finding("no-rivals", "The study was stopped after its verdict, before the rest.")
    return Finding("provisional", f"{provisional(had, wanted)} The study was stopped there.")


def study_findings(study: Results, audited: Audit) -> Iterator[Finding]:
    settings = study.settings
    design = study.design
    size = study.panel.size
    folds = study.comparison.folds
    group, fewest = design.limiting_group
    smallest = f"{capitalised(group)} has {fewest} independent samples"
    if leaks := [
        f"{quoted(n)}, {audited.leaks[n]}" for n in study.panel_names if n in audited.leaks
    ]:
        text = f"The panel includes {', and '.join(leaks)}"
        yield Finding("leak-in-panel", f"{text}, so its score says nothing about new samples.")
    if settings.splits == "folds" and fewest < settings.folds:
        yield Finding(
            "few-folds",
            f"{smallest}, so {fewest} folds were used, not {settings.folds}.",
        )
    if settings.splits == "own" and design.subjects_per_stratum.sum() < len(design):
        yield Finding(
            "own-split",
            "Test samples of subjects that are also in the training set were moved to training.",
        )
    yield from _site_findings(study)
    trained = (design.take(np.delete(np.arange(len(design)), fold.test)) for fold in folds)
    if min(each.limiting_group[1] for each in trained) < MIN_SUBJECTS_FOR_INNER_FOLDS:
        yield Finding(
            "few-subjects",
            f"{smallest}. Features that act together were not looked for in folds with under "
            f"{MIN_SUBJECTS_FOR_INNER_FOLDS} to train on. Expect another panel from other samples.",
        )
    if design.outcome.kind == "classes" and (ways := _ways_to_divide(design)) < 1 / SIGNIFICANCE:
        yield Finding(
            "few-ways",
            f"So few samples can be divided into such classes in only {ways} ways, so even a "
            "perfect score may well be luck. Take any panel as a guess.",
        )
    if settings.size is not None and size != settings.size:
        cause = "can be used" if size < settings.size else "are pinned"
        text = f"The size was set to {settings.size:,}, but {size:,} features {cause}"
        yield Finding("other-size", f"{text}, so the panel has {size:,}.", "size")
    if settings.size and settings.by_eye:
        yield Finding("by-eye", BY_EYE)
    if settings.pinned or settings.excluded:
        yield Finding("steered", PINNED_OR_EXCLUDED)
    if unusable := [name for name in settings.pinned if name not in study.panel_names]:
        yield unusable_pins(unusable)


def explanation_findings(
    study: Results, followers: dict[str, list[int]], gaps: list[int]
) -> Iterator[Finding]:
    """Warn of what explains the panel and yet leaves it its signal."""
    for each in study.explanations:
        if not each.panel_adds:
            yield Finding(
                "explained",
                f"The panel cannot be told apart from {alone_in_words(study, each)}. That is "
                "taken to follow from the outcome; if it may be a cause, "
                f"{'make it a covariate' if each.facts else 'do not rely on the panel'}.",
            )
    for fact, features in followers.items():
        if features:
            yield Finding(
                "explained",
                f"The panel shown does not allow for {quoted(fact)}, and these of its markers may "
                f"only follow that: {listed(map(study.source.label_of, features), most=50)}. Make "
                f"{quoted(fact)} a covariate before you choose assays.",
            )
    if gaps:
        yield Finding(
            "telling-gaps",
            "The score rests at least in part on which values are missing: gaps in "
            f"{listed(study.source.label_of(i) for i in gaps)} go with the outcome. Check that "
            "this is biology, and not how the samples were handled.",
        )


def _site_findings(study: Results) -> Iterator[Finding]:
    design = study.design
    subjects = study.source.subject_column
    if subjects and subjects in BATCH and design.n_subjects < FEW_SUBJECTS:
        yield Finding(
            "sites-as-subjects",
            f"{quoted(subjects)} is taken to name the subjects, of which there are then only "
            f"{design.n_subjects}. If those are sites, make it the site instead.",
            "site",
        )
    if design.sites is None or not study.settings.by_sites:
        return
    if rest := sorted({*design.sites} - {site.name for site in study.sites if site.counts}):
        yield Finding(
            "sites-left-out",
            f"The verdict leaves out {listed(rest, most=50)}: a site counts only if its own "
            "outcomes differ, and the other sites have every outcome to learn from.",
        )


def unusable_pins(names: list[str]) -> Finding:
    text = "Pinned, but left out as constant, too seldom seen or failing a filter"
    return Finding("unusable-pin", f"{text}: {listed(names, most=50)}.")


def _ways_to_divide(design: Design) -> int:
    """Count the ways to divide the subjects into classes of these sizes.

    Swapping two classes of the same size gives the same division.
    """
    sizes = design.subjects_per_stratum
    if (sizes == design.n_subjects).all():  # paired: classes are swapped within each subject
        return factorial(len(sizes)) ** (design.n_subjects - 1)
    repeats = [*sizes, *np.unique(sizes, return_counts=True)[1]]
    return factorial(sizes.sum()) // prod(map(factorial, repeats))
