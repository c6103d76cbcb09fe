"""One table of the columns, each with the role that it has."""

from collections import defaultdict
from functools import partial

import streamlit as st

from efs.data.dataset import Dataset
from efs.data.options import NO_GROUP
from efs.data.samples import Layout
from efs.ui.data import help as tips
from efs.ui.data.controls import Editor
from efs.ui.data.outcome import covariate_choices, outcome_choices, site_choices
from efs.ui.data.role_changes import Shown, changes_for, roles_shown
from efs.ui.widgets.controls import bound
from efs.ui.widgets.text import escape
from efs.wording import counted, shortened

WORDS: dict[Shown, str] = {
    "id": "Sample id",
    "outcome": "Outcome",
    "time": "Outcome: time",
    "event": "Outcome: event",
    "covariate": "Covariate",
    "subject": "Subject",
    "site": "Site or batch",
    "visit": "Visit",
    "split": "Training or test",
    "quality": "Quality flag",
    "note": "About the sample",
    "feature": "Feature",
}
MOST_ROWS = 80
ROWS_IN_VIEW = 6
OFFERED_FEATURES = 100  # from either end of the table, where annotations stand


def show_roles(editor: Editor, decided: Layout) -> None:
    dataset = editor.dataset
    st.markdown("**What each column is**", help=tips.ROLES)
    found = dict(list(roles_shown(dataset, editor.options).items())[:MOST_ROWS])
    features = dataset.features
    table = st.container(
        border=True, height=330 if len(found) > ROWS_IN_VIEW else "content", gap="xsmall"
    )
    ends = dict.fromkeys([*features[:OFFERED_FEATURES], *features[-OFFERED_FEATURES:]])
    state = editor.state
    state.sought = None if state.sought in found else state.sought  # it is in the table by now
    ends |= dict.fromkeys(filter(None, [state.sought]))
    sought = bound(
        partial(st.selectbox, index=None),
        f"The rest are features ({len(features):,} in all). To change one, pick or type its name",
        ends,
        key="data.sought",
        value=state.sought,
        save=partial(setattr, state, "sought"),
        accept_new_options=True,
        placeholder="Name",
    )
    if sought in features and sought not in found:
        found = {str(sought): "feature", **found}
    elif sought and sought not in found:
        st.caption(f"No feature is called {escape(sought)}.")
    in_question = _in_the_question(editor)
    with table:
        for heading, role in found.items():
            _row(editor, decided, heading, role, in_question[heading])
    if editor.now.audit.subject_column or editor.options.group == NO_GROUP:
        named = state.subjects = editor.options.group or state.subjects
        editor.control(
            st.checkbox,
            "Keep a subject's samples, and duplicates, on one side of every split",
            name="group",
            value=editor.options.group != NO_GROUP,
            changes=lambda _, together: {"group": named if together else NO_GROUP},
            help=tips.GROUP,
        )


def _in_the_question(editor: Editor) -> defaultdict[str, set[str]]:
    """Gather the roles that the question's own controls give, so that no choice has two."""
    offered = defaultdict(set)
    for named in outcome_choices(editor.dataset).values():
        if heading := named.get("label") or named.get("value"):
            offered[heading].add("outcome")
    for heading in covariate_choices(editor):
        offered[heading].add("covariate")
    for heading in site_choices(editor):
        offered[heading].add("site")
    return offered


def _row(editor: Editor, decided: Layout, heading: str, role: Shown, elsewhere: set[str]) -> None:
    dataset = editor.dataset
    texts = list(filter(None, dict.fromkeys(_texts(dataset, heading, role))))
    fact = dataset.facts.get(heading)
    numeric = not fact or fact.is_numeric
    named = *dataset.options.headings(), *dataset.options.ignore
    in_block = role == "feature" or heading in (*decided.not_features, *named)
    possible = {
        "id": decided.samples_in == "rows" and (in_block or heading in decided.id_choices),
        "feature": numeric and in_block,
        "time": len(texts) > 2 and (not fact or fact.kind in ("number", "date")),
        "split": False,
        "quality": False,
        "event": 0 < len(texts) < 6,
    }
    choices = [
        each
        for each in WORDS
        if (possible.get(each, bool(texts)) and each not in elsewhere) or each in (role, "note")
    ]
    name, held, chosen = st.columns([1.1, 1.3, 1.2], vertical_alignment="center")
    name.markdown(escape(heading[:40]))
    some = ", ".join(shortened(texts[:3], 14).values())
    if len(texts) > 3:
        some += ", …"
    held.caption(escape(f"{counted(len(texts), 'value')}: {some}") if texts else "Left out")
    editor.control(
        chosen.selectbox,
        escape(f"Role of {heading}"),
        choices,
        name=f"role.{heading}",
        value=role,
        changes=partial(changes_for, dataset, heading),
        format_func=WORDS.get,
        label_visibility="collapsed",
        # These change when another column gets the role, or in the question.
        disabled=role in ("id", "outcome", "time", "event", *elsewhere),
    )


def _texts(dataset: Dataset, heading: str, role: Shown) -> list[str]:
    if heading not in dataset.facts and heading in dataset.features:
        return [f"{value:g}" for value in dataset.values[:, dataset.features.index(heading)]]
    if role == "id":
        return dataset.samples
    return dataset.facts[heading].texts.tolist() if heading in dataset.facts else []
