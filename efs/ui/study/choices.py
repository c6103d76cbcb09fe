"""What the user has chosen for the next study."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any, get_args

from efs.data.participants import describable
from efs.data.signatures import Signature
from efs.methods.registry import available
from efs.methods.task import NetworkSettings
from efs.outcomes.classes import Classes
from efs.outcomes.survival import Survival
from efs.study.scoring.risk import is_within
from efs.study.scoring.suspects import can_be_tried
from efs.study.settings import Model, Settings, Splits
from efs.study.study import Study
from efs.study.views.findings import UNFINISHED
from efs.typecheck import to_json
from efs.ui.shell.presets import preset
from efs.ui.shell.workspace import Workspace
from efs.wording import listed

_DEFAULT = Settings()


@dataclass
class TableChoices:
    """They hold for any table with mostly these features, whatever its samples and classes."""

    features: list[str] = field(compare=False)
    size: int | None = None
    pinned: list[str] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)
    splits: Splits = _DEFAULT.splits
    paired: bool = False
    repeats: int | None = None  # None until the user sets it
    candidates: list[str] = field(default_factory=list)
    by: list[str] = field(default_factory=list)  # the columns whose subgroups are scored
    consequence: list[str] = field(default_factory=list)
    signatures: list[dict[str, Any]] = field(default_factory=list)  # as JSON, so as to be kept
    learning_curve: bool = False
    describe: list[str] = field(default_factory=list)  # facts for Table 1
    by_eye: int | None = None  # the size that was picked off a curve
    test: dict[str, Any] = field(default_factory=dict)  # a diagnostic test's settings

    def fit(self, features: list[str]) -> bool:
        fewer = min(len(features), len(self.features))
        return features is self.features or len({*features} & {*self.features}) > fewer / 2

    def to_json(self) -> dict[str, Any]:
        """Give the choices that differ from the defaults, without the features."""
        defaults = vars(TableChoices(self.features))
        return deepcopy({k: v for k, v in vars(self).items() if v != defaults[k]})


@dataclass
class StudyChoices:
    methods: list[str] = field(default_factory=lambda: list(_DEFAULT.methods))
    sizes: list[int] = field(default_factory=lambda: list(_DEFAULT.sizes))
    folds: int = _DEFAULT.folds
    random_splits: int = 15
    test_share: float = _DEFAULT.test_share
    tune: bool = False
    seed: int = _DEFAULT.seed
    model: Model = _DEFAULT.model
    balanced: bool = True  # the measure that Compare shows
    shuffles: int = 99
    within: int = 10  # points of precision that a validation is to have
    tables: list[TableChoices] = field(default_factory=list)  # the latest first


def table_choices(workspace: Workspace) -> TableChoices:
    """Those for the loaded data."""
    choices = workspace.state(StudyChoices)
    features = workspace.dataset.features
    table = next((t for t in choices.tables if t.fit(features)), TableChoices(features))
    table.features = features
    others = [t for t in choices.tables if t is not table and t != TableChoices([])]
    choices.tables = [table, *others]
    return table


def wanted_settings(workspace: Workspace) -> Settings:
    """Those that a study would get if it were started now."""
    choices = workspace.state(StudyChoices)
    table = table_choices(workspace)
    splits = table.splits if table.splits in possible_splits(workspace) else _DEFAULT.splits
    repeats = table.repeats or preset(workspace.dataset).repeats
    present = set(table.features) if table.pinned or table.excluded else set()
    return Settings(
        seed=choices.seed,
        size=table.size,
        candidates=tuple(table.candidates),
        by=tuple(name for name in table.by if name in workspace.dataset.facts),
        consequence=tuple(n for n in table.consequence if can_be_tried(workspace.dataset, n)),
        signatures=tuple(Signature(**each) for each in table.signatures),
        learning_curve=table.learning_curve,
        describe=tuple(h for h in table.describe if h in describable(workspace.dataset.facts)),
        by_eye=bool(table.size) and table.size == table.by_eye,
        pinned=tuple(n for n in table.pinned if n in present and n not in table.excluded),
        excluded=tuple(n for n in table.excluded if n in present),
        methods=tuple(choices.methods),
        sizes=tuple(sorted(choices.sizes or _DEFAULT.sizes)),
        splits=splits,
        folds=choices.folds,
        repeats=choices.random_splits if splits == "random" else repeats,
        test_share=choices.test_share,
        network=_network(workspace),
        model=choices.model,
        paired=table.paired and workspace.dataset.design.is_paired,
        **_test(workspace, table),
    ).for_outcome(workspace.dataset.design.outcome)


def possible_splits(workspace: Workspace) -> list[Splits]:
    dataset = workspace.dataset
    lacking = {"own": dataset.design.test_mask is None, "sites": not dataset.site_column}
    return [splits for splits in get_args(Splits) if not lacking.get(splits)]


def _test(workspace: Workspace, table: TableChoices) -> dict[str, Any]:
    """As far as it fits the outcome now predicted."""
    outcome = workspace.dataset.design.outcome.take(workspace.audit.rows).present()
    test = dict(table.test)
    horizon = test.pop("horizon", None)
    if isinstance(outcome, Survival):
        return {"horizon": horizon} if horizon and is_within(outcome, horizon) else {}
    if not isinstance(outcome, Classes) or outcome.n_outputs != 2:
        return {}
    return test if test.get("positive") in {None, *outcome.names} else {}


def unmet_choices(workspace: Workspace, is_new: bool) -> Iterator[str]:
    """Say which choices a study of the loaded data would not get. Their first one `is_new`."""
    table = table_choices(workspace)
    wanted = wanted_settings(workspace)
    if table.splits != wanted.splits:
        lacking = "sites" if table.splits == "sites" else "split of their own"
        yield f"These data have no {lacking}, so folds are used."
    if both := sorted({*table.pinned} & {*wanted.excluded}):
        yield f"Both pinned and excluded, and so left out: {listed(both)}."
    if absent := sorted({*table.pinned, *table.excluded} - {*wanted.pinned, *wanted.excluded}):
        yield f"Pinned or excluded, but not in these data: {listed(absent)}."
    others = workspace.state(StudyChoices).tables[1:] if is_new else []
    if table == TableChoices([]) and any(t.size or t.pinned or t.excluded for t in others):
        yield "The size, pins and exclusions of another table do not apply to the loaded data."


def _network(workspace: Workspace) -> NetworkSettings:
    if workspace.state(StudyChoices).tune:
        return replace(workspace.network, lambda1=None, hidden_units=None)
    return untuned_network(workspace)


def untuned_network(workspace: Workspace) -> NetworkSettings:
    """Train's. What its cross-validation chose has seen the test samples, so that is never used."""
    network = workspace.network
    by_hand = workspace.by_hand
    chosen = network.lambda1, network.hidden_units
    if None in chosen or chosen == workspace.cross_validated:
        return replace(network, lambda1=by_hand.lambda1, hidden_units=by_hand.hidden_units)
    return network


