"""Sites, batches and studies."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import scipy

from efs.data.facts.column import Fact

CROSSED = " × "  # between the headings of sites that are taken together
STRONG = 0.3  # Cramér's V
FALSE_ALARM = 0.01
SHUFFLES = 1999
RERUN = 0.1  # share of the samples that may have been measured again in another batch
# Any lab might give these words to its own groups of samples.
_COMMON = re.compile(
    r"(site|cent(er|re|ro)|zentrum|hospital|clinic|lab|laboratory|batch|charge|lot|plate|chip|array"
    r"|run|lane|cohort|study|group|set|wave|phase|round|day|machine|instrument|operator|sample)s?"
    r"|one|two|three|four|five|six|seven|eight|nine|ten|first|second|third|fourth|fifth|last|[ivx]+"
    r"|alpha|beta|gamma|delta|red|green|blue|yellow|old|new|early|late|pre|post|before|after|main"
    r"|pilot|train(ing)?|test(ing)?|discovery|validation|replication|internal|external|local|other"
    r"|not|given|unknown|none|yes|fresh|frozen|morning|afternoon|evening|spring|summer|autumn|fall"
    r"|winter|north|south|east|west|central|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?"
    r"|jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|(nov|dec)(ember)?"
)


def sites_of(fact: Fact) -> np.ndarray:
    return np.where(np.isin(fact.texts, ["", "-"]), "not given", fact.texts).astype(str)


def changes_within_samples(fact: Fact) -> bool:
    """Tell whether the column describes a sample's several rows in the sheet, and so is no site."""
    return len(fact.clashes) > max(RERUN * fact.given.sum(), 1)


def repeats(fact: Fact) -> bool:
    """Whether enough samples share its groups for those to be compared within."""
    return len(set(sites_of(fact))) > 1 and len(fact.levels) <= fact.given.sum() / 2


def crossed(facts: Sequence[Fact]) -> np.ndarray:
    return np.array([", ".join(each) for each in zip(*map(sites_of, facts), strict=True)])


def proper_names(sites: np.ndarray | None) -> tuple[str, ...]:
    """List the sites whose name, such as Leeds, would mean the same site in another cohort.

    Such a name has no digit, and a word of its own that is neither a code nor a common one.
    """
    names = [] if sites is None else np.unique(sites).tolist()
    words = {
        name: {*re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold())}
        for name in names
    }
    shared = set.intersection(*words.values()) if words else set()
    return tuple(
        name
        for name in names
        if not re.search(r"\d", name)
        and any(len(word) > 2 and not _COMMON.fullmatch(word) for word in words[name] - shared)
    )


def allowed_for(batches: Sequence[Fact], groups: np.ndarray) -> list[Fact]:
    """The first that can be, and any others that are confounded with these outcome groups."""
    chosen: list[Fact] = []
    for fact in filter(repeats, batches):
        if not chosen:
            chosen.append(fact)
        elif len(set(crossed(chosen))) < len(set(crossed([*chosen, fact]))) <= len(groups) / 3:
            counts = cross_table(sites_of(fact), groups)
            if counts.shape[1] > 1 and is_confounded(counts):
                chosen.append(fact)
    return chosen


def cross_table(sites: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Count the samples, as sites × groups. pandas' `crosstab` takes a hundred times as long."""
    rows, columns = (pd.factorize(each, sort=True)[0] for each in (sites, groups))
    counts = np.zeros((rows.max() + 1, columns.max() + 1), int)
    np.add.at(counts, (rows, columns), 1)
    return counts


def _expected(counts: np.ndarray) -> np.ndarray:
    return np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()


def association(sites: np.ndarray, groups: np.ndarray) -> float:
    """χ², in standard deviations from what chance gives."""
    counts = cross_table(sites, groups)
    expected = _expected(counts)
    freedom = max((len(counts) - 1) * (counts.shape[1] - 1), 1)
    return float((((counts - expected) ** 2 / expected).sum() - freedom) / np.sqrt(2 * freedom))


def is_confounded(counts: np.ndarray) -> bool:
    """Whether this table of sites × outcomes is uneven, strongly and beyond chance."""
    expected = _expected(counts)

    def chi_square(tables: np.ndarray) -> np.ndarray:
        return ((tables - expected) ** 2 / expected).sum(axis=(-2, -1))

    if chi_square(counts) < STRONG**2 * counts.sum() * (min(counts.shape) - 1):
        return False
    if counts.size > 2000:
        return bool(scipy.stats.chi2_contingency(counts).pvalue < FALSE_ALARM / 5)
    # Small classes make the usual approximation far too eager, so shuffle instead.
    tables = scipy.stats.random_table(counts.sum(axis=1), counts.sum(axis=0), seed=0)
    as_strong = (chi_square(tables.rvs(SHUFFLES)) >= chi_square(counts) - 1e-9).sum()
    return bool((as_strong + 1) / (SHUFFLES + 1) <= FALSE_ALARM)
