"""What Learn needs of a lesson."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import plotly.graph_objects as go

from efs.charts.animation import Animation

# `cached(experiment, *settings)` runs an experiment, unless someone has done so before.
Cached = Callable[..., Any]
NOISE_HELP = "Features of random numbers, which say nothing about the class."


class Slider(NamedTuple):
    name: str  # in the page's address
    label: str
    choices: Sequence[Any]
    default: Any
    help: str


class Lesson(NamedTuple):
    title: str
    question: str
    moral: str
    prompt: str  # what the class guesses, while the answer is held back
    slider: Slider
    # From the slider's value and a seed, the picture and its sentence.
    show: Callable[[Cached, Any, int], tuple[go.Figure | Animation, str]]
    seed_help: str = "Another seed draws other samples and other first weights."
    fixed: str = ""  # the settings that no control changes, for a saved picture's caption
