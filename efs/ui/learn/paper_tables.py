"""The lesson that reruns the paper's tables, which alone is long enough to be a background job."""

from functools import partial

import streamlit as st

from efs.data.dataset import Dataset
from efs.data.examples import load_example
from efs.data.options import ReadOptions
from efs.lessons import paper_tables
from efs.lessons.paper_tables import LEUKEMIA, LYMPHOMA, SPLITS, PaperTable, rerun_table
from efs.runtime.parallel import Workers
from efs.study.cache import Fits
from efs.study.fitting.cost import study_seconds
from efs.study.run import carry_out, plan_study
from efs.study.scoring.comparison import Comparison
from efs.ui.learn import help as tips
from efs.ui.shell import environment
from efs.ui.shell.jobs import Job
from efs.ui.shell.progress import mark_if_outdated, say_how_long, show_progress
from efs.ui.shell.workspace import current
from efs.ui.widgets.chart import describe_charts, show_chart
from efs.ui.widgets.controls import from_link, linked

_TABLES = {"leukemia": LEUKEMIA, "lymphoma": LYMPHOMA}  # by the example that stands in
_SOURCES = {
    "shipped": f"The shipped set, {SPLITS} random splits",
    "split": "The shipped set, its own 38/34 split",
    "loaded": f"The loaded data, {SPLITS} random splits",
}


def table_settings() -> dict[str, list[str]]:
    example = from_link("table", list(_TABLES)) or "leukemia"
    sources = [key for key in _SOURCES if key != "split" or example == "leukemia"]
    return {"table": list(_TABLES), "on": sources}


def show_tables() -> None:
    workspace = current()
    choose = partial(linked, st.selectbox)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        example = choose(
            "Table",
            list(_TABLES),
            name="table",
            drops=["on"],
            default="leukemia",
            format_func=lambda key: _TABLES[key].title,
            help=tips.TABLE,
        )
        source = choose(
            "Rerun on",
            table_settings()["on"],
            name="on",
            default="shipped",
            format_func=_SOURCES.get,
            help=tips.SOURCE,
        )
        pressed = st.button("Rerun the table", key="rerun", type="primary", help=tips.RERUN)
        figures = st.container(width="content")
    name = f"learn.{example}.{source}"
    table = _TABLES[example]
    data = workspace.dataset.name if source == "loaded" else f"the {example} example"
    split = ", its own split" if source == "split" else ""
    if source == "loaded" and workspace.dataset.labels is None:
        st.info(
            "The paper's tables are of classes, and the loaded data have another outcome. Choose "
            "classes on Data, or rerun on the shipped set."
        )
        return
    describe_charts(table.title)
    rerun = f"published (dotted), and rerun on {data}{split}"
    if pressed:
        loaded = workspace.dataset if source == "loaded" else None
        work = partial(_rerun, example, loaded, own_split=source == "split")
        workspace.start(name, work, long=source != "split")

    if show_progress(name, partial(_draw, table, rerun)):
        return
    result = workspace.results.get(name)
    if source == "loaded":
        say_how_long(study_seconds(workspace.dataset, table.settings()))
    if result and source == "loaded":
        mark_if_outdated(result)
    comparison = result.value if result else None
    picture, words = st.columns([1.5, 1], gap="medium")  # side by side, to fit a projector
    with picture:
        _draw(table, rerun, comparison)
    waiting = "These are the published figures. Press **Rerun the table** to draw ours over them."
    words.info(paper_tables.sentence(table, comparison) if comparison else waiting)
    not_comparable = "The published figures are for other data: compare only the curves' shapes."
    words.markdown(not_comparable if source == "loaded" else paper_tables.DIFFERENCES[example])
    words.markdown(paper_tables.MORAL)
    with figures.popover("As a table"), st.container(width=900):
        st.dataframe(paper_tables.side_by_side(table, comparison), hide_index=True, placeholder="")


def _draw(table: PaperTable, rerun: str, comparison: Comparison | None) -> None:
    ours = rerun_table(comparison) if comparison and comparison.folds else None
    about = "as published" if ours is None else rerun
    show_chart(paper_tables.tables_figure(table.published(), ours), "tables", None, about, 420)


def _rerun(example: str, loaded: Dataset | None, job: Job, own_split: bool) -> Comparison:
    def report(done: float) -> None:
        so_far = fits.comparison(plan)
        job.report(done, f"Splits done: {len(so_far.folds)}" if so_far.folds else None, so_far)

    job.report(0, "Running the recommended method")
    only_scaled = ReadOptions(prepare="none", normalise="none")  # as in the paper
    dataset = loaded or load_example(example, only_scaled)
    plan = plan_study(dataset, _TABLES[example].settings(own_split=own_split))
    fits = Fits.for_plan(plan)
    return carry_out(plan, fits, report, Workers(environment.SCHEDULER)).comparison
