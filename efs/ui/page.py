"""What every page begins and ends with: `header(name)` and `next_step(name, label)`."""

from pathlib import Path
from typing import NamedTuple

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from efs.data.dataset import Dataset
from efs.data.examples import APP_ROOT
from efs.data.names import labels_of
from efs.errors import InputError
from efs.study.source import Source
from efs.ui.data.loading import JOB, DataState
from efs.ui.keeping.recent import attend
from efs.ui.shell.progress import show_progress
from efs.ui.shell.workspace import Workspace, current
from efs.ui.widgets.chart import describe_charts, preload_plotly
from efs.ui.widgets.findings import show_findings
from efs.ui.widgets.text import escape
from efs.wording import counted

_NOTICE = "notice.seen"


class Page(NamedTuple):
    icon: str
    purpose: str


PAGES = {
    "data": Page(":material/table:", "What did I load, and what will be asked of it?"),
    "explore": Page(":material/search:", "Which features and pathways differ?"),
    "panel": Page(
        ":material/labs:", "Which features should I take to the bench, and can I trust them?"
    ),
    "compare": Page(
        ":material/stacked_line_chart:", "How does the score change with size, method and samples?"
    ),
    "predict": Page(":material/online_prediction:", "What does the panel say about new samples?"),
    "train": Page(":material/neurology:", "Which features does the network keep?"),
    "learn": Page(":material/school:", "Why does this work, and how do people fool themselves?"),
}

# A table's own export would let a spreadsheet run a name such as =1+1; and a live chart would
# dim whenever its next frame is slow to come.
_STYLE = """<style>
.st-key-question p { font-size: 1.15rem; }
[data-testid="stElementToolbarButton"]:has([aria-label="Download as CSV"]) { display: none; }
.st-key-lesson-sentence [data-testid="stAlertContainer"] { padding-block: 0.2rem; }
[data-stale="true"]:has(.efs-chart) { opacity: 1 !important; }
</style>"""


_WITHOUT_WAITING = ("data", "learn", "")  # the others must not act on data that are about to change


def script_of(name: str) -> Path:
    return APP_ROOT / "pages" / f"{name}.py"


def run_page(page: StreamlitPage) -> None:
    st.set_page_config(page_title=f"{page.title} · MLP-EFS")
    st.html(_STYLE)
    st.session_state["page"] = page.url_path
    workspace = current()
    attend(workspace)
    dataset = workspace.dataset
    try:
        if page.url_path in _WITHOUT_WAITING or not workspace.running(JOB):
            page.run()
        else:
            st.subheader("Reading the data", anchor=False)
            show_progress(JOB)
    except InputError as error:
        st.error(escape(error.message), icon=":material/error:")
        if page.url_path != "data":
            next_step("data", "Check the data")
    finally:
        if keep := workspace.keep:
            keep()
    if current().dataset is not dataset:  # it arrived while the page was being drawn
        st.rerun()
    preload_plotly()


def header(
    name: str,
    with_warnings: bool = True,
    other: Source | Dataset | None = None,
    with_data: bool = True,
) -> Workspace:
    """The page's purpose and its data, with their warnings one click away.

    They are those loaded, unless the page shows a study of `other` data.
    """
    workspace = current()
    dataset = workspace.dataset
    samples, features = dataset.values.shape
    warnings = [text for text in (*dataset.warnings, *workspace.audit.findings) if not text.is_note]
    shown = f"**{escape(dataset.name[:40])}** · {samples:,} samples × {features:,} features"
    if other:
        shown = f"Study of **{escape(other.name[:40])}** · not the data now loaded"
        warnings = []
    source = other or dataset
    describe_charts(f"{source.name}, outcome {source.label_name}" if with_data else "")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(f"{name.title()}: {PAGES[name].purpose}", anchor=False)
        if with_data:
            tip = "Load or change data on the Data page."
            st.page_link(script_of("data"), label=shown, icon=PAGES["data"].icon, help=tip)
        if warnings and with_warnings and with_data:
            with st.popover(counted(len(warnings), "warning"), icon=":material/warning:"):
                show_findings(warnings, labels_of(dataset.features, dataset.symbols))
    show_notice(workspace)
    failure = workspace.state(DataState).failure
    if failure and failure.edit and name != "data" and with_data:
        st.warning(f"A change on Data was not made. {escape(failure.error.message)}")
    return workspace


def show_notice(workspace: Workspace) -> None:
    """On the page where it is first seen, until that is left. Never over a lesson."""
    page = st.session_state.get("page")
    text, seen_on = st.session_state.get(_NOTICE, (None, None))
    if text and text == workspace.notice and seen_on != page:
        workspace.notice = None
    if page != "learn":
        st.session_state[_NOTICE] = workspace.notice, page
    with st.container():  # always there, so that nothing below it is rebuilt when a notice goes
        if workspace.notice and page != "learn":
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.info(escape(workspace.notice), icon=":material/history:")
                st.button("Dismiss", "notice", on_click=setattr, args=(workspace, "notice", None))


def next_step(name: str, label: str, **query: str) -> None:
    label = f"**Next:** {label}"
    icon = ":material/arrow_forward:"
    st.page_link(script_of(name), label=label, icon=icon, query_params=query)
