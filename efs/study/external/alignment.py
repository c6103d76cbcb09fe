"""New samples' markers, brought to the study's scale. Their outcomes play no part in this."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from efs.data.dataset import Dataset
from efs.data.differences import Differences
from efs.data.names import label, labels_of
from efs.data.preparation.fitted import Preparation
from efs.errors import Finding, InputError
from efs.study.external.checks import check
from efs.study.external.level import SHIFTED
from efs.study.external.matching import ambiguity, match_features
from efs.study.external.overlap import measured_again, seen_before
from efs.study.external.predictor import Predictor
from efs.study.external.preparing import lacking_markers, prepared, raw_values, without_reference
from efs.study.external.reading import refuse_idle_options
from efs.study.external.rescaling import (
    FEWEST_TO_RESCALE,
    Basis,
    Rescaling,
    basis_of,
    is_the_studys_assay,
    rescaling,
)
from efs.study.external.sites import sites_for
from efs.study.external.subjects import differences_for, in_their_places
from efs.study.fitting.model import Model
from efs.study.scoring.validation import MarkerMatch
from efs.wording import counted, listed, quoted

NO_CHANGE = "it is a baseline, or has none"
LONE = "it takes another sample of the same subject"


@dataclass(frozen=True, eq=False)
class Alignment:
    """What Predict, a validation and a bridge all know of new samples."""

    predictor: Predictor  # refitted, if markers are absent
    markers: list[MarkerMatch]  # in the model's order
    dataset: Dataset
    references: list[int]  # the data set's columns of any reference genes that were used
    given: np.ndarray  # samples × the markers that were found: prepared, but not rescaled
    values: np.ndarray  # the same on the study's scale; all NaN for a sample that has too few
    rescaling: Rescaling | None
    sites: np.ndarray | None  # each sample's, where it is one of the study's; else ""
    seen: np.ndarray  # which samples the panel was trained on
    reasons: np.ndarray  # for each sample, why it gets no call; or ""
    doubts: np.ndarray  # for each sample, why a call is not "ok"; or ""
    findings: list[Finding]

    @property
    def found(self) -> np.ndarray:
        """These are the places of the markers that are not absent."""
        return np.flatnonzero([marker.by != "absent" for marker in self.markers])

    @property
    def model(self) -> Model:
        """This model reads the values as they were given."""
        if not (line := self.rescaling):
            return self.predictor.model
        return self.predictor.model.reading(line.preparation, line.slope, line.intercept)


class Choices(NamedTuple):
    """What the user says of new samples."""

    rescale: bool = False
    drop_absent: bool = False
    same_sites: bool = False


def align(predictor: Predictor, dataset: Dataset, choices: Choices) -> Alignment:
    """Match the markers, prepare them, bring them to the study's scale, and check the samples."""
    if not choices.rescale:
        refuse_idle_options(predictor, dataset)
    inputs = predictor.model.preparation.columns
    places, ways = match_features(predictor.source, dataset, inputs)
    basis = basis_of(predictor, dataset, places) if choices.rescale else None
    usable = _usable(predictor, places[inputs], dataset, basis, choices.drop_absent)
    markers = _markers(
        predictor, dataset, places, np.where(usable, np.array(ways)[inputs], "absent")
    )
    _require_markers(markers, predictor, dataset, choices)
    if not usable.all():
        predictor = predictor.refitted(np.flatnonzero(usable))

    columns = places[inputs[usable]]
    raw = raw_values(dataset, columns, predictor.model.preparation)
    differences = differences_for(predictor, dataset)
    try:
        given, unanswered = _as_the_study(predictor, dataset, places, raw, differences)
    except InputError:
        if not basis:
            raise
        given = np.full_like(raw, np.nan)
    seen = seen_before(predictor, dataset, places, given)
    _require_distinct_names(predictor, dataset, seen)

    values, line = given, None
    if basis:
        own = basis.preparation.take(np.searchsorted(basis.preparation.columns, columns))
        given, unanswered = _as_its_own(predictor, dataset, own, raw, differences)
        line = rescaling(predictor, basis._replace(preparation=own), given)
        values = given * line.slope + line.intercept
    seen |= measured_again(predictor, np.where(seen, "", dataset.samples), values)

    sites, of_sites = None, list[Finding]()
    if choices.same_sites or not basis:  # rescaling has taken out a site's offset already
        sites, of_sites = sites_for(predictor, dataset, differences, choices.same_sites)
    reasons, doubts, findings = check(predictor, dataset, values, sites, unanswered, bool(basis))
    is_trusted = (reasons == "") & (doubts == "")
    shifts = (level.shift(dataset.values, places) for level in predictor.levels)
    if not basis and is_trusted.any() and (shift := next(filter(None, shifts), None)):
        doubts = np.where(is_trusted, SHIFTED, doubts)
        findings.append(shift)
    findings += _of_undetected(predictor, raw)
    findings += [Finding("adjustment", text) for text in matches_in_words(markers, dataset)]
    findings += [*(line.findings if line else ()), *of_sites]
    genes = line.preparation.reference if line else [*places[predictor.model.preparation.reference]]
    return Alignment(
        predictor=predictor,
        markers=markers,
        dataset=dataset,
        references=genes,
        given=given,
        values=values,
        rescaling=line,
        sites=sites,
        seen=seen,
        reasons=reasons,
        doubts=doubts,
        findings=findings,
    )


