"""How a published signature did, and how it was scored, in words."""

from collections.abc import Sequence

from efs.data.design import Design
from efs.study.scoring.evaluation import SIGNIFICANCE
from efs.study.scoring.signatures import RANDOM_LISTS, SignatureScore
from efs.study.scoring.words import interval_in_words, p_in_words
from efs.wording import counted, listed, quoted, sentences

MOST_NAMED = 30


def signature_in_words(score: SignatureScore, design: Design, panel: str = "the panel") -> str:
    """Set the signature against the panel and the random lists, and name what was not used."""
    return sentences(
        _result(score, design, panel),
        _backwards(score, design),
        score.across and "Its {} genes were matched to {} genes.".format(*score.across),
        score.renamings,
        *(
            f"{cause}: {listed(names, MOST_NAMED)}."
            for cause, names in {
                "Absent from these data": score.absent,
                "Left out, as each can mean several genes": score.ambiguous,
                "Left out as constant, too seldom seen or failing a filter": score.unusable,
                "Left out for having no weight": score.unweighted,
            }.items()
            if names
        ),
        score.unmeasured
        and f"It is at a disadvantage, as its table lacks {counted(score.unmeasured, 'sample')}.",
    )


def _result(score: SignatureScore, design: Design, panel: str) -> str:
    outcome = design.outcome
    subject = f"The signature {quoted(score.name)}"
    if not score.own or score.p_value is None:
        cause = "too few subjects to fit it" if score.features else "none of its markers to use"
        return f"{subject} cannot be scored, as there are {cause}."
    size = len(score.features)
    markers = f"its {counted(size, 'marker')}"
    if score.missed:
        markers = f"{size:,} of its {size + len(score.missed):,} markers"
    weights = "its own weights" if score.is_fixed else "weights fitted to these data"
    figure = (
        f"{subject}, with {weights} on {markers}, gives {outcome.in_words(score.own.estimate)} "
        f"({interval_in_words(outcome, score.own.interval)})"
    )
    if score.is_fixed and score.own.interval[1] < score.own.chance:
        return f"{figure}, which is worse than chance, so it is no fair rival as it stands."
    result = "no clear difference"
    if score.p_value < SIGNIFICANCE:
        better = "panel" if score.panel.estimate > score.own.estimate else "signature"
        result = f"the {better} does better"
    random = "the other features are too few for random lists"
    if score.random:
        verb = "does" if score.as_good == 1 else "do"
        random = (
            f"{score.as_good or 'none'} of {len(score.random)} random lists of its size {verb} as "
            "well as the signature"
        )
    return (
        f"{figure} against {outcome.shown(score.panel.estimate)} for {panel}"
        f"{', both with the covariates' if design.covariates else ''}: {result} "
        f"({p_in_words(score.p_value)}), and {random}."
    )


def _backwards(score: SignatureScore, design: Design) -> str:
    """Give the direction of fixed weights wherever it may be why they fail."""
    if not score.own or not score.is_fixed:
        return ""
    if score.own.estimate > score.own.chance and not design.covariates:
        return ""
    meaning = "a higher risk" if design.outcome.kind == "survival" else "a higher value"
    return (
        f"A higher sum was taken to mean {quoted(score.positive) if score.positive else meaning}; "
        "if the list means the opposite, reverse its signs."
    )


def signature_methods(scores: Sequence[SignatureScore], is_external: bool = False) -> str:
    """Describe the scoring of those signatures that got a score."""
    if not (scored := [each for each in scores if each.own]):
        return ""
    fixed = [each.name for each in scored if each.is_fixed]
    fitted = [each.name for each in scored if not each.is_fixed]
    folds = "a cross-validation within that cohort" if is_external else "the study's own splits"
    return sentences(
        f"Published signatures were scored in {folds}, with the most variable feature for each "
        "gene, and compared with the panel by a paired bootstrap.",
        any(each.across for each in scored)
        and "Another species' genes were matched by symbol, or else by orthologue (HCOP, 2022).",
        fixed
        and f"For {listed(fixed)}, the score was the sum of the standardised markers by their "
        "published weights or directions, and at most its threshold or scale was fitted.",
        fitted and f"For {listed(fitted)}, a ridge regression was fitted to each training set.",
        any(each.random for each in scored)
        and f"For comparison, a ridge regression was fitted in the same splits to each of "
        f"{RANDOM_LISTS} random lists of as many other features (Venet and others 2011).",
    )
