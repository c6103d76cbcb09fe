"""What the checks found, each with the button that settles it."""

from collections.abc import Callable, Iterator
from functools import partial

import streamlit as st

from efs.data.facts.visits import visits_in_order
from efs.data.names import labels_of
from efs.data.options import ReadOptions
from efs.errors import Finding
from efs.ui.data.controls import Changes, Editor
from efs.ui.data.subset import keeping_only
from efs.ui.widgets.findings import show_findings
from efs.ui.widgets.text import escape
from efs.wording import quoted

MOST_VISITS_OFFERED = 6

Way = tuple[str, Callable[[ReadOptions], Changes]]  # a button's label, and its edit


def show_checks(editor: Editor) -> None:
    dataset = editor.dataset
    if findings := [*dataset.warnings, *editor.now.audit.findings]:
        labels = labels_of(dataset.features, dataset.symbols)
        show_findings(findings, labels, partial(_settle, editor) if editor.now.origin else None)
        return
    checked = editor.now.audit.checked
    *first, last = [what for what in checked if checked[what]]
    unchecked = ", ".join(what for what in checked if not checked[what])
    st.markdown(
        f":green[:material/check_circle:] The checks found no {', '.join(first)}"
        f"{' or ' if first else ''}{last}.",
        help=f"Not checked, for lack of a column or of samples: {unchecked}."
        if unchecked
        else None,
    )


def _settle(editor: Editor, finding: Finding, number: int) -> None:
    for label, changes in _ways_out(editor, finding):
        key = f"data.settle.{number}.{label}"
        st.button(f":blue[{escape(label)}]", key, None, editor.edit, (changes,), type="tertiary")


def _ways_out(editor: Editor, finding: Finding) -> Iterator[Way]:
    dataset = editor.dataset
    audited = editor.now.audit
    if finding.code == "depth":
        yield "Normalise by the median", lambda _: {"normalise": "median"}
    elif finding.code == "logged-twice":
        yield "Take no log", lambda _: {"prepare": "none"}
    elif finding.code == "visits" and (visit := dataset.facts.first("visit")):
        levels = visits_in_order(visit)
        for level in levels if len(levels) <= MOST_VISITS_OFFERED else ():
            yield f"Only {level}", partial(keeping_only, heading=visit.heading, levels=[level])
        yield f"The change from {levels[0]}", lambda _: {"baseline": levels[0]}
    elif finding.code == "tiny-class" and dataset.labels is not None:
        tiny = [name for name in dataset.classes_as_read if f"{quoted(name)} has" in finding]
        if tiny and len({*dataset.labels} - {*tiny}) > 1:
            yield "Leave them out", lambda now: {"classes": now.classes | dict.fromkeys(tiny)}
    elif finding.option == "restore":
        not_features = dataset.layout.not_features if dataset.layout else ()
        suspects = *audited.controls, *audited.restorable, *not_features
        named = [name for name in suspects if quoted(name) in finding]
        if len(named) == 1 and named[0] not in editor.options.restore:
            yield "Restore it", lambda now: {"restore": (*now.restore, *named)}
