"""What Panel shows of a study."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from efs.charts.assays import table_scores_chart
from efs.charts.diagnosis import forest_plot, subgroups_chart
from efs.charts.markers import marker_forest
from efs.charts.outcomes import held_out_chart
from efs.charts.panel import effects_by_site_chart, features_by_class, heat_map, pair_plot
from efs.charts.performance import permutation_histogram
from efs.data.participants import describable
from efs.report import wording
from efs.report.methods import methods_of, rerun_command
from efs.study.external.equation import equation, equation_table
from efs.study.revising import needs_rerun, permutation_seconds
from efs.study.scoring.subgroups import subgroup_choices
from efs.study.study import Study
from efs.study.views import class_tables, clinical, tables
from efs.study.views.effects import chance_in_words
from efs.study.views.route import (
    has_ratios,
    idle_in_words,
    pair_caption,
    pair_name,
    ratios_in_words,
    route_in_words,
)
from efs.study.views.verdict import rival_tests
from efs.ui.explore.feature import opener_of
from efs.ui.panel.diagnosis import (
    show_calibration,
    show_captioned,
    show_roc_and_confusion,
    show_test,
)
from efs.ui.shell.progress import say_how_long, show_progress
from efs.ui.shell.workspace import Workspace, current
from efs.ui.study import help as tips
from efs.ui.study.actions import ask_for_data
from efs.ui.study.choices import StudyChoices
from efs.ui.study.state import (
    PERMUTATIONS,
    current_study,
    describe_too,
    has_data_of,
    has_other_test,
    revise_study,
    start_permutations,
)
from efs.ui.widgets.chart import show_chart
from efs.ui.widgets.controls import bound, bound_list, edited, remembered
from efs.ui.widgets.tables import offer_csv, share_column, show_table
from efs.ui.widgets.text import escape
from efs.wording import shortened

_BOXES_AT_ONCE = 8
_BOX_COLUMNS = 4
_FEWEST_SHUFFLES = 19  # with fewer, p cannot reach 0.05
_MOST_SHUFFLES = 9999
_OTHER_TEST = (
    "Your last test was of other data, or of another size, pins, splits or seed, so it does not "
    "hold for this study."
)


def show_panel(study: Study) -> None:
    column = st.column_config
    table = tables.without_shares_of_pins(tables.panel_table(study))
    table["higher_in"] = table.get("higher_in", pd.Series("", table.index)).replace(
        shortened(study.classes)
    )
    table["stand_ins"] = tables.alternatives(study)
    columns = {
        "rank": column.NumberColumn("Rank", width=50, pinned=True),
        "feature": "Feature",
        **({"pinned": "Pinned"} if table["pinned"].any() else {}),
        "description": column.TextColumn("Description", width=200),
        "higher_in": column.TextColumn("Higher in", help=tips.HIGHER_IN),
        "q": column.NumberColumn(format="%.2g", width=70, help=tips.Q),
        "acts_with": "Acts with",
        "chosen_by_folds": share_column("Chosen by folds", tips.CHOSEN),
        "stand_ins": column.TextColumn("Alternative markers", help=tips.STAND_INS),
    }
    if ratios := ratios_in_words(study):
        st.markdown(f"**{escape(ratios)}**", help=tips.RATIO)
    if chance := chance_in_words(study):
        st.markdown(f"**{chance}**", help=wording.DECOYS)
    if idle := idle_in_words(study):
        st.markdown(escape(idle))
    left, right = st.columns([3, 2], gap="medium")
    with left:
        show_table(table[[*columns]].round({"chosen_by_folds": 2}), columns, 9, opener_of(study))
        with st.container(horizontal=True):
            make = partial(tables.panel_table, study)
            offer_csv("Download the panel", make, "panel.csv", tips.PANEL_CSV, "tertiary")
            make = partial(tables.ranking_table, study)
            offer_csv("Download the ranking", make, "ranking.csv", tips.RANKING_CSV, "tertiary")
    with right:
        show_chart(marker_forest(study), "forest", opener_of(study))
        st.caption(wording.forest_caption(study))


def _rival_tests(study: Study) -> None:
    if route := route_in_words(study):
        st.markdown(escape(route))
    if lines := rival_tests(study):
        st.markdown("\n".join(f"- {each}" for each in lines))
        st.caption(wording.rival_rule(study))


def show_evidence(workspace: Workspace, study: Study) -> None:
    tabs: dict[str, Callable[[Study], None]] = {}
    if study.evaluation.signal and has_ratios(study):
        tabs["Ratio"] = _pairs
    if study.diagnosis:
        tabs["Sensitivity and specificity"] = show_test
    elif study.classes:
        tabs["ROC and confusion"] = show_roc_and_confusion
    else:
        tabs[wording.held_out_title(study.design.outcome)] = _held_out
    if study.evaluation.signal:
        if study.diagnosis:
            tabs["Calibration and benefit"] = show_calibration
        elif study.design.outcome.kind == "survival":
            tabs["Risk by a time"] = show_calibration
        tabs |= {"Pairs": _pairs} if study.panel.pairs and not has_ratios(study) else {}
        tabs |= {"By site": _by_site} if study.design.sites is not None else {}
        tabs |= {"Each feature": _each_feature, "Heat map": _heat_map}
        tabs |= {"Equation": _equation} if study.settings.model == "linear" else {}
        if route_in_words(study) or rival_tests(study):
            tabs["Other methods"] = _rival_tests
    if study.subgroups or (has_data_of(workspace, study) and subgroup_choices(workspace.dataset)):
        tabs["Subgroups"] = partial(_subgroups, workspace)
    tabs |= {"Misclassified": _misclassified} if study.classes else {}
    tabs["Table 1"] = _participants
    tabs |= {"Permutation test": partial(_permutations, workspace), "Methods": _methods}
    opened = st.tabs(list(tabs), key="panel.tab", on_change="rerun")
    for tab, show in zip(opened, tabs.values(), strict=True):
        if tab.open:
            with tab:
                show(study)


def _held_out(study: Study) -> None:
    with st.container(width=760):
        show_chart(held_out_chart(study), "held-out")
    st.caption(escape(wording.held_out_note(study)))
    show_captioned(clinical.risk_groups_table(study))


def show_multivariable(study: Study) -> None:
    show_captioned(clinical.multivariable_table(study, study.source.units))


def _by_site(study: Study) -> None:
    with st.container(width=760):
        show_chart(effects_by_site_chart(study), "by-site", opener_of(study))
    st.caption(wording.BY_SITE)


def _subgroups(workspace: Workspace, study: Study) -> None:
    if has_data_of(workspace, study):
        by = [*study.settings.by]
        bound(
            st.multiselect,
            "Score the panel within each group of",
            [*dict.fromkeys([*subgroup_choices(workspace.dataset), *by])],
            key="panel.by",
            value=by,
            save=lambda by: revise_study(workspace, study, by=by),
            help=tips.BY,
            width=400,
        )
    if any(each.scored for each in study.subgroups):
        with st.container(width=760):
            show_chart(subgroups_chart(study), "subgroups")


def _pairs(study: Study) -> None:
    pair = study.panel.pairs[0]
    if len(study.panel.pairs) > 1:
        name = partial(pair_name, study)
        pair = st.selectbox("Pair", study.panel.pairs, format_func=name, help=tips.PAIR, width=400)
    with st.container(width=640):
        show_chart(pair_plot(study, pair), "pair")
    st.caption(f"{escape(pair_caption(study, pair))} {wording.IN_SAMPLE}")


def _each_feature(study: Study) -> None:
    size = study.panel.size
    start = 0
    if size > _BOXES_AT_ONCE:
        start = st.selectbox(
            "Ranks",
            range(0, size, _BOXES_AT_ONCE),
            format_func=lambda start: f"{start + 1} to {min(start + _BOXES_AT_ONCE, size)}",
            help=tips.RANKS,
            width=200,
        )
    figure = features_by_class(study, slice(start, start + _BOXES_AT_ONCE), _BOX_COLUMNS)
    show_chart(figure.update_layout(uirevision=start + 1), "features-by-class", opener_of(study))
    st.caption(wording.IN_SAMPLE)


def _heat_map(study: Study) -> None:
    show_chart(heat_map(study), "heat-map", opener_of(study))
    st.caption(f"{wording.heat_map_caption(study)} {wording.IN_SAMPLE}")


def show_sites(study: Study) -> None:
    with st.container(width=760):
        show_chart(forest_plot(study), "sites")
    st.caption(wording.sites_caption(study))


def show_assays(study: Study) -> None:
    st.markdown("**Which assay do I need?**")
    with st.container(width=640):
        show_chart(table_scores_chart(study), "tables")
    st.caption(wording.tables_note(study))


def _equation(study: Study) -> None:
    st.markdown(escape(equation(study.predictor)))
    show_table(equation_table(study.predictor), {})


def _participants(study: Study) -> None:
    def edit(added: list[str], removed: list[str]) -> None:
        if now := current_study(current()):
            describe_too(current(), now, edited(now.settings.describe, added, removed))

    workspace = current()
    if has_data_of(workspace, study) and (facts := describable(workspace.dataset.facts)):
        bound_list(
            st.multiselect,
            "Also describe",
            facts,
            key="panel.describe",
            value=[heading for heading in study.settings.describe if heading in facts],
            edit=edit,
            help=tips.DESCRIBE,
            width=500,
        )
    if who := study.source.participants:
        st.markdown(escape(" → ".join(f"{step}: {count:,}" for step, count in who.flow)))
    show_table(tables.participants_table(who, study.design), {}, rows=16)


def _misclassified(study: Study) -> None:
    table = class_tables.misclassified_table(study)
    if table.empty:
        st.markdown(wording.NONE_MISCLASSIFIED)
        return
    labels = ["Sample", "Class", "Mistaken for", "Times wrong", "Times tested"]
    show_table(table, dict(zip(table.columns, labels, strict=True)))
    st.caption(wording.MISCLASSIFIED)


def _permutations(workspace: Workspace, study: Study) -> None:
    with st.container():
        if not has_data_of(workspace, study):
            ask_for_data(study, "A new permutation test")
        elif reason := needs_rerun(study):
            st.info(reason)
        elif has_other_test(workspace, study):
            st.info(_OTHER_TEST, icon=":material/history:")
            _offer_permutations(study)
        elif not show_progress(PERMUTATIONS):
            _offer_permutations(study)
    if study.permuted is not None:
        st.markdown(wording.permutation(study))
        show_chart(permutation_histogram(study), "permutations")


def _offer_permutations(study: Study) -> None:
    choices = current().state(StudyChoices)
    fewest = max(_FEWEST_SHUFFLES, study.fewest_shuffles)
    choices.shuffles = max(choices.shuffles, fewest)
    st.caption(tips.PERMUTATIONS)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        count = remembered(
            st.number_input,
            "Shuffles",
            fewest,
            _MOST_SHUFFLES,
            state=choices,
            name="shuffles",
            help=tips.SHUFFLES,
            width=160,
        )
        if st.button("Run the test", key="panel.permute", help=tips.PERMUTATIONS):
            start_permutations(current(), study, count)
            st.rerun()
    say_how_long(permutation_seconds(study, count))


def _methods(study: Study) -> None:
    st.code(str(methods_of(study)), language=None, wrap_lines=True)
    st.caption("To run it again, beside settings.json from study.zip and the original data:")
    st.code(rerun_command(study), language=None, wrap_lines=True)
