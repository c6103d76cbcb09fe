"""Why one sample got its answer."""

import re
from functools import partial

import streamlit as st

from efs.report.call import explain_call
from efs.report.render import render_call
from efs.study.external.prediction import Prediction
from efs.study.study import Study
from efs.ui.widgets.chart import show_chart
from efs.ui.widgets.text import escape


def show_call(prediction: Prediction, study: Study | None, sample: str | None) -> None:
    """Show the sample that was clicked, or the only one."""
    samples = prediction.table.iloc[:, 0].tolist()
    if sample not in samples and len(samples) > 1:
        st.caption("Click a sample to see why it got its answer.")
        return
    row = samples.index(sample) if sample in samples else 0
    call = explain_call(prediction, study, row)
    stem = re.sub(r"[^\w.-]+", "_", samples[row])[:60]
    with st.container(border=True, width=820):
        st.markdown(f"**{escape(call.answer)}**")
        st.caption(escape(call.measured))
        for name, (figure, caption) in call.figures.items():
            show_chart(figure, f"call-{name}")
            st.caption(caption)
        st.download_button(
            "Download this as one page",
            partial(render_call, call),
            f"call-{stem}.html",
            "text/html",
            key="predict.call",
            icon=":material/print:",
            on_click="ignore",
        )
