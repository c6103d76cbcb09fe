"""Which new samples the panel was trained on."""

import numpy as np
import pandas as pd
from scipy.special import ndtri, pdtrc

from efs.data.dataset import Dataset
from efs.data.preparation.scaling import Scaling
from efs.runtime.batches import batches
from efs.study.external.predictor import Predictor
from efs.study.fingerprint import quarters_of, quartiles_of

CHANCE = 0.001  # that a cohort of strangers loses a sample
SAME = 0.1  # standard deviations, within which a namesake is the same sample
FEWEST_NAMESAKES = 5
LEAST_AGREEMENT = 0.25  # a correlation; a drift that two cohorts share gives less
FEWEST_TO_TELL = 3  # markers; in fewer, strangers' rounded values agree by chance
MOST_COMPARED = 2000
FEWEST_SHARED = 16  # of the fingerprint's features; with fewer, the markers' values say more
RARE = 0.01  # the chance that one stranger is a likely copy
# Real strangers come closer than that chance says, so the ratios of distances are bounded too.
SURE, LIKELY, POSSIBLE = 0.5, 0.65, 0.7


def seen_before(
    predictor: Predictor, dataset: Dataset, places: np.ndarray, new: np.ndarray
) -> np.ndarray:
    """`new` are the markers' values; `places`, the study's features in the data."""
    if predictor.trained is None:
        return np.zeros(len(new), bool)
    training, design, mark = predictor.trained
    subjects = design.subjects
    if mark and len(shared := np.flatnonzero(places[mark.features] >= 0)) >= FEWEST_SHARED:
        values = dataset.values.take(places[mark.features[shared]], axis=1)
        seen = np.zeros(len(new), bool)
        # The cohort's own quartiles find a copy of the study's samples on any other scale.
        for quartiles in (mark.quartiles[:, shared], quartiles_of(values)):
            seen |= _recognised(quarters_of(values, quartiles), mark.quarters[:, shared], subjects)
        return seen & ~np.isnan(values).all(axis=1)

    if bridge := predictor.bridge:  # its samples count as seen if their outcomes were used
        if new.shape[1] < bridge.values.shape[1]:
            return np.isin(dataset.samples, bridge.source.samples)
        if not len(bridge.values):
            return np.zeros(len(new), bool)
        namesakes = pd.Index(bridge.source.samples).get_indexer(dataset.samples)
        return _alike(new, bridge.values, namesakes, np.arange(len(bridge.values)))
    namesakes = pd.Index(predictor.source.samples).get_indexer(dataset.samples)
    return _alike(new, training, namesakes, subjects)


def _recognised(new: np.ndarray, training: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Mark the fingerprints that lie far closer to one training subject than to any other.

    In d dimensions, a stranger's nearest subject lies within r times the distance of the next with
    chance r^d. The training subjects, who are strangers to one another, give d.
    """
    new, training = _profiles(new), _profiles(training)
    has = training.any(axis=1)  # samples that lack a table are all alike in it
    training, subjects = training[has], subjects[has]
    if len(set(subjects)) < 3:
        return np.zeros(len(new), bool)
    blur = np.sqrt(2 / new.shape[1])  # quarters are coarse, so a smaller distance says no more
    some = np.arange(0, len(training), len(training) // MOST_COMPARED + 1)
    near, far = np.hypot(_two_nearest(training[some], training, subjects[some], subjects), blur)
    exponent = max(np.median(np.log2(far / near)), 1 / new.shape[1])  # 1 / d
    first, second = np.hypot(_two_nearest(new, training, np.full(len(new), -1), subjects), blur)
    ratios = first / second
    # Several samples around one training sample are a subtype of which the study had only that one.
    nearest = np.concatenate(
        [(new[part] @ training.T).argmax(axis=1) for part in batches(len(new), len(training))]
    )
    ratios[np.bincount(nearest, ratios < POSSIBLE)[nearest] > 1] = 1
    found = ratios < min((CHANCE / len(new)) ** exponent, SURE)
    # Samples that were processed again together all lie about as far from their old selves.
    likely = ratios < min(RARE**exponent, LIKELY)
    if found.sum() > 1 or pdtrc(likely.sum() - 1, 2 * RARE * len(new)) < CHANCE:
        reach = 1.25 * np.median(first[found | likely])
        found |= (ratios < min((10 * RARE) ** exponent, POSSIBLE)) & (first < reach)
    return (found | _copies(new, training, subjects)) & new.any(axis=1)


def _profiles(quarters: np.ndarray) -> np.ndarray:
    """Take out each sample's overall level and spread, which a new normalisation changes."""
    centred = quarters - quarters.mean(axis=1, keepdims=True)
    return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)