def choose_as_in(workspace: Workspace, study: Study) -> None:
    """All but the network's settings: Train keeps its own."""
    choices = workspace.state(StudyChoices)
    had = study.settings
    stopped = {warning.code for warning in study.warnings} & {*UNFINISHED}
    if stopped:  # what it lacks was not the user's choice
        had = replace(had, methods=(*had.methods, *choices.methods))
        had = had.for_outcome(study.design.outcome)
    if "provisional" in stopped:
        usual = choices.random_splits if had.splits == "random" else _DEFAULT.repeats
        had = replace(had, repeats=max(had.repeats + 1, usual))
    table = TableChoices(
        study.source.features, had.size, [*had.pinned], [*had.excluded], had.splits, had.paired
    )
    if had.splits == "random":
        choices.random_splits = had.repeats
    else:
        table.repeats = had.repeats
    table.candidates = [*had.candidates]
    table.by = [*had.by]
    table.consequence = [*had.consequence]
    table.describe = [*had.describe]
    table.signatures = [*map(to_json, had.signatures)]
    table.learning_curve = had.learning_curve
    table.by_eye = had.size if had.by_eye else None
    table.test = {k: v for k, v in had.test.items() if v}
    choices.model = had.model
    choices.tables.insert(0, table)
    others = [m for m in choices.methods if m not in available(study.design.outcome)]
    choices.methods = [*had.methods, *others]
    choices.sizes = [*had.sizes]
    choices.folds = had.folds
    choices.test_share = had.test_share
    choices.tune = had.network.lambda1 is None
    choices.seed = had.seed