def _as_the_study(
    predictor: Predictor,
    dataset: Dataset,
    places: np.ndarray,
    raw: np.ndarray,
    differences: Differences | None,
) -> tuple[np.ndarray, np.ndarray]:
    given = prepared(predictor, dataset, places, raw)
    reasons = without_reference(predictor.model.preparation, dataset, places)
    return _answerable(predictor, dataset, raw, given, reasons, differences)


def _as_its_own(
    predictor: Predictor,
    dataset: Dataset,
    own: Preparation,
    raw: np.ndarray,
    differences: Differences | None,
) -> tuple[np.ndarray, np.ndarray]:
    given = own.values_of(dataset.values, np.arange(len(raw)))
    reasons = without_reference(own, dataset, np.arange(len(dataset.features)))
    return _answerable(predictor, dataset, raw, given, reasons, differences)


def _answerable(
    predictor: Predictor,
    dataset: Dataset,
    raw: np.ndarray,
    given: np.ndarray,
    reasons: np.ndarray,
    differences: Differences | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Empty the samples that allow no answer, say why, and take any differences among the rest."""
    lacking = lacking_markers(predictor, raw, given, dataset)
    reasons = np.where(lacking == "", reasons, lacking)
    given = np.where((reasons == "")[:, None], given, np.float32(np.nan))
    if differences is not None:
        given = in_their_places(differences, given)
        lone = NO_CHANGE if predictor.source.options.baseline else LONE
        reasons[np.isnan(given).all(axis=1) & (reasons == "")] = lone
    return given, reasons


def _usable(
    predictor: Predictor,
    columns: np.ndarray,
    dataset: Dataset,
    basis: Basis | None,
    drop_absent: bool,
) -> np.ndarray:
    """A marker whose whole column is empty is absent, unless the study's gaps mean not detected.

    In a few samples it is only a gap, so that they get the answers that they would in a batch.
    """
    if basis:
        return np.isin(columns, basis.preparation.columns)
    usable = ~np.isnan(dataset.values[:, columns]).all(axis=0)
    if dataset.beyond is not None:
        usable |= dataset.beyond[:, columns].any(axis=0)
    if len(dataset.samples) < FEWEST_TO_RESCALE and usable.any() and not drop_absent:
        usable[:] = True
    for block, at in predictor.model.preparation.parts():
        usable[at] |= block.recipe.missing == "low"
    return usable & (columns >= 0)


def _markers(
    predictor: Predictor, dataset: Dataset, places: np.ndarray, ways: np.ndarray
) -> list[MarkerMatch]:
    source = predictor.source
    return [
        MarkerMatch(
            source.features[i],
            source.symbols[i],
            "" if way == "absent" else dataset.features[places[i]],
            way,
        )
        for i, way in zip(predictor.model.preparation.columns, ways.tolist(), strict=True)
    ]


def _require_distinct_names(predictor: Predictor, dataset: Dataset, seen: np.ndarray) -> None:
    """Only the study's own samples show by their values which of two namesakes is which."""
    source = predictor.source
    named = np.isin(dataset.samples, source.samples)
    names = [source.features[i] for i in predictor.model.preparation.columns]
    if not (named.any() and seen[named].all()) and (error := ambiguity(names, source, dataset)):
        raise error


def _of_undetected(predictor: Predictor, raw: np.ndarray) -> list[Finding]:
    columns = predictor.model.preparation.columns[np.isnan(raw).all(axis=0)]
    if len(raw) < FEWEST_TO_RESCALE or not len(columns):
        return []
    text = (
        f"No new sample has a value for {listed(predictor.source.features[i] for i in columns)}. "
        "That counts as not detected; if it was not measured, the answers mean little."
    )
    return [Finding("gaps", text)]


def _absent(markers: list[MarkerMatch]) -> list[str]:
    return [label(marker.name, marker.symbol) for marker in markers if marker.by == "absent"]


def _require_markers(
    markers: list[MarkerMatch], predictor: Predictor, dataset: Dataset, choices: Choices
) -> None:
    source = predictor.source
    can_refit = predictor.trained is not None
    absent = [marker.name for marker in markers if marker.by == "absent"]
    if error := ambiguity(absent, source, dataset):
        raise error
    if not absent or (choices.drop_absent and len(absent) < len(markers)):
        return
    is_there = not {*absent}.isdisjoint(dataset.features)
    text = (
        f"{dataset.name} lacks {'usable values of ' if is_there else ''}{len(absent):,} of the "
        f"panel's {counted(len(markers), 'feature')}: {listed(_absent(markers), most=50)}."
    )
    found_in = {marker.name.partition(":")[0] for marker in markers if marker.by != "absent"}
    if lacking := [
        t for t in source.tables if t not in found_in and any(n.startswith(f"{t}:") for n in absent)
    ]:
        text += f" They take the table {listed(lacking)}."
    if len(absent) < len(markers) and not can_refit:
        raise InputError(f"{text} Add them, or use the whole study.zip, which can do without them.")
    if len(absent) < len(markers):
        raise InputError(
            f"{text} Add them, or let the model be refitted without them.", "drop_absent"
        )
    if lacking and not is_there:
        raise InputError(f"{text} Add it.", "table")
    if {*absent} <= {*dataset.features}:
        raise InputError(f"{text} Fill in their values.")
    if is_the_studys_assay(predictor, dataset):
        raise InputError(f"{text} Add them.")
    if any(marker.symbol for marker in markers) or any(dataset.symbols):
        text += " Neither an id nor a symbol matches."
    raise InputError(
        f"{text} If the ids are another platform's, the study and the new table each need an "
        "id-to-symbol table.",
        "symbols",
    )


def matches_in_words(markers: list[MarkerMatch], dataset: Dataset) -> list[str]:
    texts = []
    for way, how in {"spelling": "under a slightly different id", "symbol": "by symbol"}.items():
        pairs = [
            f"{quoted(label(m.name, m.symbol))} as {quoted(m.found_as)}"
            for m in markers
            if m.by == way
        ]
        more = f" and {len(pairs) - 12:,} more" if pairs[12:] else ""
        if pairs:
            texts.append(f"Found in {dataset.name} {how}: {', '.join(pairs[:12])}{more}.")
        if pairs and way == "symbol":
            texts[-1] += " Of several features for one symbol, the most variable is taken."
    if others := [m for m in markers if m.by == "orthologue"]:
        labels = labels_of(dataset.features, dataset.symbols)
        pairs = [
            f"{quoted(label(m.name, m.symbol))} as {quoted(labels.get(m.found_as, m.found_as))}"
            for m in others
        ]
        texts.append(
            f"Found in {dataset.name} as another species' orthologues: {', '.join(pairs)}."
        )
    if absent := _absent(markers):
        texts.append(
            f"The model was refitted on the study's stored values without {listed(absent, 50)}, "
            f"to the {counted(len(markers) - len(absent), 'marker')} left. The study's estimate, "
            "calibration and any threshold are those of the whole panel."
        )
    return texts
