"""Kinds of column under any words: beginnings or endings that all the samples' names share.

"S1_reads" and "S1_share" are two kinds of value for one sample, but "P1_before" and "P1_after" are
two samples. The headings cannot tell these apart, so the values do.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import combinations

import numpy as np
import pandas as pd

Families = dict[str, dict[int, str]]  # quantity → column → sample
Blocks = Mapping[str, np.ndarray]  # quantity → features × samples, in the same order for each

BARE = "plain"  # the kind whose headings are the samples' names alone
MOST_KINDS = 50
MOST_COLUMNS = 20_000
OTHER_UNIT = 100  # no two sets of samples differ by this factor in one measurement
MOST_TALLY = 100
DAMAGED = 0.03  # share of the values
_JOINT = re.compile(r"[\s._:|/(\[-]+|(?<=\d)(?=[^\W\d_])")


def shared_kinds(headings: Mapping[int, str]) -> Families:
    """Split the most headings that can be into a sample and one of a few kinds."""
    if len(headings) > MOST_COLUMNS:
        return {}
    by_affix: dict[tuple[str, bool], dict[str, int]] = defaultdict(dict)
    for column, heading in headings.items():
        for sample, affix, is_ending in _splits(heading):
            by_affix[affix, is_ending][sample] = column
    bare = {heading: column for column, heading in headings.items()}
    readings: dict[tuple[frozenset[str], bool], Families] = defaultdict(dict)
    for (affix, is_ending), columns in by_affix.items():
        if len(columns) * 2 * MOST_KINDS < len(headings):
            continue
        kind = " ".join(re.findall(r"[^\W_]+", affix.replace("%", " percent")))
        if any(map(str.isalpha, kind)):
            families = readings[frozenset(columns), is_ending]
            families[kind] = {columns[sample]: sample for sample in sorted(columns)}
            if columns.keys() <= bare.keys():
                families[BARE] = {bare[sample]: sample for sample in sorted(columns)}

    def merit(families: Families) -> tuple[int, int, int]:
        samples = next(iter(families.values())).values()
        return len(families) * len(samples), len(samples), -sum(map(len, samples))

    possible = (each for (samples, _), each in readings.items() if _could_be(samples, each))
    best = max(possible, key=merit, default={})
    return best if best and merit(best)[0] > len(headings) / 2 else {}


def _could_be(samples: Collection[str], kinds: Collection[str]) -> bool:
    """Samples outnumber the kinds. Of a patient or two, it is the names that have numbers."""
    if 1 < len(kinds) < len(samples):
        return True
    are_numbered = all(re.search(r"\d", sample) for sample in samples)
    return 1 < len(kinds) <= 3 and are_numbered and not re.search(r"\d", "".join(kinds))


def _splits(heading: str) -> Iterator[tuple[str, str, bool]]:
    for joint in _JOINT.finditer(heading):
        if (start := heading[: joint.start()]) and (end := heading[joint.end() :]):
            yield start, end, True
            yield end.rstrip(")]") if joint[0].endswith(("(", "[")) else end, start, False


def are_quantities(blocks: Blocks) -> bool:
    """Tell whether the kinds hold different sorts of number, or one measurement in two forms."""
    return any(
        _are_whole(one) != _are_whole(other)
        or not 1 / OTHER_UNIT < _size(one) / _size(other) < OTHER_UNIT
        or (min(_size(one), _size(other)) <= 1 and max(_size(one), _size(other)) > 10)
        or _say_the_same(one, other)
        for one, other in combinations(blocks.values(), 2)
    )


def rows_are_features(blocks: Blocks) -> bool:
    """Features differ in their level far more than samples do, or make up each sample's whole."""
    totals = (np.nansum(block, axis=0) for block in blocks.values())
    if any(np.allclose(each, whole, rtol=0.02) for each in totals for whole in (1, 100, 1e6)):
        return True
    ranks = (pd.Series(b.ravel()).rank().to_numpy().reshape(b.shape) for b in blocks.values())
    return any(
        frame.mean(axis=1).var() > max(4 * frame.mean().var(), frame.stack().var() / 3)
        for frame in map(pd.DataFrame, ranks)
    )


def measured_kind(blocks: Blocks) -> str | None:
    """Name the kind that holds the measurements, unless the values leave doubt."""
    kinds = [
        kind
        for kind, block in blocks.items()
        if not (_are_whole(block) and _size(block) < MOST_TALLY)  # of peptides, say
    ]
    if not kinds:
        return None
    # Values from 0 to 1 could be the p-values of the counts beside them.
    if len(kinds) == 1 and (_size(blocks[kinds[0]]) > 1 or (blocks[kinds[0]] < 0).any()):
        return kinds[0]
    # Reads say all that their shares do, and also how deep each sample is.
    best = max(blocks, key=lambda kind: (_are_whole(blocks[kind]), _unevenness(blocks[kind])))
    rivals = [kind for kind in kinds if kind != best]
    is_source = _are_whole(blocks[best]) and rivals
    if is_source and all(_say_the_same(blocks[best], blocks[kind]) for kind in rivals):
        return best
    return None


def blocks_of(families: Families, numbers: np.ndarray) -> Blocks:
    """Cut each kind's columns from some rows of the grid, unless it has no value there."""
    blocks = {kind: numbers[:, list(members)] for kind, members in families.items()}
    return {kind: block for kind, block in blocks.items() if len(_seen(block))}


def _seen(block: np.ndarray) -> np.ndarray:
    return np.abs(block[np.isfinite(block) & (block != 0)])


def _size(block: np.ndarray) -> float:
    return float(np.quantile(_seen(block), 0.95))


def _unevenness(block: np.ndarray) -> float:
    totals = np.nansum(np.abs(block), axis=0)
    return float(totals.std() / totals.mean())


def _are_whole(block: np.ndarray) -> bool:
    """A damaged row, whose cells have slipped under the other kind, does not count."""
    return bool(np.mean(_seen(block) % 1 > 0) <= DAMAGED)


def _say_the_same(one: np.ndarray, other: np.ndarray) -> bool:
    """Each sample's features stand in one order in both, which is not so between samples."""

    def in_one_order(first: np.ndarray, second: np.ndarray) -> bool:
        both = np.isfinite(first) & np.isfinite(second)
        steps = np.diff(second[both][np.lexsort((second[both], first[both]))])
        return bool((steps >= 0).all() and steps.any())

    own = np.mean([*map(in_one_order, one.T, other.T)])
    neighbours = np.mean([*map(in_one_order, one.T, np.roll(other.T, 1, axis=0))])
    return bool(own > 0.9 and neighbours < 0.1)
