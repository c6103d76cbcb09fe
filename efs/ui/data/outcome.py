"""The question, as a sentence whose parts are controls."""

from typing import Any

import numpy as np
import streamlit as st

from efs.data.audit import Audit
from efs.data.dataset import Dataset
from efs.data.design import question_of
from efs.data.facts.column import Fact
from efs.data.facts.follow_up import survival_choices
from efs.data.facts.intervals import holds_dates
from efs.data.facts.sites import CROSSED, repeats
from efs.data.facts.status import codes_named
from efs.data.facts.values import value_choices
from efs.data.options import CHOICES, NO_SITE, ReadOptions
from efs.data.outcome_choice import label_choices
from efs.data.vocabulary import ANY_ID, BATCH, SAMPLE_ID
from efs.outcomes import Survival, Values
from efs.ui.data import help as tips
from efs.ui.data.controls import Changes, Editor
from efs.ui.data.subset import choose_subset
from efs.ui.widgets.text import escape
from efs.wording import counted

SKEWED = 3  # how much farther the highest values lie from the median than the lowest
_BARE: dict[str, Any] = {"label_visibility": "collapsed"}


def show_question(editor: Editor) -> None:
    """Draw a sentence such as: Predict death, by months, in 455 patients at 3 sites, beyond age."""
    dataset = editor.dataset
    if not editor.now.origin:
        st.markdown(f"#### {escape(question_of(dataset.design, dataset.options))}")
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="question"):
        st.markdown("**Predict**")
        _choose_outcome(editor)
        st.markdown(f"**in {_who(editor.now.audit)}**")
        choose_subset(editor)
        _choose_covariates(editor)
        _choose_sites(editor)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        outcome = dataset.outcome
        if editor.options.outcome_headings != dataset.options.outcome_headings:
            return  # another outcome is on its way
        if isinstance(outcome, Survival) and (status := dataset.facts.find(dataset.options.event)):
            _choose_event(editor, status, outcome)
        if isinstance(outcome, Values) and (outcome.logged or _is_skewed(outcome.y)):
            editor.control(
                st.checkbox,
                "Predict its log, as it is skewed",
                name="log_value",
                value=editor.options.log_value,
                changes=lambda _, is_on: {"log_value": is_on},
                help=tips.LOG_VALUE,
            )


def _who(audited: Audit) -> str:
    subjects = len({*audited.design.subjects[audited.rows]})
    samples = counted(len(audited.rows), "sample")
    if subjects == len(audited.rows):
        return samples
    return f"{samples} from {counted(subjects, 'subject')}"


def outcome_choices(dataset: Dataset) -> dict[str, Changes]:
    """List each outcome that the files offer, by its description."""
    everyone = dataset.everyone or dataset
    facts = everyone.facts
    named: list[Changes] = [{"label": name} for name in label_choices(everyone, facts)]
    named += [{"time": time, "event": event} for time, event in survival_choices(facts)]
    named += [{"value": name} for name in value_choices(facts)]
    return {_described(each): each for each in named}


def _choose_outcome(editor: Editor) -> None:
    def changes(options: ReadOptions, choice: str) -> Changes:
        outcome = choices.get(choice, {})
        covariates = [name for name in options.covariates if name not in outcome.values()]
        return outcome | {"covariates": covariates, "classes": earlier.get(choice, {})}

    options = editor.options
    current = _described(options.to_json()) or editor.dataset.label_name
    # A label's merges come back with it.
    earlier = editor.state.classes = editor.state.classes | {current: options.classes}
    choices = outcome_choices(editor.dataset)
    editor.control(
        st.selectbox,
        "Outcome",
        list(choices if current in choices else [current, *choices]),
        name="label",
        value=current,
        changes=changes,
        width=min(max(8 * len(current) + 70, 170), 330),
        **_BARE,
    )


def _choose_event(editor: Editor, status: Fact, outcome: Survival) -> None:
    def picked(options: ReadOptions) -> list[str]:
        return [code for code in status.levels if f",{code}," in f",{options.event_code},"]

    if len(status.levels) <= 2:
        seen = status.codes[outcome.events][0]
        editor.select("event_code", "The event is", seen, status.levels, tips.EVENT, width=170)
    else:
        editor.pick(
            "event_codes",
            "The event is any of",
            status.levels,
            picked,
            lambda _, codes: {"event_code": ",".join(codes) or None},
            help=tips.EVENT,
            width=330,
        )

        def competing(options: ReadOptions) -> list[str]:
            found = editor.dataset.options.competing
            return codes_named(status, found if options.competing is None else options.competing)

        editor.pick(
            "competing",
            "Competing events",
            [code for code in status.levels if code not in picked(editor.options)],
            competing,
            lambda _, codes: {"competing": ",".join(codes)},
            help=tips.COMPETING,
            width=330,
        )
    start = editor.dataset.facts.find(editor.dataset.options.start)
    if not (start and holds_dates(start)):
        units = CHOICES["time_unit"]
        editor.select("time_unit", "Time is in", outcome.unit or None, units, tips.UNIT, width=170)


def site_choices(editor: Editor) -> list[str]:
    """List the columns that the question offers as sites. It has that part only if there is any."""
    dataset = editor.dataset
    headings = [h for h, fact in dataset.facts.items() if h in BATCH and repeats(fact)]
    return [*dict.fromkeys(filter(None, [dataset.site_column, editor.options.site, *headings]))]


def _choose_sites(editor: Editor) -> None:
    if not (headings := site_choices(editor)):
        return
    dataset = editor.dataset
    chosen = editor.options.site
    st.markdown("**allowing for**", help=tips.SITE)
    editor.control(
        st.selectbox,
        "Sites or batches",
        [*headings, NO_SITE],
        name="site",
        value=(dataset.site_column or NO_SITE) if chosen is None else chosen,
        changes=lambda _, choice: {"site": None if CROSSED in choice else choice},
        format_func=lambda heading: heading or "no site or batch",
        help=tips.SITE,
        width=180,
        **_BARE,
    )


def covariate_choices(editor: Editor) -> list[str]:
    """List the same columns whatever is chosen, so that the control never has to be redrawn."""
    facts = editor.dataset.facts
    start = facts.find(editor.dataset.options.start)
    possible = [
        heading
        for heading, fact in facts.items()
        if (facts.role_of(heading) in ("note", "site", "covariate") or fact is start)
        and fact.kind != "id"
        and heading not in ANY_ID
        and heading not in SAMPLE_ID
        and len(fact.levels) > 1
    ]
    return [*dict.fromkeys([*possible, *editor.options.covariates])]


def _choose_covariates(editor: Editor) -> None:
    if choices := covariate_choices(editor):
        st.markdown("**beyond**", help=tips.COVARIATES)
        editor.pick(
            "covariates",
            "Covariates",
            choices,
            lambda options: options.covariates,
            placeholder="no clinical fact",
            width=260,
            **_BARE,
        )


def _described(named: Changes) -> str:
    if named.get("time") or named.get("event"):
        return ", by ".join(filter(None, [named["event"], named["time"]]))
    return f"the value of {named['value']}" if named.get("value") else named["label"] or ""


def _is_skewed(values: np.ndarray) -> bool:
    low, middle, high = np.quantile(values, [0.05, 0.5, 0.95])
    return bool(values.min() > 0 and high - middle > SKEWED * (middle - low))