def measured_again(predictor: Predictor, names: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Mark the study's namesakes, if their markers agree beyond chance and beyond their outcomes.

    That finds the study's samples on any platform, and spares another cohort's S1 and S2.
    """
    found = np.zeros(len(new), bool)
    namesakes = pd.Index(predictor.source.samples).get_indexer(names)
    named = np.flatnonzero((namesakes >= 0) & ~np.isnan(new).all(axis=1))
    if predictor.trained is None or len(named) < FEWEST_NAMESAKES:
        return found
    training, design, _ = predictor.trained
    # Two cohorts may both number their samples by outcome or by site.
    known = [design.outcome.categories.members, design.outcome.residuals.T]
    known += [] if design.sites is None else [pd.get_dummies(design.sites).to_numpy()]
    terms = np.hstack(known).astype(float)[namesakes[named]]
    scores = np.hstack(
        [Scaling.of(each).apply(each) for each in (training[namesakes[named]], new[named])]
    )
    scores = np.clip(scores, -3, 3).astype(float)
    slopes, _, rank, _ = np.linalg.lstsq(terms, scores, rcond=1e-5)
    ours, theirs = np.hsplit(scores - terms @ slopes, 2)
    agreement = abs(np.sum(ours * theirs))
    # This is its standard deviation when the samples are shuffled.
    by_chance = np.sqrt(np.square(ours @ theirs.T).sum() / max(len(named) - rank, 1))
    least = LEAST_AGREEMENT * np.linalg.norm(ours) * np.linalg.norm(theirs)
    found[named] = agreement > max(-ndtri(CHANCE / 2) * by_chance, least, 1e-6)
    return found


def _alike(
    new: np.ndarray, training: np.ndarray, namesakes: np.ndarray, subjects: np.ndarray
) -> np.ndarray:
    scaling = Scaling.of(training)
    scaled = scaling.apply(new)
    known = scaling.apply(training)
    alike = _copies(scaled, known, subjects) | _equal_namesakes(scaled, known, namesakes)
    return alike & ~np.isnan(new).all(axis=1)


def _copies(new: np.ndarray, training: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Those far closer to a training sample than two subjects come to each other."""
    has = training.any(axis=1)  # samples that lack a table are all alike in it
    if not has.any():
        return np.zeros(len(new), bool)
    training = training[has]
    subjects = subjects[has]
    some = np.arange(0, len(training), len(training) // MOST_COMPARED + 1)
    strangers = _two_nearest(training[some], training, subjects[some], subjects)[0]
    distances = _two_nearest(new, training, np.full(len(new), -1), subjects)[0]
    # In k dimensions, as many pairs of strangers come within r times that distance with chance r^k.
    more_pairs = max(2 * len(new) / len(training), 1)
    ratio = min((CHANCE / more_pairs) ** (1 / new.shape[1]), 0.5)
    found = (distances < ratio * strangers.min()) & (new.shape[1] >= FEWEST_TO_TELL)
    # Where most are closer than hardly any stranger, the cohort is the study's own.
    bar = np.quantile(strangers, 0.1)
    close = distances < bar / 2
    if close.sum() >= max(len(new) / 2, 8):
        reach = 1.5 if close.mean() < 0.8 else 3  # less, where some may be strangers
        found |= distances <= reach * distances[close].max()
    return found


def _equal_namesakes(new: np.ndarray, training: np.ndarray, namesakes: np.ndarray) -> np.ndarray:
    """Rounding is allowed for where most namesakes agree, as strangers' values never do."""
    named = np.flatnonzero(namesakes >= 0)
    gaps = np.abs(new[named] - training[namesakes[named]]).mean(axis=1)
    most_agree = len(named) > 4 and np.median(gaps) < SAME / 2
    equal = np.zeros(len(new), bool)
    equal[named] = gaps <= (3 * SAME if most_agree else 1e-4)
    return equal


def _two_nearest(
    rows: np.ndarray, others: np.ndarray, subjects: np.ndarray, their_subjects: np.ndarray
) -> np.ndarray:
    """Return each row's distances to the nearest other subject and to the next, as two rows."""
    others = others.astype(float)
    squares = np.square(others).sum(axis=1)
    nearest = np.empty((2, len(rows)))
    for part in batches(len(rows), len(others)):
        distances = squares - 2 * rows[part] @ others.T
        passed = subjects[part]
        for place in range(2):
            distances[passed[:, None] == their_subjects] = np.inf
            at = distances.argmin(axis=1)
            nearest[place, part] = np.linalg.norm(rows[part] - others[at], axis=1)
            passed = their_subjects[at]
    return nearest
