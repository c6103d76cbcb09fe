"""One table of the columns, each with the role that it has."""

from functools import partial
from typing import Any

import streamlit as st

from efs.data.dataset import Dataset
from efs.data.options import NO_GROUP
from efs.data.samples import Layout
from efs.ui.data import help as tips
from efs.ui.data.controls import control, tick
from efs.ui.data.loading import DataState
from efs.ui.data.role_changes import Shown, changes_for, roles_shown
from efs.ui.shell.workspace import Workspace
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


def show_roles(workspace: Workspace, dataset: Dataset, decided: Layout) -> None:
    st.markdown("**What each column is**", help=tips.ROLES)
    found = dict(list(roles_shown(dataset).items())[:MOST_ROWS])
    features = dataset.features
    table = st.container(
        border=True, height=330 if len(found) > ROWS_IN_VIEW else "content", gap="xsmall"
    )
    ends = dict.fromkeys([*features[:OFFERED_FEATURES], *features[-OFFERED_FEATURES:]])
    state = workspace.state(DataState)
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
    with table:
        for heading, role in found.items():
            _row(workspace, dataset, decided, heading, role)
    if workspace.audit.subject_column or dataset.options.group == NO_GROUP:
        tick(
            workspace,
            "group",
            "Keep a subject's samples, and duplicates, on one side of every split",
            dataset.options.group != NO_GROUP,
            partial(_with_subjects, workspace.state(DataState)),
            tips.GROUP,
            reread=False,
        )


def _row(
    workspace: Workspace, dataset: Dataset, decided: Layout, heading: str, role: Shown
) -> None:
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
    choices = [each for each in WORDS if possible.get(each, bool(texts)) or each in (role, "note")]
    name, held, chosen = st.columns([1.1, 1.3, 1.2], vertical_alignment="center")
    name.markdown(escape(heading[:40]))
    some = ", ".join(shortened(texts[:3], 14).values())
    if len(texts) > 3:
        some += ", …"
    held.caption(escape(f"{counted(len(texts), 'value')}: {some}") if texts else "Left out")
    control(
        workspace,
        chosen.selectbox,
        escape(f"Role of {heading}"),
        choices,
        name=f"role.{heading}",
        value=role,
        changes=lambda now, new: changes_for(now, heading, new),
        format_func=WORDS.get,
        label_visibility="collapsed",
        # There is always one of each of these: it changes when another column gets the role.
        disabled=role in ("id", "outcome", "time", "event"),
    )


def _texts(dataset: Dataset, heading: str, role: Shown) -> list[str]:
    if role == "feature":
        return [f"{value:g}" for value in dataset.values[:, dataset.features.index(heading)]]
    if role == "id":
        return dataset.samples
    return dataset.facts[heading].texts.tolist() if heading in dataset.facts else []


def _with_subjects(state: DataState, dataset: Dataset, together: bool) -> dict[str, Any]:
    if together:
        return {"group": state.subjects}
    state.subjects = dataset.options.group or state.subjects
    return {"group": NO_GROUP}
