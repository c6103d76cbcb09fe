"""The methods paragraph, and the command that repeats the study."""

import re
import tomllib
from importlib.resources import files
from typing import NamedTuple

from efs.outcomes import Survival
from efs.study.external.rescaling import RESCALING
from efs.study.scoring.signature_words import signature_methods
from efs.study.scoring.validation import Validation
from efs.study.study import Study
from efs.wording import counted, sentences

REFERENCES = tomllib.loads((files("efs.report") / "templates/references.toml").read_text("utf-8"))
_CITATION = re.compile(rf"\(({'|'.join(map(re.escape, REFERENCES))})\)")


class Methods(NamedTuple):
    paragraphs: list[str]
    references: list[str]

    def __str__(self) -> str:
        numbered = (f"{number}. {each}" for number, each in enumerate(self.references, 1))
        return "\n\n".join([*self.paragraphs, "\n".join(numbered)])


def methods_of(study: Study) -> Methods:
    """The stored account, and what was done with the study since."""
    versions = ", ".join(f"{name} {version}" for name, version in study.versions.items())
    parts = [
        study.methods_section.methods,
        sentences(
            _probabilities(study), _beside_covariates(study), _ratios(study), _permutations(study)
        ),
        sentences(*(_validation(study, each) for each in study.validations)),
        f"The analysis used {versions}. The seed was {study.settings.seed}.",
    ]
    text = "\n\n".join(filter(None, parts))
    cited = [*dict.fromkeys(_CITATION.findall(text))]
    text = _CITATION.sub(lambda found: f"[{cited.index(found[1]) + 1}]", text)
    return Methods(text.split("\n\n"), [REFERENCES[name] for name in cited])


def _probabilities(study: Study) -> str:
    if not (forecasts := study.forecasts):
        return ""
    if study.risk and isinstance(outcome := study.design.outcome, Survival):
        rule = "Efron" if outcome.is_coarse else "Breslow"
        model = f"a Cox model of the held-out scores, with {rule}'s baseline hazard"
        if study.risk.competing:
            model = (
                "the cumulative incidence of two cause-specific Cox models: one of the event on "
                "the held-out scores, and one of the competing event on those scores"
                f"{' and the covariates' if study.design.covariates else ''}"
            )
        return sentences(
            f"The risk of {forecasts.event} came from {model}.",
            "Its time-dependent AUC (Uno and others 2007), Brier score (Graf and others 1999), "
            "calibration and net benefit (Vickers and Elkin 2006) were weighted by the inverse "
            "probability of censoring.",
            study.risk.competing and "In those, a competing event counted as a known non-event.",
        )
    assert study.diagnosis
    whose = "a" if study.settings.prevalence else "the sample's"
    return sentences(
        "The Brier score, calibration and net benefit (Vickers and Elkin 2006) were assessed at "
        f"{whose} prevalence of {100 * forecasts.share:.3g}%.",
        study.diagnosis.threshold is not None
        and "The threshold was set on the held-out outputs, and afresh in each bootstrap draw.",
    )


def _beside_covariates(study: Study) -> str:
    if not study.held_out.of_covariates:
        return ""
    return sentences(
        "The covariates alone were judged in the same folds and in the same way.",
        study.design.outcome.kind == "survival"
        and "Hazard ratios took tied times by Breslow's rule, and proportional hazards were "
        "checked with Schoenfeld's residuals against the rank of time "
        "(Grambsch and Therneau 1994).",
    )


def _ratios(study: Study) -> str:
    if study.design.outcome.kind != "survival" and not study.design.covariates:
        return ""
    return (
        "The variance of each effect of a held-out score was doubled, since samples were in each "
        "other's training sets."
    )


def _permutations(study: Study) -> str:
    if study.permuted is None:
        return ""
    grouped = study.design.n_subjects < len(study.design)
    how = " (between subjects, or within those whose outcome varied)" if grouped else ""
    shuffles = counted(len(study.permuted), "shuffle")
    return f"A permutation test repeated the whole procedure on {shuffles} of the outcomes{how}."


def _validation(study: Study, validation: Validation) -> str:
    markers = validation.markers
    signatures = signature_methods(validation.signatures, is_external=True)
    if signatures and signature_methods(validation.signatures) == signature_methods(
        study.signatures
    ):
        signatures = "Signatures were scored as above, in a cross-validation within that cohort."
    lacking = f"{len(validation.absent):,} markers" if validation.absent[1:] else "marker"
    return sentences(
        f"The final model was applied to {counted(validation.samples, 'sample')} of "
        f"{validation.name}, with intervals from 1,000 bootstrap draws of its subjects.",
        any(marker.by == "symbol" for marker in markers) and "Markers were matched by gene symbol.",
        any(marker.by == "orthologue" for marker in markers)
        and "Markers were matched to another species' genes by their orthologues (HCOP, 2022).",
        validation.absent
        and f"The model was first refitted to the training samples without the {lacking} that this "
        "cohort lacked.",
        any(RESCALING in text for text in validation.adjustments)
        and "Each marker was rescaled to its training mean and standard deviation, without use of "
        "the outcomes.",
        validation.bridged and "Values were put on the training scale by a separate bridging set.",
        signatures,
    )


def rerun_command(study: Study) -> str:
    """The files' names are in settings.json, since no quoting suits every shell.

    DATA stands for data that came from no file.
    """
    words = ["efs run" if study.source.files else "efs run DATA", "--settings settings.json"]
    if study.permuted is not None and len(study.permuted) >= study.fewest_shuffles:
        words += ["--permutations", str(len(study.permuted))]
    return " ".join([*words, "--out", "rerun.zip"])
