"""The methods paragraph, and the command that repeats the study."""

from efs.study.study import Study
from efs.wording import counted


def methods_paragraph(study: Study) -> str:
    text = study.account.methods
    if study.permuted is not None:
        grouped = study.design.n_subjects < len(study.design)
        how = " (between subjects, or within those whose outcome varies)" if grouped else ""
        text += (
            f" A permutation test repeated the whole procedure on "
            f"{counted(len(study.permuted), 'shuffle')} of the outcomes{how}."
        )
    if (test := study.diagnosis) and test.threshold is not None:
        text += (
            " The threshold was set on the held-out outputs, and set afresh in each bootstrap draw "
            "before sensitivity and specificity were scored on those left out."
        )
    for validation in study.validations:
        text += (
            f" The final model was then applied to {counted(validation.samples, 'sample')} of "
            f"{validation.name}. {' '.join(validation.adjustments) or 'Nothing was adjusted.'}"
        )
    versions = ", ".join(f"{name} {version}" for name, version in study.versions.items())
    return (
        f"{text} The seed was {study.settings.seed}. Software: {versions}. SHA-256 of the data as "
        f"read: {study.source.checksum}."
    )


def rerun_command(study: Study) -> str:
    """The files' names are in settings.json, since no quoting suits every shell.

    DATA stands for data that came from no file.
    """
    words = ["efs run" if study.source.files else "efs run DATA", "--settings settings.json"]
    if study.permuted is not None and len(study.permuted) >= study.fewest_shuffles:
        words += ["--permutations", str(len(study.permuted))]
    return " ".join([*words, "--out", "rerun.zip"])
