"""The run behind the Train page: one split, one ranking watched as it forms, and its accuracy."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from uuid import uuid4

import numpy as np
import pandas as pd

from efs.core.network import Network
from efs.data.dataset import Dataset
from efs.data.design import Design
from efs.errors import InputError
from efs.methods.folds import Split
from efs.methods.gated.auto import rank_automatically
from efs.methods.gated.paper import GridSearch, rank_as_in_paper, tune
from efs.methods.gated.ratios import retrain_weakly
from efs.methods.gated.retraining import retrain_flexible
from efs.methods.registry import GATED, PAPER
from efs.methods.rivals.fisher import rank_by_fisher
from efs.methods.task import DEFAULT_HIDDEN_UNITS, NetworkSettings, Ranking, Task
from efs.outcomes import Outcome, Values
from efs.study.fitting.cohort import Cohort
from efs.study.fitting.splits import split
from efs.study.settings import Settings
from efs.training.trace import Recorder, Trace, rounds_survived
from efs.wording import quoted, sentences

_TUNING_SHARE = 0.95  # of the work, when λ1 and h are chosen by cross-validation
_LARGE_TABLE = 2_000_000  # cells
_QUICK_WORK = 3e9  # cells × hidden units × steps: about a second
_XOR_LEARNED = 0.75  # halfway from chance to perfect
_CLEAR_LOSS = 0.15
_OTHER_SETTINGS = {
    "lambda2": "λ2 = {:g}",
    "activation": "{} units",
    "output_activation": "{} outputs",
    "init": "{} first weights",
    "max_iter": "{:,} steps",
}


@dataclass(frozen=True)
class TrainingSettings:
    method: str  # PAPER or RECOMMENDED
    network: NetworkSettings
    size: int
    seed: int

    @classmethod
    def of(cls, method: str, network: NetworkSettings, size: int, seed: int) -> "TrainingSettings":
        """The recommended strategy takes none of the paper's settings."""
        return cls(method, network if method == PAPER else NetworkSettings(), size, seed)

    @property
    def tunes(self) -> bool:
        return self.method == PAPER and None in (self.network.lambda1, self.network.hidden_units)

    def takes_long(self, dataset: Dataset) -> bool:
        return self.tunes or dataset.values.size > _LARGE_TABLE

    def is_quick(self, dataset: Dataset) -> bool:
        h = self.network.hidden_units or DEFAULT_HIDDEN_UNITS
        work = dataset.values.size * h * self.network.max_iter
        return not self.takes_long(dataset) and work <= _QUICK_WORK


@dataclass(frozen=True, eq=False)
class Selection:
    kept: np.ndarray  # the data set's columns, best first
    table: pd.DataFrame  # every feature, best first
    accuracy: dict[str, float]  # the outcome's measure on the validation samples, by method
    explanation: str
    collapsed: bool
    pairs: list[tuple[int, int]]  # of the data set's columns
    missed: str  # how the run failed to find XOR, or lost to the filter, if it did


@dataclass(frozen=True, eq=False)
class TrainingRun:
    dataset: Dataset
    request: TrainingSettings
    rows: Split  # of the data set: training and validation
    own_split: bool
    columns: np.ndarray  # the data set's column for each entry of `fisher` and of a frame's factors
    fisher: np.ndarray
    grid: GridSearch | None
    trace: Trace = ()
    selection: Selection | None = None  # None while it trains
    id: str = field(default_factory=lambda: uuid4().hex)  # the same from first frame to selection

    @property
    def outcome(self) -> Outcome:
        return self.dataset.design.outcome

    @property
    def title(self) -> str:
        return f"{self.settings_in_words}, d = {self.request.size:,}"

    @property
    def settings_in_words(self) -> str:
        """Without d, and without those that are as usual."""
        request = self.request
        usual = NetworkSettings()
        parts = ["recommended strategy"]
        if request.method == PAPER:
            given = request.network
            lambda1, h = self.grid.choice if self.grid else (given.lambda1, given.hidden_units)
            parts = [f"λ1 = {lambda1:g}", f"h = {h} (cross-validated)" if self.grid else f"h = {h}"]
            parts += [
                words.format(getattr(given, name))
                for name, words in _OTHER_SETTINGS.items()
                if getattr(given, name) != getattr(usual, name)
            ]
        if request.seed:
            parts.append(f"seed {request.seed}")
        return ", ".join(parts)

    @property
    def kept_names(self) -> list[str]:
        return [self.dataset.label_of(i) for i in self.selection.kept] if self.selection else []

    @property
    def filter_name(self) -> str:
        adjusted = self.dataset.design.covariates and self.outcome.kind == "classes"
        return Values.filter_name if adjusted else self.outcome.filter_name


