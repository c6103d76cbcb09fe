"""What is asked of a data set, in one sentence."""

from efs.data.design import Design
from efs.data.options import ReadOptions
from efs.outcomes import Classes, Survival
from efs.wording import counted, listed, quoted


def question_of(design: Design, options: ReadOptions) -> str:
    outcome = design.outcome
    if isinstance(outcome, Classes):
        names = listed(outcome.names, last="or")
        what = names if outcome.n_outputs <= 4 else f"one of {outcome.n_outputs} classes"
    elif isinstance(outcome, Survival):
        what = f"{quoted(str(options.event))}, by {outcome.unit or quoted(outcome.name)},"
    else:
        what = outcome.title
    text = f"Predict {what} in {counted(len(design), 'sample')}"
    if design.n_subjects < len(design):
        text += f" from {counted(design.n_subjects, 'subject')}"
    if design.sites is not None:
        text += f" at {counted(len(design.site_rows), 'site')}"
    if options.baseline:
        text += f", by the change from {quoted(options.baseline)}"
    if design.covariates:
        text += f", beyond {listed(design.covariates.levels)}"
    return f"{text}."
