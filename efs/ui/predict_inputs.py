"""Getting the samples to predict, in the background."""

import io
import re

import pandas as pd
import streamlit as st

from efs.data.dataset import Dataset
from efs.data.options import CHOICES, NeedsChoice, ReadOptions
from efs.data.reading import read_samples
from efs.data.wording import listed, quoted
from efs.errors import InputError
from efs.study.study import Study
from efs.ui.data_loading import LARGE_BYTES, QUICK_SECONDS
from efs.ui.data_sources import ANSWERS
from efs.ui.help import data as data_tips
from efs.ui.help import predict as tips
from efs.ui.jobs import Job
from efs.ui.tables import offer_csv
from efs.ui.workspace import Workspace, current

SAMPLES = "predict.samples"
_FILE, _UPLOAD = "predict.file", "predict.upload"
_NAMED = {  # reading options that are typed
    "label": ("Label", tips.LABEL),
    "id_column": ("Id column", data_tips.ID_COLUMN),
    "worksheet": ("Worksheet", data_tips.WORKSHEET),
}
_PICKED = {
    "samples_in": ("Layout", data_tips.SAMPLES_IN),
    "decimal": ("Decimal mark", tips.DECIMAL),
}


def choose_samples(workspace: Workspace, study: Study) -> None:
    st.file_uploader("New samples", key=_UPLOAD, help=tips.FILE, on_change=_uploaded, args=(study,))
    with st.container(horizontal=True):
        if st.button("Use the loaded data", key="predict.loaded", help=tips.LOADED):
            workspace.kept.pop(_FILE, None)
            dataset = workspace.dataset
            workspace.start(SAMPLES, lambda job: _accepted(study, dataset)).ended.wait(
                QUICK_SECONDS
            )
        if study.verdict.signal and study.panel.preparation.kind != "counts":
            template = pd.DataFrame(columns=["sample", *study.panel_names])
            offer_csv("Template", template.copy, "new-samples.csv", tips.TEMPLATE)
    if _FILE in workspace.kept:
        _reading_options(workspace, study)


def _uploaded(study: Study) -> None:
    if file := st.session_state[_UPLOAD]:
        current().kept[_FILE] = file.name, file.getvalue()
        for name in _PICKED | _NAMED:  # they were said of another file
            st.session_state.pop(f"predict.{name}", None)
        _read(current(), study, ReadOptions())


def _reading_options(workspace: Workspace, study: Study) -> None:
    with st.expander("Say how to read this file"), st.form("predict.options", border=False):
        said = {
            name: st.selectbox(
                label, CHOICES[name], None, ANSWERS[name].__getitem__, f"predict.{name}", tip
            )
            for name, (label, tip) in _PICKED.items()
        } | {
            name: st.text_input(label, key=f"predict.{name}", help=tip).strip() or None
            for name, (label, tip) in _NAMED.items()
        }
        if st.form_submit_button("Read again", key="predict.again", help=tips.AGAIN):
            _read(workspace, study, ReadOptions.from_json(said))


def _read(workspace: Workspace, study: Study, options: ReadOptions) -> None:
    name, content = workspace.kept[_FILE]

    def work(job: Job) -> Dataset:
        job.report(0, "Reading")
        file = io.BytesIO(content)
        file.name = name
        label = options.label or study.source.label_name
        try:
            dataset = read_samples(
                file, study.source.features, label, options=options, progress=job.report
            )
        except NeedsChoice as error:
            choices = listed(error.choices, most=20, last="or")
            raise InputError(
                f"{error.question} under “Say how to read this file”: {choices}."
            ) from error
        except InputError as error:
            raise InputError(re.sub(r" \(--[\w-]+\)", "", str(error))) from error
        if options.label and dataset.labels is None:
            raise InputError(
                f"{name} has no classes under {quoted(options.label)}. Check the Label."
            )
        return _accepted(study, dataset)

    workspace.start(SAMPLES, work, long=len(content) > LARGE_BYTES).ended.wait(QUICK_SECONDS)


def _accepted(study: Study, dataset: Dataset) -> Dataset:
    """Samples that the study refuses must not replace those that it has classified."""
    study.predict(dataset)
    return dataset
