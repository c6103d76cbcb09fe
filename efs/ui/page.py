"""What every page begins and ends with: `header(name)` and `next_step(name, label)`."""

from pathlib import Path
from typing import NamedTuple

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from efs.data.dataset import Dataset
from efs.data.examples import APP_ROOT
from efs.errors import InputError
from efs.study.source import Source
from efs.ui.keeping.recent import attend
from efs.ui.shell import warmup
from efs.ui.shell.workspace import Workspace, current
from efs.ui.widgets.chart import describe_charts, preload_plotly
from efs.ui.widgets.text import escape
from efs.wording import counted


class Page(NamedTuple):
    icon: str
    purpose: str


PAGES = {
    "data": Page(":material/table:", "What did I load, and is anything wrong with it?"),
    "explore": Page(
        ":material/search:", "Which features differ, and what does this one look like?"
    ),
    "train": Page(":material/neurology:", "Which features does the network keep?"),
    "compare": Page(
        ":material/stacked_line_chart:",
        "How does the score change with the number of features, for each method?",
    ),
    "panel": Page(
        ":material/labs:", "Which features should I take to the bench, and can I trust them?"
    ),
    "predict": Page(
        ":material/online_prediction:",
        "What does the panel say about new samples, and does it hold?",
    ),
    "learn": Page(":material/school:", "Why does this work, and how do people fool themselves?"),
}

# A table's own export would let a spreadsheet run a name such as =1+1; and a live chart would
# dim whenever its next frame is slow to come.
_STYLE = """<style>
[data-testid="stElementToolbarButton"]:has([aria-label="Download as CSV"]) { display: none; }
[data-stale="true"]:has(.efs-chart) { opacity: 1 !important; }
</style>"""


def script_of(name: str) -> Path:
    return APP_ROOT / "pages" / f"{name}.py"


def run_page(page: StreamlitPage) -> None:
    st.set_page_config(page_title=f"{page.title} · MLP-EFS")
    st.html(_STYLE)
    st.session_state["page"] = page.url_path
    dataset = (workspace := current()).dataset
    try:
        if attend(workspace):
            page.run()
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
    warnings = (*dataset.warnings, *workspace.audit.findings)
    shown = f"**{escape(dataset.name[:40])}** · {samples:,} samples × {features:,} features"
    if other:
        shown = f"Study of **{escape(other.name[:40])}** · not the data now loaded"
        warnings = ()
    source = other or dataset
    describe_charts(f"{source.name}, outcome {source.label_name}" if with_data else "")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(f"{name.title()}: {PAGES[name].purpose}", anchor=False)
        if with_data:
            tip = "Load or change data on the Data page."
            st.page_link(script_of("data"), label=shown, icon=PAGES["data"].icon, help=tip)
        if warnings and with_warnings and with_data:
            label = counted(len(warnings), "warning")
            with st.popover(label, icon=":material/warning:"):
                st.markdown("\n".join(f"- {escape(warning)}" for warning in warnings))
    with st.container():  # always there, so that nothing below it is rebuilt when a notice goes
        if workspace.notice:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.info(escape(workspace.notice), icon=":material/history:")
                st.button("Dismiss", "notice", on_click=setattr, args=(workspace, "notice", None))
        if warmup.in_progress():
            st.fragment(_compiling_notice, run_every=1)()
    return workspace


def _compiling_notice() -> None:
    if warmup.in_progress():
        st.caption(
            ":material/hourglass_top: Getting the training code ready. At the very first start it "
            "is compiled, which takes about a minute."
        )


def next_step(name: str, label: str, **query: str) -> None:
    label = f"**Next:** {label}"
    icon = ":material/arrow_forward:"
    st.page_link(script_of(name), label=label, icon=icon, query_params=query)