# Gets the share of the work that is done, what is being done, and the run so far if there is one.
OnFrame = Callable[[float, str, TrainingRun | None], None]


def run_training(
    dataset: Dataset, cohort: Cohort, request: TrainingSettings, progress: OnFrame = lambda *_: None
) -> TrainingRun:
    progress(0, "Preparing the data", None)
    (training, validation), own_split = validation_split(cohort.design, request.seed)
    prepared = cohort.prepare(training, request.seed, request.network)
    task = prepared.task
    preparation = prepared.preparation
    unseen = prepared.unseen(validation)
    by_fisher = rank_by_fisher(task)
    grid = _tune(task, progress) if request.tunes else None
    if grid:
        lambda1, h = grid.choice
        task = replace(task, settings=replace(task.settings, lambda1=lambda1, hidden_units=h))

    rows = cohort.rows[training], cohort.rows[validation]
    run = TrainingRun(
        dataset, request, rows, own_split, preparation.columns, by_fisher.scores, grid
    )
    ranking, trace = _rank_watched(run, task, Recorder(task, unseen), progress)

    progress(0.99, "Retraining on the features that are kept", None)
    accuracy = {GATED: unseen.score(ranking.network)} if ranking.network else {}
    for method, ranked in (request.method, ranking), ("fisher", by_fisher):
        if not ranked.collapsed:  # then it keeps nothing
            top = ranked.top(request.size)  # the network is the same: only the features differ
            accuracy[method] = unseen.columns(top).score(ranking.retrain(task.columns(top)))
    run = replace(run, trace=trace)
    return replace(run, selection=_selection(run, ranking, by_fisher, accuracy))


def validation_split(design: Design, seed: int) -> tuple[Split, bool]:
    """The data's own split if it has a sound one, and whether it has."""
    with suppress(InputError):
        return split(design, Settings(splits="own"))[0], True
    return split(design, Settings(seed=seed, splits="random", repeats=1))[0], False


def _tune(task: Task, progress: OnFrame) -> GridSearch:
    text = "Choosing λ1 and h by cross-validation"
    return tune(task, lambda done: progress(_TUNING_SHARE * done, text, None))


def _rank_watched(
    run: TrainingRun, task: Task, recorder: Recorder, progress: OnFrame
) -> tuple[Ranking, Trace]:
    as_in_paper = run.request.method == PAPER
    begun = _TUNING_SHARE if run.grid else 0

    def watch(step: int, objective: float, network: Network) -> None:
        recorder(step, objective, network)
        if as_in_paper:
            done = step / task.settings.max_iter
            text = f"Training, step {step:,}"
        else:
            left = len(network.features)
            done = 1 - np.log1p(left) / np.log1p(task.X.shape[1])
            text = f"{left:,} features left"
        progress(begun + (0.99 - begun) * done, text, replace(run, trace=recorder.trace))

    if not as_in_paper:
        progress(0, "Looking for features that act together", None)
    ranking = (rank_as_in_paper if as_in_paper else rank_automatically)(task, watch)
    return ranking, recorder.finish()


