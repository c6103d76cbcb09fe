"""What the checks found, each with the button that settles it."""

from functools import partial
from typing import Any

import streamlit as st

from efs.data.dataset import Dataset
from efs.data.facts.visits import visits_in_order
from efs.data.names import labels_of
from efs.errors import Finding
from efs.ui.data.loading import decide
from efs.ui.shell.workspace import Workspace
from efs.ui.widgets.findings import show_findings
from efs.ui.widgets.text import escape
from efs.wording import quoted


def show_checks(workspace: Workspace, dataset: Dataset) -> None:
    if findings := [*dataset.warnings, *workspace.audit.findings]:
        labels = labels_of(dataset.features, dataset.symbols)
        show_findings(findings, labels, partial(_settle, workspace, dataset))
        return
    checked = workspace.audit.checked
    *first, last = [what for what in checked if checked[what]]
    unchecked = ", ".join(what for what in checked if not checked[what])
    st.markdown(
        f":green[:material/check_circle:] The checks found no {', '.join(first)}"
        f"{' or ' if first else ''}{last}.",
        help=f"Not checked, for lack of a column or of samples: {unchecked}."
        if unchecked
        else None,
    )


def _settle(workspace: Workspace, dataset: Dataset, finding: Finding, number: int) -> None:
    if way := _way_out(workspace, dataset, finding):
        label, changes = way
        act = partial(decide, workspace, **changes)
        st.button(f":blue[{escape(label)}]", f"data.settle.{number}", on_click=act, type="tertiary")


def _way_out(
    workspace: Workspace, dataset: Dataset, finding: Finding
) -> tuple[str, dict[str, Any]] | None:
    options = dataset.options
    if finding.code == "depth":
        return "Normalise by the median", {"normalise": "median"}
    if finding.code == "logged-twice":
        return "Take no log", {"prepare": "none"}
    if finding.code == "visits" and (visit := dataset.facts.first("visit")):
        first = visits_in_order(visit)[0]
        return f"Use the change from {first}", {"baseline": first}
    if finding.code == "tiny-class" and dataset.layout and dataset.labels is not None:
        tiny = [name for name in dataset.classes_as_read if f"{quoted(name)} has" in finding]
        if tiny and len({*dataset.labels} - {*tiny}) > 1:
            return "Leave them out", {"classes": options.classes | dict.fromkeys(tiny)}
    if finding.option == "restore":
        not_features = dataset.layout.not_features if dataset.layout else ()
        suspects = *workspace.audit.controls, *workspace.audit.restorable, *not_features
        named = [name for name in suspects if quoted(name) in finding]
        if len(named) == 1 and named[0] not in options.restore:
            return "Restore it", {"restore": (*options.restore, *named)}
    return None
