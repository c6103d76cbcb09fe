"""study.json. A change here needs a new `VERSION`, and the old ones must go on being read."""

from collections.abc import Callable
from inspect import signature
from typing import Annotated, Any, Literal, TypeVar

from msgspec import Meta, Struct, field

from efs.core.network import Activation
from efs.data.options import Missing, Normalisation, PreparationKind, ReadOptions
from efs.data.participants import Participants
from efs.outcomes.base import Kind
from efs.study.external.predictor import Covariate
from efs.study.fitting.model import ModelKind
from efs.study.markers.pathways import PathwaySummary
from efs.study.markers.table import EffectScale
from efs.study.results import MethodsSection
from efs.study.scoring.diagnosis import Diagnosis
from efs.study.scoring.evaluation import Gain, Rule, Score
from efs.study.scoring.explanations import Explanation
from efs.study.scoring.learning import LearningCurve
from efs.study.scoring.risk import Risk
from efs.study.scoring.secondary import Performance, SecondaryAnalysis
from efs.study.scoring.signatures import SignatureScore
from efs.study.scoring.subgroups import Groups, SiteScore, Subgroups
from efs.study.scoring.validation import Equation, MarkerMatch
from efs.study.settings import Proportion
from efs.typecheck import NonNegative

FORMAT = "mlp-efs study"
MODEL_FORMAT = "mlp-efs model"
VERSION = 4
Position = Annotated[int, Meta(ge=0, lt=2**31)]
T = TypeVar("T")


def converted(kind: Callable[..., T], other: object, /, **given: Any) -> T:
    """Build a `kind` from the given fields, and take the rest from `other` by their names."""
    rest = {name: getattr(other, name) for name in signature(kind).parameters if name not in given}
    return kind(**rest, **given)


class Data(Struct, kw_only=True):
    name: str
    files: dict[str, str]
    options: ReadOptions = field(name="read")
    checksum: str
    label_name: str = field(name="label_column")
    subject_column: str | None
    classes: list[str]
    samples: list[str]
    features: list[str]
    descriptions: list[str]
    repeated: tuple[str, ...] = ()
    outcome: Kind = "classes"
    covariates: dict[str, list[str]] = {}  # each one's levels; none for a number
    symbols: list[str] = []
    site_column: str | None = None
    sites: list[str] = []  # each sample's
    units: dict[str, str] = {}
    tables: dict[str, tuple[Position, Position]] = {}
    participants: Participants | None = None


class Fold(Struct):
    test: list[Position]
    size: int
    collapsed: bool
    rankings: dict[str, list[Position]]
    tables: dict[str, list[Position]] = {}  # each one's ranking


class Panel(Struct):
    size: int
    explanation: str
    pairs: list[tuple[Position, Position]]
    stand_ins: list[list[tuple[Position, float]]]
    copies: list[list[Position]] = []


class Table(Struct):
    """How one table of measurements is prepared."""

    kind: PreparationKind = field(name="preparation")
    missing: Missing
    normalise: Normalisation
    ct: bool
    zero_is_missing: bool
    span: tuple[Position, Position] = field(name="features")  # its first, and one after its last
    reference: tuple[Position, ...] = ()
    signed: bool = False
    whole: float = 0


class Model(Struct):
    kind: ModelKind
    tables: Annotated[list[Table], Meta(min_length=1)]
    activation: Activation
    output_activation: Activation
    softens: bool
    bound: Annotated[float, Meta(ge=0)] | None = None
    inverse_temperature: Annotated[float, Meta(gt=0, le=1000)] | None = field(
        default=None, name="power"
    )
    sites: list[str] = []  # those that have offsets


class Evaluation(Struct):
    measure: Literal["balanced_accuracy", "r2", "c_index"]
    uncorrected: Score
    estimate: Score
    interval: tuple[Score, Score]
    chance: Score
    signal: bool
    rule: Rule
    over_covariates: Gain | None = field(default=None, name="baseline")
    candidates: tuple[int, ...] = ()
    table: str | None = None


class Validation(Struct):
    name: str
    sample_names: list[str] = field(name="samples")
    markers: list[MarkerMatch]
    adjustments: tuple[str, ...]
    remarks: tuple[str, ...]
    other_scale: bool
    evaluation: Evaluation
    diagnosis: Diagnosis | None
    sites: list[str] = []  # each sample's
    missing_tables: list[Position] = field(default=[], name="patterns")
    bridged: bool = False
    equation: Equation | None = None
    risk: Risk | None = None
    participants: Participants | None = None
    groups: Groups = {}
    subset: str = ""
    prevalence: Proportion | None = None
    class_shares: dict[str, Proportion] = {}
    as_given: bool = False
    signatures: tuple[SignatureScore, ...] = ()


class Bridge(Struct):
    data: Data
    model: Model
    adjustments: tuple[str, ...]
    samples: Annotated[int, Meta(ge=1)] = 20  # format 3 did not count them, but advised so many
    warnings: tuple[str, ...] = ()


class Manifest(Struct):
    """Keys with a default are those that an older format lacks."""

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
    evaluation: Evaluation | None = None
    methods_section: MethodsSection | None = field(default=None, name="account")
    warning_codes: list[tuple[str, str | None]] = []
    own_split: bool = False
    diagnosis: Diagnosis | None = None
    sites: tuple[SiteScore, ...] = ()
    validations: list[Validation] = []
    effects: EffectScale | None = None
    fingerprint: bool = False
    within_sites: bool = False  # as the folds were scored
    secondary: dict[SecondaryAnalysis, Performance] = field(default={}, name="asides")
    expected_false: NonNegative | None = None
    learning: LearningCurve | None = None
    bridge: Bridge | None = None
    risk: Risk | None = None
    pathways: PathwaySummary | None = None
    subgroups: tuple[Subgroups, ...] = ()
    tables: dict[str, Performance] = {}
    explanations: tuple[Explanation, ...] = ()
    signatures: tuple[SignatureScore, ...] = ()
    is_finished: bool = True
    missing_tables: list[Position] = field(default=[], name="patterns")
    class_shares: dict[str, Proportion] = {}
    named_sites: tuple[str, ...] = ()


class ModelFile(Struct):
    format: str
    version: Annotated[int, Meta(ge=3)]
    settings: dict[str, Any]
    data: Data  # with no samples
    covariates: dict[str, Covariate]
    model: Model
    typical: float
    knows_empty_samples: bool
    diagnosis: Diagnosis | None
    verdict: str
    warnings: list[tuple[str, str]]  # code and text
    risk: Risk | None = None
    prevalence: Proportion | None = None
    margin: NonNegative = 0
    named_sites: tuple[str, ...] = ()
    independent: Annotated[float, Meta(gt=0)] = 1
    pairs: tuple[tuple[Position, Position], ...] = ()
    class_shares: dict[str, Proportion] = {}
    levels: Annotated[int, Meta(ge=0)] = 0  # how many tables have one
    smallest_group: Annotated[int, Meta(ge=1)] = 1  # only format 3 has this
