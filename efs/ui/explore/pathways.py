"""Gene sets, on Explore."""

from functools import partial

import streamlit as st

from efs.biology.sets import MAX_BYTES, shipped_sets
from efs.explore.statistics import Statistics
from efs.study.markers.pathways import Pathways, pathways_of, read_gene_sets
from efs.ui.explore import help as tips
from efs.ui.explore.state import QUICK_SECONDS, ExploreState
from efs.ui.shell.jobs import Job
from efs.ui.shell.progress import show_progress
from efs.ui.shell.workspace import Workspace
from efs.ui.widgets.tables import MOST_ROWS, offer_csv, show_table
from efs.ui.widgets.text import escape
from efs.ui.widgets.tray import Upload

PATHWAYS = "explore.pathways"


def show_pathways(workspace: Workspace, found: Statistics) -> None:
    state = workspace.state(ExploreState)

    def work(job: Job) -> Pathways:
        job.report(0, "Testing the gene sets")
        return pathways_of(
            found, read_gene_sets(Upload(*own)) if own else shipped_sets(), job.report
        )

    def start() -> None:
        workspace.results.pop(PATHWAYS, None)
        workspace.start(PATHWAYS, work).ended.wait(QUICK_SECONDS)

    own = state.gene_sets
    state.memo.get("pathways", (found, own), start)
    if not show_progress(PATHWAYS):
        if result := workspace.results.get(PATHWAYS):
            _show(workspace, found, result.value)
        elif not workspace.jobs[PATHWAYS].error:
            st.button("Test the gene sets", on_click=start)
    _choose_sets(state)


def _show(workspace: Workspace, found: Statistics, pathways: Pathways) -> None:
    state = workspace.state(ExploreState)
    table = pathways.table.head(MOST_ROWS)

    def look_at(name: str) -> None:
        number = table.index[table["name"] == name][0]
        members = pathways.members[number]
        state.query = "\n".join(found.dataset.features[i] for i in members) + "\n"
        state.gene_set = name, state.query
        state.look_at(found.dataset.features[found.table["p"].iloc[members].idxmin()])

    st.markdown(f"**{pathways.sentence}** {escape(pathways.meaning)}", help=tips.PATHWAYS)
    number = st.column_config.NumberColumn
    columns = {
        "set": None,
        "p": None,
        "size": number("Genes", width=55),
        "direction": "Direction",
        "q": number(format="%.3g", width=75),
    }
    show_table(table, columns, 7, look_at, picked=("name", "Gene set: click for its genes"))
    if pathways.coverage:
        st.caption(pathways.coverage)
    offer_csv(
        "Download the gene sets", pathways.table.copy, "pathways.csv", tips.PATHWAYS, "tertiary"
    )


def _choose_sets(state: ExploreState) -> None:
    def uploaded() -> None:
        if file := st.session_state[key]:
            state.gene_sets = file.name, file.getvalue()
            state.uploads += 1

    key = f"explore.gmt#{state.uploads}"
    if state.gene_sets:
        back = partial(setattr, state, "gene_sets", None)
        st.button(f"Remove {escape(state.gene_sets[0])}", on_click=back, type="tertiary")
        return
    with st.popover("Hallmark and Reactome, or your own sets", type="tertiary"):
        st.file_uploader(
            f"A GMT file, of up to {MAX_BYTES / 1e6:g} MB", key=key, on_change=uploaded
        )
        st.caption(tips.CREDIT)
