"""Getting the samples to predict, in the background."""

from dataclasses import dataclass, field
from functools import partial

import pandas as pd
import streamlit as st

from efs.data.dataset import Dataset
from efs.data.options import CHOICES, NeedsChoice, ReadOptions
from efs.data.reading import read_samples
from efs.errors import InputError
from efs.study.panel import Panel
from efs.study.study import Study
from efs.ui.data import help as data_tips
from efs.ui.data.loading import LARGE_BYTES, QUICK_SECONDS, Upload
from efs.ui.data.sources import ANSWERS
from efs.ui.predict import help as tips
from efs.ui.shell.jobs import Job
from efs.ui.shell.workspace import Workspace
from efs.ui.widgets.tables import offer_csv
from efs.wording import listed, quoted

SAMPLES = "predict.samples"
_UPLOAD = "predict.upload"
_NAMED = {  # reading options that are typed
    "label": ("Label", tips.LABEL),
    "id_column": ("Id column", data_tips.ID_COLUMN),
    "worksheet": ("Worksheet", data_tips.WORKSHEET),
}
_PICKED = {
    "samples_in": ("Layout", data_tips.SAMPLES_IN),
    "decimal": ("Decimal mark", tips.DECIMAL),
}


@dataclass
class PredictState:
    samples: tuple[str, bytes] | Dataset | None = (
        None  # the latest given: an upload, or loaded data
    )
    options: ReadOptions = field(default_factory=ReadOptions)
    read_for: Panel | None = None


def choose_samples(workspace: Workspace, study: Study) -> None:
    state, covariates = workspace.state(PredictState), study.design.covariates
    st.file_uploader("New samples", key=_UPLOAD, help=tips.FILE, on_change=_uploaded, args=(state,))
    with st.container(horizontal=True):
        if st.button("Use the loaded data", key="predict.loaded", help=tips.LOADED):
            state.samples, state.read_for = workspace.dataset, None
        if study.evaluation.signal and not study.panel.preparation.needs_profile:
            template = pd.DataFrame(
                columns=["sample", *(covariates.levels if covariates else ()), *study.names_to_give]
            )
            offer_csv("Template", template.copy, "new-samples.csv", tips.TEMPLATE)
    if isinstance(state.samples, tuple):
        _reading_options(state)
    if state.samples and state.read_for is not study.panel:
        state.read_for = study.panel
        long = isinstance(state.samples, tuple) and len(state.samples[1]) > LARGE_BYTES
        work = partial(_read, study, state.samples, state.options)
        workspace.start(SAMPLES, work, long=long).ended.wait(QUICK_SECONDS)


def _uploaded(state: PredictState) -> None:
    if file := st.session_state[_UPLOAD]:
        state.samples, state.options, state.read_for = (
            (file.name, file.getvalue()),
            ReadOptions(),
            None,
        )
        for name in _PICKED | _NAMED:  # they were said of another file
            st.session_state.pop(f"predict.{name}", None)


def _reading_options(state: PredictState) -> None:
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
            state.options, state.read_for = ReadOptions.from_json(said), None


def _read(
    study: Study, samples: tuple[str, bytes] | Dataset, options: ReadOptions, job: Job
) -> Dataset:
    job.report(0, "Reading")
    if isinstance(samples, tuple):
        features, asked = study.source.features, study.source.reading(options)
        try:
            samples = read_samples(Upload(*samples), features, options=asked, progress=job.report)
        except NeedsChoice as error:
            choices = listed(error.choices, most=20, last="or")
            raise InputError(
                f"{error.question} under “Say how to read this file”: {choices}."
            ) from error
        if options.label and samples.labels is None:
            raise InputError(
                f"{samples.name} has no classes under {quoted(options.label)}. Check the Label."
            )
    study.predict(samples)  # samples that it refuses must not replace those that it has classified
    return samples
