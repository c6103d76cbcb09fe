"""study.json. A change here needs a new `VERSION`, and the old ones must go on being read."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from efs.core.activations import Activation
from efs.data.options import PreparationKind

FORMAT = "mlp-efs study"
VERSION = 1
Position = Annotated[int, Meta(ge=0, lt=2**31)]


class Data(Struct):
    name: str
    files: dict[str, str]
    read: dict[str, Any]
    checksum: str
    label_column: str
    subject_column: str | None
    classes: Annotated[list[str], Meta(min_length=2)]
    samples: list[str]
    features: list[str]
    descriptions: list[str]


class Fold(Struct):
    test: list[Position]
    size: int
    collapsed: bool
    rankings: dict[str, list[Position]]


class Panel(Struct):
    size: int
    explanation: str
    pairs: list[tuple[Position, Position]]
    stand_ins: list[list[tuple[Position, float]]]


class Model(Struct):
    preparation: PreparationKind
    activation: Activation
    output_activation: Activation
    softens: bool


class Manifest(Struct):
    format: str
    version: Annotated[int, Meta(ge=1)]
    versions: dict[str, str]
    settings: dict[str, Any]
    warnings: list[str]
    data: Data
    sizes: list[Annotated[int, Meta(ge=1, lt=2**31)]]
    folds: Annotated[list[Fold], Meta(min_length=1)]
    panel: Panel
    model: Model
    permutations: int
