"""Classes that are none: a code for "could not be judged", reference pools and empty channels.

Their names do not settle it. "NE" may be neuroendocrine, "Norm" normal and "Empty" a vector.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from efs.data.facts.controls import BLANK_SAMPLES, POOLS, kinds_of
from efs.data.facts.facts import Facts
from efs.data.facts.status import NEGATED, NO, YES
from efs.data.options import NeedsChoice, ReadOptions
from efs.data.reading.parsing.cells import is_number
from efs.data.vocabulary import CASE, CONTROL, UNKNOWN, Meaning, find_heading
from efs.wording import counted, quoted

PROPOSED = {
    POOLS: Meaning(
        r"(\w+ )?(norm|ref|r[eif]+eren\w+|bridge|g?is|irs|standard|(master )?mix)"
        r"( (channel|sample|pool))?|\w*pool\w*"
    ),
    BLANK_SAMPLES: Meaning(r"(empty|unused|leer\w*|vide|vacio|vuoto|leeg)( (channel|well))?"),
}
NOT_JUDGED = Meaning(r"ne|n [abdek]|[cp]?[gtnm]x")  # without points, NB, ND and NK are biology
RESPONSES = Meaning(r"[sn]?cr[ihu]?|(vg)?pr|mr|sd|pd|nc|non cr non pd")
SMALL = 0.25  # share of the samples
FEWEST_FEATURES = 20
MOST_FEATURES = 1000
FEWEST_IN_PLEX = 6
CLOSER = 0.6  # a pool's distance from the middle, as a share of a sample's from its own class


def control_classes(labels: np.ndarray, values: np.ndarray, facts: Facts) -> np.ndarray:
    """Give each sample the kind of control that its class is, where the name leaves doubt.

    Such a name counts only if the values, or one such sample in every plex, agree.
    """
    kinds = np.full(len(labels), "", object)
    small = _small_classes(labels)
    named = {name: kind for name in small for kind in PROPOSED if name in PROPOSED[kind]}
    by_values = _kinds_by_values(labels, values, small) if named else {}
    for name, kind in named.items():
        own = labels == name
        if by_values.get(name) == kind or _is_once_in_each_plex(own, facts):
            kinds[own] = kind
    return kinds


def ask_about_non_classes(
    heading: str,
    labels: np.ndarray,
    values: np.ndarray,
    facts: Facts,
    options: ReadOptions,
) -> None:
    """Ask about a small class that only its code, or only its values, show to be none."""
    settled = {*labels[control_classes(labels, values, facts) != ""], *options.restore}
    small = _small_classes(labels)
    looks = {
        POOLS: "lies in the middle of all the other samples, as a pooled reference does",
        BLANK_SAMPLES: "has hardly any signal, like a blank or an empty channel",
    }
    doubts = dict.fromkeys(_stray_codes(labels), "may be a code for an outcome that is not known")
    doubts |= {name: looks[kind] for name, kind in _kinds_by_values(labels, values, small).items()}
    if not (names := [name for name in doubts if name not in settled]):
        return
    causes = (
        f"{quoted(name)} ({counted(np.sum(labels == name), 'sample')}) {doubts[name]}"
        for name in names
    )
    choices: dict[str, dict[str, Any]] = {
        "Leave those samples out": {"classes": options.classes | dict.fromkeys(names)},
        "Study them as they are": {"restore": (*options.restore, *names)},
    }
    recoded = options.recode.get(find_heading(heading, options.recode) or "", {})
    codes = ",".join(map("=".join, (recoded | dict.fromkeys(names, "")).items()))
    raise NeedsChoice(
        f"In {quoted(heading)}, {', and '.join(causes)}. Say whether to leave those samples out",
        "classes",
        choices,
        f'--recode "{heading}:{codes}" if so, or else --restore "{",".join(names)}"',
    )


def _small_classes(labels: np.ndarray) -> list[str]:
    """Those that are smaller than most, and without any one of which two classes are left."""
    known = labels[kinds_of(labels) == ""].tolist()
    sizes = {name: size for name, size in Counter(known).items() if name not in UNKNOWN}
    if len(sizes) < 3:
        return []
    limit = min(SMALL * len(known), len(known) / len(sizes))
    return sorted(name for name, size in sizes.items() if 1 < size < limit)


def _stray_codes(labels: np.ndarray) -> Iterator[str]:
    """Find the usual abbreviations, and codes outside the scheme that the classes follow."""
    known = Counter(labels[kinds_of(labels) == ""].tolist())
    sizes = {name: size for name, size in known.items() if size > 1 and name not in UNKNOWN}
    few = {name for name, size in sizes.items() if size <= SMALL * len(labels) and len(sizes) > 2}
    numbers = {name for name in sizes if is_number(name)}
    answers = {name for name in sizes if name in YES or name in NO}
    responses = {name for name in sizes if name in RESPONSES}
    schemes = [
        scheme
        for scheme, fewest in ((numbers, 2), (answers, 2), (responses, 3))
        if len(scheme) >= fewest and sizes.keys() - scheme <= few
    ]
    for name in sorted(few):
        is_outside = schemes and not any(name in scheme for scheme in schemes)
        is_far = name in numbers and _is_far_code(name, {each: sizes[each] for each in numbers})
        if name in NOT_JUDGED or (is_outside and not _names_a_group(name)) or is_far:
            yield name


def _names_a_group(name: str) -> bool:
    """Such as the grade 3a among numbers, or a vehicle among doses."""
    return any(map(str.isdigit, name)) or (
        (name in CASE or name in CONTROL) and name not in NEGATED
    )


def _is_far_code(name: str, sizes: Mapping[str, int]) -> bool:
    """Such as a few 8s beside classes that are numbered 0 and 1."""
    others = {float(other): size for other, size in sizes.items() if other != name}
    return (
        {*np.diff(sorted(others))} == {1}
        and min(abs(float(name) - other) for other in others) > 4
        and sizes[name] < max(others.values()) / 2
    )


def _kinds_by_values(labels: np.ndarray, values: np.ndarray, small: list[str]) -> dict[str, str]:
    """Find the small classes that are fainter, or more average, than real samples can be."""
    others = ~np.isin(labels, small) & (kinds_of(labels) == "")
    if not small or not others.any():
        return {}
    frame = pd.DataFrame(values[:, :: values.shape[1] // MOST_FEATURES + 1])
    frame = frame.loc[:, frame[others].nunique() > others.sum() / 2]
    if frame.shape[1] < FEWEST_FEATURES:
        return {}
    is_faint = (~frame.gt(frame[others].min())).mean(axis=1) > 0.9
    ranks = frame[~is_faint | others].rank(pct=True).reindex(frame.index)
    ranks = ranks.sub(ranks.mean(axis=1), axis=0)  # how much was loaded says nothing here
    within = ranks[others] - ranks[others].groupby(labels[others]).transform("mean")
    is_average = ranks.abs().mean(axis=1) < CLOSER * within.abs().mean(axis=1).median()
    found = {BLANK_SAMPLES: is_faint, POOLS: is_average}
    return {n: kind for n in small for kind in found if found[kind][labels == n].mean() > 0.75}


def _is_once_in_each_plex(own: np.ndarray, facts: Facts) -> bool:
    return any(
        2 < len(set(note)) == len(set(note[own])) == own.sum() <= len(own) / FEWEST_IN_PLEX
        and min(Counter(note).values()) >= FEWEST_IN_PLEX
        for note in (fact.written for fact in facts.values())
    )
