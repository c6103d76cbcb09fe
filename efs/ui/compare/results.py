"""What Compare shows of a study."""

import streamlit as st

from efs.charts.comparison import accuracy_curves, overlap_map, study_curves
from efs.methods.registry import PAPER
from efs.report import wording
from efs.study.fitting.fold import RANKS_KEPT
from efs.study.study import Study
from efs.study.views.methods_section import paper_values
from efs.study.views.tables import accuracy_table, by_copies, shared_table
from efs.study.views.verdict import correction
from efs.ui.compare.size import pick_size, show_picked
from efs.ui.explore.feature import opener_of
from efs.ui.shell.workspace import Workspace
from efs.ui.study import help as tips
from efs.ui.study.actions import show_verdict, show_warnings
from efs.ui.study.choices import StudyChoices
from efs.ui.study.so_far import show_verdict_so_far
from efs.ui.study.stages import Stages, Underway
from efs.ui.study.state import current_study, stopped_at
from efs.ui.widgets.chart import show_chart
from efs.ui.widgets.controls import remembered
from efs.ui.widgets.tables import offer_csv, share_column, show_table
from efs.wording import counted, sentences

_MEASURES = {True: "Balanced accuracy", False: "Accuracy"}


def choose_measure(workspace: Workspace) -> bool:
    """Whether accuracy is to be balanced. Other outcomes have one measure."""
    study = current_study(workspace)
    if workspace.dataset.labels is None or (study and not study.classes):
        return True
    return remembered(
        st.radio,
        "Measure",
        _MEASURES,
        state=workspace.state(StudyChoices),
        name="balanced",
        format_func=_MEASURES.get,
        help=tips.MEASURE,
    )


def show_curves(workspace: Workspace, study: Study, balanced: bool) -> None:
    show_verdict(study)
    show_chart(study_curves(study, balanced), "curves", pick_size)
    with st.container():
        show_picked(workspace, study, balanced)
    st.markdown(wording.standing(study.comparison, balanced))
    about = sentences(
        len(study.comparison.folds) > 1 and wording.BANDS,
        PAPER in study.settings.methods
        and f"The paper's method had {paper_values(study.settings.network)}.",
        wording.CURVES,
    )
    st.caption(
        sentences("Click a size to see that panel.", balanced and correction(study)), help=about
    )
    show_warnings(study)


def show_stopped_curves(workspace: Workspace, study: Study | None, balanced: bool) -> None:
    """Those of a run that was stopped, unless the study on view has them."""
    comparison = workspace.state(Stages).curves
    if not comparison or not comparison.folds:
        return
    if study and stopped_at(workspace, study) and comparison.methods == study.comparison.methods:
        return
    splits = counted(len(comparison.folds), "split")
    st.markdown(f"**The run that was stopped, from the {splits} that every method had finished**")
    show_chart(accuracy_curves(comparison, balanced), "stopped-curves")


def show_so_far(underway: Underway, balanced: bool) -> None:
    """Called at every poll, so the figure is kept until another fold arrives."""
    with st.container():
        show_verdict_so_far(underway)
    comparisons = underway.comparison, underway.latest and underway.latest.comparison
    if not (comparison := next((each for each in comparisons if each and each.folds), None)):
        return
    given = len(comparison.folds), comparison.methods, balanced
    figure = underway.memo.get("curves", given, lambda: accuracy_curves(comparison, balanced))
    show_chart(figure, "curves")
    st.caption(f"From {counted(len(comparison.folds), 'split')} so far.")


def show_accuracies(study: Study, balanced: bool) -> None:
    table = accuracy_table(study, balanced)
    outcome = study.design.outcome
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**{_MEASURES[balanced]} (%)**" if study.classes else f"**{outcome.measure_title}**"
        )
        name = outcome.measure if balanced else "accuracy"
        offer_csv("Download the table", table.copy, f"{name}.csv", tips.TABLE)
    percent = st.column_config.NumberColumn(
        format="%.0f" if outcome.percent else "%.2f", alignment="left"
    )
    columns = dict.fromkeys(table.columns, percent)
    columns["Features"] = st.column_config.NumberColumn(format="localized", alignment="left")
    show_table(table, columns, rows=len(table))
    st.caption(wording.method_names(outcome))


def show_shared(study: Study) -> None:
    comparison = by_copies(study)
    sizes = [size for size in comparison.sizes if size <= max(RANKS_KEPT, study.panel.size)] or [
        RANKS_KEPT
    ]
    size = st.selectbox(
        "Among each method's best",
        sizes,
        sizes.index(min(sizes, key=lambda size: abs(size - study.panel.size))),
        format_func=lambda size: counted(size, "feature"),
        help=tips.SHARED_SIZE,
        width=220,
    )
    if study.evaluation.signal:
        shares = {
            name: share_column(name)
            for name in map(comparison.names.__getitem__, comparison.methods)
        }
        columns = {"feature": "Feature", **shares, "description": "Description"}
        show_table(shared_table(study, size).round(2), columns, 8, opener_of(study))
        st.caption("The share of the folds in which each method chose a feature or its near copy.")
    else:
        st.caption("No feature is named, as the study found no signal.")
    with st.container(width=300 + 110 * len(comparison.methods)):
        show_chart(overlap_map(comparison, size), "overlap")
        st.caption(sentences(wording.OVERLAP, study.settings.pinned and wording.PINS))
