"""Everything about a study that the user can set."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

from msgspec import Meta

from efs.data.candidates import features_named
from efs.data.dataset import Dataset
from efs.data.signatures import Signature
from efs.errors import InputError
from efs.methods.registry import METHODS, PAPER, RECOMMENDED, available
from efs.methods.task import (
    DEFAULT_HIDDEN_UNITS,
    DEFAULT_LAMBDA1,
    NetworkSettings,
)
from efs.outcomes import Outcome
from efs.typecheck import Count, check_fields, checked, from_json, to_json

# Repeated folds, repeated random splits, the data's own split, or one site at a time.
Splits = Literal["folds", "random", "own", "sites"]
Model = Literal["network", "linear"]
Proportion = Annotated[float, Meta(gt=0, lt=1)]
TEST = ("positive", "specificity", "sensitivity", "prevalence", "horizon")
SIZES = (1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256)
_ONLY_ADD = ("by", "consequence", "describe", "learning_curve", "signatures")
MAX_SEED = 2**31 - 1
MAX_REPEATS = 1000


@dataclass(frozen=True)
class Settings:
    seed: Annotated[int, Meta(ge=0, le=MAX_SEED)] = 0
    size: Count | None = None  # of the panel; None leaves it to the study
    by_eye: bool = False  # that size was picked off an earlier study's curve
    pinned: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    candidates: tuple[str, ...] = ()  # if any, the only features that may be chosen
    learning_curve: bool = False
    methods: tuple[str, ...] = (RECOMMENDED, PAPER, "fisher", "svm-rfe")
    # The curves also end with all features.
    sizes: Annotated[tuple[Count, ...], Meta(min_length=1)] = SIZES
    splits: Splits = "folds"
    folds: Annotated[int, Meta(ge=2)] = 5
    repeats: Annotated[int, Meta(ge=1, le=MAX_REPEATS)] = 3
    test_share: Annotated[float, Meta(ge=0.05, le=0.9)] = 1 / 3  # of a random split
    # For the paper's method alone. λ1 or h set to None is tuned inside every fold.
    network: NetworkSettings = field(
        default_factory=lambda: NetworkSettings(DEFAULT_LAMBDA1, hidden_units=DEFAULT_HIDDEN_UNITS)
    )
    model: Model = "network"
    paired: bool = False  # which of a subject's samples is which, and not what a lone sample is
    by: tuple[str, ...] = ()  # columns within whose subgroups the panel is scored too
    consequence: tuple[str, ...] = ()  # facts that follow from the outcome, and take no signal
    describe: tuple[str, ...] = ()  # columns for Table 1, beside those that the study uses
    signatures: tuple[Signature, ...] = ()  # published lists that are scored beside the panel
    # A diagnostic test's. They can be changed without running the study again.
    positive: str | None = None
    specificity: Proportion | None = None
    sensitivity: Proportion | None = None
    prevalence: Proportion | None = None
    horizon: Annotated[float, Meta(gt=0, le=1e15)] | None = None  # of a survival study's risk

    def __post_init__(self) -> None:
        check_fields(self)
        for method in self.methods:
            checked("A method", method, Literal[*METHODS])
        if both := sorted(set(self.pinned) & set(self.excluded)):
            raise InputError(f"{both[0]} is both pinned and excluded. Choose one.")
        if self.specificity and self.sensitivity:
            raise InputError("A threshold is set for a specificity or a sensitivity. Choose one.")
        # The recommended method makes the panel, so every study has it.
        methods = tuple(key for key in METHODS if key == RECOMMENDED or key in self.methods)
        object.__setattr__(self, "methods", methods)

    @property
    def test(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in TEST}

    @property
    def by_sites(self) -> bool:
        return self.splits == "sites"

    @property
    def procedure(self) -> "Settings":
        """Reset every setting that neither the panel nor its estimate depends on."""
        unused = {
            "folds": ["test_share"],
            "random": ["folds"],
        }.get(self.splits, ["folds", "repeats", "test_share"])
        return replace(
            self,
            **{
                name: getattr(Settings(), name)
                for name in (*_ONLY_ADD, "network", "by_eye", *TEST, *unused)
            },
            methods=(),
            sizes=(self.size,) if self.size else tuple(sorted(set(self.sizes))),
            pinned=tuple(sorted(self.pinned)),
            excluded=tuple(sorted(self.excluded)),
            candidates=tuple(sorted(self.candidates)),
        )

    def for_features(self, dataset: Dataset) -> "Settings":
        """Put the features' ids in place of any other names in the pins and exclusions."""
        return replace(
            self,
            pinned=features_named(dataset, self.pinned, "pin"),
            excluded=features_named(dataset, self.excluded, "exclude"),
        )

    def for_outcome(self, outcome: Outcome) -> "Settings":
        """Drop the rivals that do not exist for this kind of outcome."""
        return replace(self, methods=tuple(m for m in self.methods if m in available(outcome)))

    def to_json(self) -> dict[str, Any]:
        return to_json(self)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Settings":
        """Read the settings that are given. Keys for reading and predicting are ignored."""
        others = "read", "rescale", "drop_absent", "same_sites", "gene_sets"
        given = {key: value for key, value in saved.items() if key not in others}
        network = from_json(NetworkSettings, given.pop("network", {}), **vars(cls().network))
        return from_json(cls, given, network=network)
