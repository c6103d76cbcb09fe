"""Everything about a study that the user can set."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any

from efs.errors import InputError
from efs.methods.table import METHODS, PAPER, RECOMMENDED
from efs.methods.task import (
    DEFAULT_HIDDEN_UNITS,
    DEFAULT_LAMBDA1,
    NetworkSettings,
    require_choice,
    require_number,
)

SPLITS = ("folds", "random", "own")
MAX_SEED = 2**31 - 1
_LISTS = ("methods", "sizes", "pinned", "excluded")


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    size: int | None = None  # of the panel; None chooses it in inner folds
    pinned: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    methods: tuple[str, ...] = (RECOMMENDED, PAPER, "fisher", "svm-rfe")
    sizes: tuple[int, ...] = (1, 2, 4, 8, 16, 32, 64, 128, 256)  # curves also end with all features
    splits: str = "folds"  # repeated stratified folds, repeated random splits, or the data's own
    folds: int = 5
    repeats: int = 3
    test_share: float = 1 / 3  # of a random split
    # For the paper's method alone. λ1 or h set to None is tuned inside every fold.
    network: NetworkSettings = field(
        default_factory=lambda: NetworkSettings(DEFAULT_LAMBDA1, hidden_units=DEFAULT_HIDDEN_UNITS)
    )

    def __post_init__(self) -> None:
        for name in _LISTS:
            if not isinstance(value := getattr(self, name), list | tuple):
                raise InputError(f"{name} must be a list; it is {value!r}.")
            object.__setattr__(self, name, tuple(value))
        require_number("The seed", self.seed, 0, whole=True, high=MAX_SEED)
        if self.size is not None:
            require_number("Features to keep d (size)", self.size, 1, whole=True)
        for size in self.sizes or [None]:
            require_number("Each of sizes", size, 1, whole=True)
        for method in self.methods:
            require_choice("Each of methods", method, tuple(METHODS))
        require_choice("splits", self.splits, SPLITS)
        require_number("folds", self.folds, 2, whole=True)
        require_number("repeats", self.repeats, 1, whole=True, high=1000)
        require_number("test_share", self.test_share, 0.05, high=0.9)
        if not all(isinstance(name, str) for name in self.pinned + self.excluded):
            raise InputError("pinned and excluded must be lists of feature names.")
        if both := sorted(set(self.pinned) & set(self.excluded)):
            raise InputError(f"{both[0]} is both pinned and excluded. Choose one.")
        # The recommended method makes the panel, so every study has it.
        methods = tuple(key for key in METHODS if key == RECOMMENDED or key in self.methods)
        object.__setattr__(self, "methods", methods)

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {name: list(getattr(self, name)) for name in _LISTS}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Settings":
        """What is left out keeps its default. The reader's key, "read", is passed over."""
        given = _known({key: value for key, value in saved.items() if key != "read"}, cls)
        network = asdict(cls().network) | _known(given.pop("network", {}), NetworkSettings)
        return cls(**given, network=NetworkSettings(**network))


def _known(saved: Any, kind: type) -> dict[str, Any]:
    names = [setting.name for setting in fields(kind)]
    if not isinstance(saved, dict):
        raise InputError(f"Expected a JSON object with some of: {', '.join(names)}.")
    for name in saved:
        if name not in names:
            raise InputError(f"There is no setting '{name}'. Use: {', '.join(names)}.")
    return saved
