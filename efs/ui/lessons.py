"""The lessons of the Learn page: each is a question, its controls, a picture and a sentence."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import streamlit as st

from efs.charts.lessons.copies import copies_figure
from efs.charts.lessons.descent import race_figure
from efs.charts.lessons.haystack import haystack_figure
from efs.charts.lessons.leaks import leaks_figure
from efs.charts.lessons.sparsity import sparsity_figure
from efs.charts.lessons.xor import xor_animation
from efs.lessons import copies, descent, haystack, leaks, sparsity, xor
from efs.lessons.toy import SEEDS
from efs.ui.chart import show_animation, show_chart
from efs.ui.help import learn as tips
from efs.ui.help.train import LAMBDA1
from efs.ui.tables_lesson import show_tables
from efs.ui.widgets import linked


class Lesson(NamedTuple):
    title: str
    question: str
    show: Callable[[], None]
    moral: str


@st.cache_resource(max_entries=200, show_spinner="Training…")
def _shared(name: str, _experiment: Callable[..., Any], *settings: float) -> Any:
    return _experiment(*settings)


def _run(experiment: Callable[..., Any], *settings: float) -> Any:
    """Computed once for a whole class: these experiments use nobody's data."""
    with st.container():  # keeps the spinner's place, so that the picture stays where it is
        return _shared(experiment.__name__, experiment, *settings)


def _controls(
    name: str, label: str, stops: Sequence[Any], default: Any, tip: str, seed_tip: str = tips.SEED
) -> tuple[Any, int]:
    """The lesson's own setting, and the seed."""
    left, right = st.columns([2, 1], gap="large")
    setting = linked(
        left.select_slider,
        label,
        stops,
        name=name,
        default=default,
        format_func="{:,g}".format,
        help=tip,
    )
    return setting, linked(
        right.select_slider, "Seed", SEEDS, name="seed", default=0, help=seed_tip
    )


def _xor() -> None:
    noise, seed = _controls("noise", "Noise features", xor.NOISE_COUNTS, 4, tips.NOISE)
    run = _run(xor.watch_xor, noise, seed)
    show_animation(xor_animation(run), "xor", run=f"{noise} {seed}")
    st.info(run.sentence)


def _sparsity() -> None:
    lambda1, seed = _controls("lambda1", "Sparsity λ1", sparsity.LAMBDA1S, 0.03, LAMBDA1)
    path = _run(sparsity.follow_gates, seed)
    show_chart(sparsity_figure(path, lambda1), "sparsity")
    st.info(path.sentence(lambda1))


def _copies() -> None:
    count, seed = _controls(
        "copies", "Copies of gene A", copies.COPY_COUNTS, 10, tips.COPIES, tips.WEIGHTS_SEED
    )
    run = _run(copies.rank_copies, count)
    show_chart(copies_figure(run, seed), "copies")
    st.info(run.sentence(seed))


def _scg() -> None:
    label = "Learning rate of gradient descent"
    race = _run(descent.race, *_controls("rate", label, descent.LEARNING_RATES, 1.0, tips.RATE))
    show_chart(race_figure(race), "scg")
    st.info(race.sentence)


def _leaks() -> None:
    settings = _controls("features", "Noise features", leaks.FEATURE_COUNTS, 2000, tips.FEATURES)
    found = _run(leaks.fool_yourself, *settings)
    show_chart(leaks_figure(found), "leaks")
    st.info(found.sentence)


def _haystack() -> None:
    most, seed = _controls("noise", "Noise features", haystack.NOISE_COUNTS, 100, tips.NOISE)
    counts = [count for count in haystack.NOISE_COUNTS if count <= most]
    with st.container(gap=None):
        searches = [_run(haystack.search_haystack, count, seed) for count in counts]
    show_chart(haystack_figure(searches), "haystack")
    st.info(searches[-1].sentence)


LESSONS = {
    "xor": Lesson(
        "XOR",
        "Why does a filter miss XOR?",
        _xor,
        "The class says whether x1 and x2 have the same sign. A filter, such as the Fisher ratio "
        "or a t-test, sees one histogram at a time, and in each the classes overlap.",
    ),
    "sparsity": Lesson(
        "Sparsity",
        "What does λ1 do?",
        _sparsity,
        "λ1 is the belief, before any data, that gates should be closed (left). Too little leaves "
        "noise in; too much closes the gates before the network has found what they are good for.",
    ),
    "copies": Lesson(
        "Copies",
        "Which of several identical features is kept?",
        _copies,
        "Genes that rise and fall together can stand in for each other. So a gene that is missing "
        "from a list may matter as much as one that is on it, and two good lists may share little.",
    ),
    "scg": Lesson(
        "SCG",
        "Why train with scaled conjugate gradient?",
        _scg,
        "Both start from the same weights on XOR. Gradient descent knows only the slope; SCG also "
        "measures how the slope bends, and from that works out how far to step.",
    ),
    "leaks": Lesson(
        "Fooling yourself",
        "Can pure noise score 90%?",
        _leaks,
        "Test samples must play no part in any choice, and neither may their replicates. Compare "
        "and Panel select inside each fold, and keep each subject on one side.",
    ),
    "haystack": Lesson(
        "Haystack",
        "How much noise does it take to hide XOR?",
        _haystack,
        "Every method loses the needle in the end: among enough noise, some pair looks as good by "
        "luck. More samples put that point off.",
    ),
    "tables": Lesson(
        "The paper's tables",
        "Do the paper's results hold?",
        show_tables,
        "With some 30 test samples, each one is worth 3 points: read small differences with care.",
    ),
}
