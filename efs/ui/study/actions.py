"""Running, opening and saving the study, and the notices that go with it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import streamlit as st

from efs.bundle import model_bytes, study_bytes
from efs.bundle.calculator import LARGEST_PANEL, calculator
from efs.data.names import labels_of
from efs.report.figures import figures_of, for_saving
from efs.report.wording import PRIVACY, estimate_note, no_panel
from efs.study.fitting.cost import study_seconds
from efs.study.study import Study
from efs.study.views.findings import UNFINISHED
from efs.study.views.verdict import headline, qualifications
from efs.ui.shell.jobs import explain
from efs.ui.shell.progress import say_how_long, show_progress
from efs.ui.shell.workspace import Workspace, current
from efs.ui.study import help as tips
from efs.ui.study.choices import unmet_choices, wanted_settings
from efs.ui.study.stages import Stages, Stopped
from efs.ui.study.state import (
    PERMUTATIONS,
    STUDY,
    Validated,
    amend_study,
    current_study,
    go_back,
    goes_on_from,
    has_data_of,
    open_study,
    revise_study,
    start_study,
    stopped_at,
)
from efs.ui.widgets.chart import describe_charts, save_figures
from efs.ui.widgets.findings import show_findings
from efs.ui.widgets.text import escape
from efs.wording import counted, listed, sentences

_OPENED = "study.opened"
REFUSAL = "study.refusal"


def run_button(workspace: Workspace, label: str, width: Literal["content", "stretch"]) -> None:
    study = current_study(workspace)
    if study and not has_data_of(workspace, study):
        if not workspace.has_data:
            return
        label = f"New study of {escape(workspace.dataset.name[:24])}"
    elif study and _can_go_on(workspace, study):
        label = "Finish the study"
    st.button(
        label,
        key="study.run",
        type="secondary" if study and not _is_outdated(workspace, study) else "primary",
        width=width,
        help=tips.RUN,
        disabled=workspace.running(STUDY),
        on_click=lambda: start_study(current()),
    )


def open_button(width: Literal["content", "stretch"] = "content") -> None:
    # A new key empties the box and shuts it, so that the same file can be opened again.
    attempt = st.session_state.get(_OPENED, 0)
    key = f"study.file.{attempt}"

    def open_upload() -> None:
        st.session_state[_OPENED] = attempt + 1
        try:
            if file := st.session_state[key]:
                open_study(current(), file)
                if current().state(Stages).model and st.session_state.get("page") != "predict":
                    current().notice = "That is a model file. It is now open on Predict."
        except Exception as error:
            st.session_state[REFUSAL] = explain(error)

    label = "Open a study.zip"
    icon = ":material/folder_open:"
    with st.popover(label, icon=icon, help=tips.OPEN, width=width, key=f"study.open.{attempt}"):
        st.file_uploader("Saved study", key=key, help=tips.OPEN, on_change=open_upload)


def show_refusal() -> None:
    if message := st.session_state.pop(REFUSAL, None):
        st.error(f"{escape(message)} Nothing was changed.", icon=":material/error:")


def save_button(study: Study) -> None:
    st.download_button(
        "Download study.zip",
        partial(study_bytes, study),
        "study.zip",
        "application/zip",
        key="study.download",
        help=f"{tips.SAVE} {PRIVACY}",
        type="primary",
        icon=":material/download:",
        on_click="ignore",
    )


def offer_model(study: Study) -> None:
    """For someone who should get the test, and not the study's samples."""
    if not study.evaluation.signal:
        return
    makers = {"Model file": ("model.zip", partial(model_bytes, study), tips.MODEL_FILE)}
    if study.panel.size <= LARGEST_PANEL:
        make = partial(calculator, study.predictor)
        makers = {"Calculator": ("calculator.xlsx", make, tips.CALCULATOR)} | makers
    for label, (name, make, tip) in makers.items():
        icon = ":material/download:"
        st.download_button(label, make, name, key=name, help=tip, icon=icon, on_click="ignore")


def offer_figures(study: Study) -> None:
    if st.button("Figures", "study.figures", tips.FIGURES, icon=":material/download:"):
        save_figures(for_saving(figures_of(study)))


def warn_if_outdated(workspace: Workspace, study: Study) -> None:
    """Say so if the study is not of the loaded data, or not of the settings now chosen."""
    name = escape(study.source.name)
    again = "Run it again to bring it up to date."
    if stopped := stopped_at(workspace, study):
        _say_stopped(workspace, stopped)
    if has_data_of(workspace, study):
        if _is_outdated(workspace, study) and not _can_go_on(workspace, study):
            st.warning(
                f"This study has other settings than are now chosen. {again}",
                icon=":material/history:",
            )
    elif study.source.name == workspace.dataset.name:
        st.warning(
            f"The data or the question have changed since this study was made. {again}",
            icon=":material/history:",
        )
    elif workspace.has_data:
        st.info(f"This study is of **{name}**, not the data now loaded.", icon=":material/history:")


def _say_stopped(workspace: Workspace, stopped: Stopped) -> None:
    text = f"{escape(stopped.error or 'Cancelled.')} What was finished is kept."
    with st.container(horizontal=True, vertical_alignment="center"):
        (st.error if stopped.error else st.info)(text)
        if stopped.earlier:
            st.button(
                "Back to the earlier study", "study.back", on_click=go_back, args=(workspace,)
            )


