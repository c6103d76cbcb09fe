"""The tables that set a panel against the clinic, for a study and a validation alike."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from efs.outcomes import Survival, Values
from efs.outcomes.incidence import incidence, median_follow_up
from efs.study.results import Results
from efs.study.scoring.evaluation import SIGNIFICANCE
from efs.study.scoring.held_out import HeldOut
from efs.study.scoring.multivariable import PANEL, Term, multivariable
from efs.study.scoring.risk import groupings
from efs.study.scoring.validation import Validation
from efs.study.scoring.words import percent, ratio_in_words
from efs.wording import listed, quoted, sentences

MODELS = {"survival": "Cox model", "classes": "logistic regression", "value": "linear regression"}


class Table(NamedTuple):
    title: str
    cells: pd.DataFrame
    caption: str


def risk_groups_table(found: Results | Validation) -> Table | None:
    """Tabulate each risk group's observed risk by the horizon."""
    held = found.held_out
    if not isinstance(outcome := held.scored.outcome, Survival):
        return None
    rows = []
    for model, groups in groupings(held).items():
        for name, group in groups.sides.items():
            row = {"Grouped by": model, "Group": name, "Samples": f"{len(group):,}"}
            row["Events"] = f"{group.events.sum():,}"
            if group.competing is not None:
                row["Competing events"] = f"{group.competing.sum():,}"
            if found.risk:
                risk = incidence(group).by(found.risk.horizon)
                heading = f"Risk {outcome.by(found.risk.horizon)} (95% interval)"
                row[heading] = percent(risk) if risk else "not followed so long"
            rows.append(row)
    cells = pd.DataFrame(rows).drop(columns=[] if held.of_covariates else "Grouped by")
    everyone = held.design.outcome  # as in Table 1, and not only those who were scored
    assert isinstance(everyone, Survival)
    return Table("What happened in each risk group", cells, follow_up_in_words(everyone))


def follow_up_in_words(outcome: Survival) -> str:
    if (median := median_follow_up(outcome)) is None:
        return "Too few were censored to give a median follow-up."
    return f"The median follow-up was {outcome.span(median)}, by reverse Kaplan–Meier."


def multivariable_table(found: Results | Validation, units: Mapping[str, str]) -> Table | None:
    """Tabulate the panel's score and each covariate, each adjusted for the others."""
    held = found.held_out
    positive = found.diagnosis.positive if found.diagnosis else None
    outcome = held.design.outcome
    has_many = outcome.n_outputs > 2
    classes = held.scored.outcome.present().categories.names if has_many else [positive]
    gain = found.evaluation.over_covariates
    models = {name: multivariable(held, gain, name, units) for name in classes}
    if not (terms := [term for own in models.values() for term in own]):
        return None
    effect = "Hazard ratio" if isinstance(outcome, Survival) else "Odds ratio"
    if isinstance(outcome, Survival) and outcome.competing is not None:
        effect = "Cause-specific hazard ratio"
    if isinstance(outcome, Values):
        unit = "" if outcome.logged else units.get(outcome.name, "")
        effect = f"Change in {outcome.title}" + (f", in {unit}" if unit else "")
    cells = pd.DataFrame(
        {
            "Variable": [term.variable for term in terms],
            "Contrast": [term.contrast for term in terms],
            f"{effect} (95% interval)": [_effect(t, isinstance(outcome, Values)) for t in terms],
            "p": [_p(term.p_value) for term in terms],
        }
    )
    if has_many:
        cells.insert(0, "Class", [name for name, own in models.items() for _ in own])
    if isinstance(outcome, Survival):
        cells["Proportional hazards, p"] = [_p(term.proportional_p) for term in terms]
    caption = sentences(_model_in_words(held, positive), _hazards_in_words(terms))
    return Table("The panel beside each covariate", cells, caption)


def _effect(term: Term, is_change: bool) -> str:
    def change(number: float) -> str:
        return (f"{number:.3g}" if abs(number) < 100 else f"{number:,.0f}").replace("-", "−")

    if not term.effect:
        return "cannot be estimated"
    return "{} ({} to {})".format(*map(change if is_change else ratio_in_words, term.effect))


def _p(p: float | None) -> str:
    if p is None or np.isnan(p):
        return ""
    return "< 0.001" if p < 0.001 else f"{p:.2g}"


def _model_in_words(held: HeldOut, positive: str | None) -> str:
    design = held.tested
    assert design.covariates
    text = f"One {MODELS[design.outcome.kind]}"
    text += f" for {quoted(positive)}" if positive else ""
    text += " for each class against the rest" if design.outcome.n_outputs > 2 else ""
    text += ", in which each row is adjusted for the others"
    text += " and for site." if design.sites is not None else "."
    return sentences(
        text,
        "The panel's score leaves out the covariates' part, and its row also allows for their "
        f"non-linear effects{'' if held.external else ' and for having chosen the panel'}.",
        design.n_subjects < len(design) and "The covariates' rows count each subject once.",
        np.isnan(design.covariates.values).any() and "A missing covariate was put at its mean.",
    )


def _hazards_in_words(terms: list[Term]) -> str:
    """Judge the tests together, at Bonferroni's bar."""
    tested = [(t.variable, t.proportional_p) for t in terms if t.proportional_p is not None]
    if not tested:
        return ""
    drifting = {name: None for name, p in tested if p < SIGNIFICANCE / len(tested)}
    if not drifting:
        return "No hazard ratio clearly changes with time, by Schoenfeld's residuals."
    names = [PANEL.lower()] * (PANEL in drifting)
    names += filter(None, [listed(name for name in drifting if name != PANEL)])
    return (
        f"Hazards are not proportional for {' and for '.join(names)}, by Schoenfeld's residuals, "
        "so such a ratio is an average over the follow-up."
    )
