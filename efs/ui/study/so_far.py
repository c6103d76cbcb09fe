"""What Panel and Compare show of a study that is under way."""

import pandas as pd
import streamlit as st

from efs.study.views.verdict import headline, provisional
from efs.ui.shell.workspace import current
from efs.ui.study.stages import Underway
from efs.ui.widgets.tables import show_table
from efs.ui.widgets.text import escape

_UNTESTED = 10  # features shown before there is a size


def show_verdict_so_far(underway: Underway) -> None:
    ran = underway.dataset
    loaded = current().dataset
    if (ran.checksum, ran.options_used) != (loaded.checksum, loaded.options_used):
        which = "as it was when the study began" if ran.name == loaded.name else ""
        text = f"This study is of **{escape(ran.name)}** {which}".strip()
        st.warning(f"{text}, not the data now loaded.", icon=":material/history:")
    if study := underway.latest:
        state = provisional(study.settings, underway.wanted)
        st.info(f"**{state}** {escape(headline(study))}", icon=":material/hourglass_top:")


def show_panel_so_far(underway: Underway) -> None:
    show_verdict_so_far(underway)
    study = underway.latest
    dataset = underway.dataset
    if not underway.ranked or (study and not study.evaluation.signal):
        return
    if not study:
        st.info(
            "**Not tested yet.** These features rank first, but noise would have a ranking too. "
            "The verdict follows.",
            icon=":material/hourglass_top:",
        )
    best = underway.ranked.features[: study.panel.size if study else _UNTESTED]
    table = {
        "rank": range(1, len(best) + 1),
        "feature": [dataset.features[i] for i in best],
        "description": [dataset.descriptions[i] for i in best],
    }
    rank = st.column_config.NumberColumn("Rank", width=50, alignment="left")
    with st.container(width=760):
        show_table(
            pd.DataFrame(table), {"rank": rank, "feature": "Feature", "description": "Description"}
        )