def _can_go_on(workspace: Workspace, study: Study) -> bool:
    was_stopped = any(warning.code in UNFINISHED for warning in study.warnings)
    return was_stopped and goes_on_from(study, wanted_settings(workspace))


def show_study_progress(workspace: Workspace, draw: Callable[[Any], None] | None = None) -> bool:
    """Whether a study is running. One that waits for the user's own test shows that test too."""
    job = workspace.jobs.get(STUDY)
    asked = workspace.dataset, wanted_settings(workspace)
    if job and job.error and workspace.state(Stages).asked != asked:
        del workspace.jobs[STUDY]  # its cause may be gone
    running = show_progress(STUDY, draw)
    if running and workspace.running(PERMUTATIONS):
        st.caption(
            "Your permutation test goes on, and is kept. Cancel it if you need the study first."
        )
        show_progress(PERMUTATIONS)
    return running


def show_choices(workspace: Workspace) -> None:
    """What steers the next study, wherever its controls are out of sight."""
    wanted = wanted_settings(workspace)
    names = {"pinned": wanted.pinned, "excluded": wanted.excluded}
    made = [f"{wanted.size:,} as the size"] if wanted.size else []
    if wanted.model == "linear":
        made.append("a weighted sum as the model")
    if wanted.candidates:
        made.append(counted(len(wanted.candidates), "candidate"))
    if wanted.signatures:
        made.append(f"a comparison with {listed(each.name for each in wanted.signatures)}")
    if wanted.by_sites:
        made.append("one site left out at a time")
    made += [f"{listed(names)} {verb}" for verb, names in names.items() if names]
    study = current_study(workspace)
    is_of_other_data = study and workspace.has_data and not has_data_of(workspace, study)
    unmet = unmet_choices(workspace, is_new=not study or bool(is_of_other_data))
    if text := sentences(made and f"Set by you: {'; '.join(made)}.", *unmet):
        st.caption(escape(text))
    if not workspace.running(STUDY) and (
        not study or is_of_other_data or _is_outdated(workspace, study)
    ):
        say_how_long(study_seconds(workspace.dataset, wanted))


def show_verdict(study: Study) -> None:
    source = study.source
    settings = study.settings
    model = "weighted sum, " if settings.model == "linear" else ""
    tested = f"{study.methods_section.splits}, seed {settings.seed}"
    describe_charts(
        f"{source.name}, outcome {source.label_name} · {model}d = {study.panel.size}, {tested}"
    )
    claim = escape(sentences(headline(study), *study.caveats))
    with st.container(gap="xsmall"):
        if not study.evaluation.signal:
            st.warning(f"**{claim}** {no_panel(study)}", icon=":material/block:")
        elif study.caveats:
            st.warning(f"**{claim}**", icon=":material/warning:")
        else:
            st.success(f"**{claim}**", icon=":material/check_circle:")
        if more := qualifications(study):
            st.markdown(escape(sentences(*more)))
        st.caption(
            f"Tested by {escape(study.methods_section.splits)}.", help=escape(estimate_note(study))
        )


def offer_pairing(workspace: Workspace, study: Study) -> None:
    def run(paired: bool) -> None:
        revise_study(current(), study, paired=paired)

    if has_data_of(workspace, study) and (
        study.settings.paired or "within_subjects" in study.secondary
    ):
        label = (
            "Study lone samples instead"
            if study.settings.paired
            else "Study within subjects instead"
        )
        st.button(label, "study.paired", tips.PAIRED, run, (not study.settings.paired,))


def show_validations(study: Study) -> None:
    def remove(name: str) -> None:
        amend_study(current(), study, lambda now: now.without_validation(name))

    earlier = current().state(Validated).study
    if study.bridge:
        text = f"It reads new samples on the scale of {study.bridge.source.name}."
        st.caption(escape(sentences(text, *study.predictor.shortfalls)))
    if earlier and not study.validations and earlier.source.name == study.source.name:
        names = escape(listed(each.name for each in earlier.validations))
        what = f"validation in {names}" if names else "bridge"
        st.caption(
            f"The {what} was of the earlier study, and comes back with its "
            "settings. For this one, give the cohort to Predict again."
        )
    for each in study.validations:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            adjusted = " The report names what was adjusted." if each.adjustments else ""
            text = f"**External validation.** {escape(each.headline)}{adjusted}"
            st.markdown(text, width="stretch")
            key = f"study.remove.{each.name}"
            st.button("Remove", key, type="tertiary", on_click=remove, args=(each.name,))


def show_warnings(study: Study) -> None:
    source = study.source
    others = [warning for warning in study.warnings if warning not in study.caveats]
    show_findings(others, labels_of(source.features, source.symbols))


def ask_for_data(study: Study, task: str) -> None:
    st.info(
        f"{task} needs the original data, which a saved study does not hold. Load "
        f"**{escape(study.source.name)}** on the Data page, with the outcome "
        f"**{escape(study.source.label_name)}** and prepared as it was then.",
        icon=":material/table:",
    )


def _is_outdated(workspace: Workspace, study: Study) -> bool:
    """Train's network is left out: it is moved there to see what happens, not for the study."""
    had = study.settings
    wanted = replace(wanted_settings(workspace), **had.test)
    if (wanted.network.lambda1 is None) == (had.network.lambda1 is None):
        wanted = replace(wanted, network=had.network)
    return has_data_of(workspace, study) and wanted != had
