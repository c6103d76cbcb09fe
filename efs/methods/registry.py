"""Every way of ranking features. A new rival is a file, a line here and one in study/cost.py."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from efs.methods.gated.auto import rank_automatically
from efs.methods.gated.paper import rank_as_in_paper
from efs.methods.rivals.fisher import rank_by_fisher
from efs.methods.rivals.svm_rfe import rank_by_svm_rfe
from efs.methods.task import Ranking, Task
from efs.outcomes import Outcome


@dataclass(frozen=True)
class Method:
    name: str
    colour: str  # Okabe and Ito's palette, which is safe for colour-blind readers
    rank: Callable[[Task], Ranking]
    classes_only: bool = False


def _on_first_use(module: str) -> Callable[[Task], Ranking]:
    """For the rivals that need scikit-learn, which is slow to import."""
    return lambda task: vars(import_module(f"efs.methods.rivals.{module}"))[f"rank_by_{module}"](
        task
    )


RECOMMENDED = "efs"
PAPER = "efs-paper"
METHODS = {
    RECOMMENDED: Method("EFS+MLPs (recommended)", "#0072B2", rank_automatically),
    PAPER: Method("EFS+MLPs (paper)", "#56B4E9", rank_as_in_paper),
    "fisher": Method("Fisher ratio", "#E69F00", rank_by_fisher),
    "svm-rfe": Method("SVM-RFE", "#009E73", rank_by_svm_rfe, classes_only=True),
    "elastic-net": Method("Elastic net", "#CC79A7", _on_first_use("elastic_net")),
    "forest": Method("Random forest", "#D55E00", _on_first_use("forest"), classes_only=True),
}

WEIGHTED_SUM = "EFS+weighted sum"  # the recommended method, with that model

# The paper's two networks on all features, which are drawn as reference lines.
GATED = "mlps-efs"
PLAIN = "mlps"
COVARIATES_ALONE = "covariates"  # and so are the covariates alone
NAMES = {key: method.name for key, method in METHODS.items()} | {
    GATED: "MLPs-EFS",
    PLAIN: "MLPs",
    COVARIATES_ALONE: "Covariates alone",
}
PAPER_NAMES = NAMES | {"fisher": "Fisher ratio (FDR)"}
COLOURS = {key: method.colour for key, method in METHODS.items()} | {
    GATED: METHODS[PAPER].colour,
    PLAIN: "#8C8C8C",
    COVARIATES_ALONE: "#882255",
}


def available(outcome: Outcome) -> list[str]:
    return [key for key in METHODS if outcome.kind == "classes" or not METHODS[key].classes_only]


def names_for(outcome: Outcome) -> dict[str, str]:
    return NAMES if outcome.kind == "classes" else NAMES | {"fisher": "Filter"}


def names_in_the_paper(outcome: Outcome) -> dict[str, str]:
    """For Train and Learn, where FDR cannot be taken for the false discovery rate."""
    return PAPER_NAMES if outcome.kind == "classes" else names_for(outcome)
