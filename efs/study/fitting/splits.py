"""The outer splits, which every method shares."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from efs.data.design import Design
from efs.errors import InputError
from efs.methods.folds import Split, stratified_folds, stratified_holdout
from efs.outcomes.base import Blocks
from efs.study.settings import Settings

MOST_LEFT_OUT = 50


def split(design: Design, settings: Settings) -> list[Split]:
    return [each for splits in rounds(design, settings) for each in splits]


def rounds(design: Design, settings: Settings) -> list[list[Split]]:
    """Make the splits of each repeat. More repeats leave the earlier ones as they are."""
    if settings.by_sites:
        return [_by_sites(design)]
    name, subjects = design.limiting_group
    if subjects < 2:
        raise InputError(
            f"All samples of {name} come from one subject, so it cannot be both learned from "
            "and tested. Leave them out or add subjects; or, if the rows are independent, set "
            "the subject column to none (--no-group).",
            "group",
        )
    if settings.splits == "own":
        return [[_own_split(design)]]
    splits = []
    for seed in np.random.SeedSequence(settings.seed).generate_state(settings.repeats).tolist():
        if settings.splits == "folds":
            splits.append(stratified_folds(design, settings.folds, seed))
        else:
            splits.append(stratified_holdout(design, settings.test_share, seed))
    if not any(splits):
        raise InputError("No split leaves every class in training. Merge or drop small classes.")
    return splits


def blocks_for(design: Design, settings: Settings) -> Blocks | None:
    """Find the blocks within which the settings' splits are scored."""
    if design.blocks and settings.by_sites:
        return design.blocks._replace(new_sites=pd.factorize(design.sites)[0])
    return design.blocks


def leaving_out(design: Design, tests: Iterable[np.ndarray]) -> list[Split]:
    """Make a split of each test that leaves enough to learn from."""
    splits = []
    for test in tests:
        # A subject who was also seen elsewhere is not learned from.
        rows = np.flatnonzero(~np.isin(design.subjects, design.subjects[test]))
        if not len(rows):
            continue
        rest = design.take(rows)
        has_every_class = rest.outcome.chance == design.outcome.chance
        if has_every_class and rest.limiting_group[1] > 1 and not rest.is_confounded:
            splits.append((rows, test))
    return splits


def site_groups(design: Design, count: int) -> list[np.ndarray]:
    """Divide the rows by site into at most `count` groups of much the same size."""
    groups: list[list[int]] = [[] for _ in range(count)]
    for rows in sorted(design.site_rows, key=len, reverse=True):
        min(groups, key=len).extend(rows)
    return [np.sort(rows) for rows in groups if rows]


def _by_sites(design: Design) -> list[Split]:
    if design.sites is None:
        raise InputError(
            "The data have no column of sites, batches or studies. Name one, as the site and not "
            "as the subject, or use repeated folds.",
            "site",
        )
    if (count := len(design.site_rows)) > MOST_LEFT_OUT:
        raise InputError(
            f"{count:,} sites are too many to leave out one at a time. Use repeated folds, which "
            "also leave the sites out in groups, for a figure at a new site.",
            "splits",
        )
    splits = leaving_out(design, design.site_rows)
    if not any(design.outcome.take(test).varies for _, test in splits):
        raise InputError(
            "No site can be tested: that takes a site whose own outcomes differ, and another such "
            "site to learn from. Use repeated folds.",
            "splits",
        )
    return splits


def _own_split(design: Design) -> Split:
    way_out = " Use repeated folds instead."
    if design.test_mask is None:
        raise InputError("The data has no column 'split' with train and test." + way_out)
    # A test sample whose subject is also in training joins it there.
    tested = ~np.isin(design.subjects, design.subjects[~design.test_mask])
    y = design.outcome.strata
    if design.outcome.kind != "classes":
        sides = np.flatnonzero(tested), np.flatnonzero(~tested)
        if any(not len(side) or design.take(side).limiting_group[1] < 2 for side in sides):
            raise InputError(
                "The data's own split has too few samples or events on a side." + way_out
            )
    elif len(set(y[~tested])) < len(set(y)) or len(set(y[tested])) < 2:
        raise InputError(
            "The data's own split needs every class in training and two in test." + way_out
        )
    return np.flatnonzero(~tested), np.flatnonzero(tested)