def _selection(
    run: TrainingRun, ranking: Ranking, by_fisher: Ranking, accuracy: dict[str, float]
) -> Selection:
    dataset = run.dataset
    n = len(run.dataset.features)
    order, scores = ranking.among(run.columns, n)
    fisher_order, fisher = by_fisher.among(run.columns, n)
    kept = run.columns[ranking.order[: 0 if ranking.collapsed else run.request.size]]
    table = pd.DataFrame(
        {
            "rank": np.arange(1, n + 1),
            "kept": np.arange(n) < len(kept),
            "feature": [dataset.features[i] for i in order],
            "description": [dataset.descriptions[i] for i in order],
            "score": scores[order],
            "fisher_ratio": fisher[order],
            "fisher_rank": np.argsort(fisher_order)[order] + 1,
        }
    )
    if not any(dataset.descriptions):
        del table["description"]
    explanation = ranking.explanation
    if ranking.collapsed:
        explanation = f"No feature is kept. {explanation}"
        table["note"] = "the network learned nothing"
    elif run.request.method == PAPER and ranking.scores.all():
        explanation += " To close some, take a larger λ1."
    elif run.request.method != PAPER:
        explanation = sentences(explanation, _against_the_picture(run, ranking))
    elif closed := np.sum(scores[kept] == 0):
        explanation += (
            f" The last {closed:,} of those kept had closed: they are those that closed last."
        )
    pairs = [(int(run.columns[i]), int(run.columns[j])) for i, j in ranking.pairs]
    missed = ""
    if len(kept):
        is_xor = dataset.example == "xor1"
        missed = _missed_xor(run, kept, accuracy) if is_xor else _lost_to_filter(run, accuracy)
    return Selection(kept, table, accuracy, explanation, ranking.collapsed, pairs, missed)


def _against_the_picture(run: TrainingRun, ranking: Ranking) -> str:
    """Say whether the recommended strategy ranks those that it keeps by how long they survived."""
    rounds = rounds_survived(run.trace)[-1][ranking.order]
    longest_after = np.maximum.accumulate(rounds[::-1])[::-1]
    outlasted = np.flatnonzero((rounds < longest_after)[: run.request.size])
    if not outlasted.size:
        return "Those kept survived the most rounds of elimination, as the picture shows."
    ahead = outlasted[0]
    behind = ahead + rounds[ahead:].argmax()
    first, second = (
        quoted(run.dataset.label_of(run.columns[ranking.order[place]])) for place in (ahead, behind)
    )
    why = (
        "the rank also counts the filter's verdict, sets back near copies, and orders the best so "
        "that they complement one another"
    )
    if ranking.retrain is retrain_flexible:
        why = "near copies of a better feature are set back"
    elif ranking.retrain is retrain_weakly:
        why = "the members of a ratio, which its strong weight decay hides, are put first"
    return (
        f"In the picture {second} survives more rounds than {first}, yet it ranks lower "
        f"({behind + 1:,} against {ahead + 1:,}). Elimination is only the first step: {why}."
    )


def _missed_xor(run: TrainingRun, kept: np.ndarray, accuracy: dict[str, float]) -> str:
    held = {run.dataset.features[column].partition(" ")[0] for column in kept}
    score = accuracy.get(GATED, accuracy[run.request.method])
    if run.request.size == 1:
        return "This run cannot hold XOR, which takes two features. Keep d = 2."
    if lacking := [name for name in ("x1", "x2") if name not in held]:
        fault = f"it kept no {' and no '.join(lacking)}"
    elif score < _XOR_LEARNED:
        fault = f"its network scores only {score:.0%}"
    else:
        return ""
    return f"This run missed XOR: {fault}. Try another seed, or other settings."


def _lost_to_filter(run: TrainingRun, accuracy: dict[str, float]) -> str:
    own = accuracy[run.request.method]
    if accuracy.get("fisher", own) - own < _CLEAR_LOSS:
        return ""
    shown = run.outcome.shown
    other = "the recommended strategy" if run.request.method == PAPER else "another d"
    return (
        f"On these validation samples, the features that this run kept score {shown(own)}, and the "
        f"filter's {shown(accuracy['fisher'])}. Try another seed, or {other}."
    )
