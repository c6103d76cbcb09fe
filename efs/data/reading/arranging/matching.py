"""Pair the ids of one file with those of another."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache

EXTENSIONS = re.compile(r"(\.(bam|sam|cram|fastq|fq|cel|raw|mzml|mzxml|txt|tsv|csv|d|gz))+$", re.I)
MOST_PARTS = 16


def match_ids(ours: Iterable[str], theirs: Iterable[str]) -> dict[str, str]:
    """Each of our ids that has a partner: the same id, or else the only near miss on both sides."""
    left, right = set(ours) - {""}, set(theirs) - {""}
    pairs = {name: name for name in left & right}
    rules: list[tuple[Callable[[str], set], Callable[[str], set]]] = [
        (_respelled, _respelled),
        (_pieces, _whole),
        (_whole, _pieces),
    ]
    for our_keys, their_keys in rules:
        left, right = left - set(pairs), right - set(pairs.values())
        if not left or not right:
            break
        owners = defaultdict(set)
        for name in right:
            for key in their_keys(name):
                owners[key].add(name)
        partners = {name: set().union(*(owners[key] for key in our_keys(name))) for name in left}
        suitors = defaultdict(list)
        for name, found in partners.items():
            for partner in found:
                suitors[partner].append(name)
        for partner, (name, *rivals) in suitors.items():
            if not rivals and len(partners[name]) == 1:
                pairs[name] = partner
    return pairs


@lru_cache(maxsize=256)
def _respelled(name: str) -> set[tuple[str, ...]]:
    """The same letters and numbers, whatever the case, punctuation, zeros in front or R's X."""
    name = re.sub(r"^X(?=[\d._])", "", EXTENSIONS.sub("", name)).casefold()
    runs = re.findall(r"\d+|[^\W\d_]+|\+", name)
    return {tuple(run.lstrip("0") or "0" for run in runs)} if runs else set()


def _parts(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+|\+", name.casefold())[-MOST_PARTS:])


@lru_cache(maxsize=256)
def _whole(name: str) -> set[tuple[str, ...]]:
    # A small number inside a longer name is more likely a replicate than an id.
    return set() if re.fullmatch(r"[\d\W]{0,3}", name) else {_parts(name)}


@lru_cache(maxsize=256)
def _pieces(name: str) -> set[tuple[str, ...]]:
    """Such as "SRR1" in "out/SRR1_sorted.bam", but not in "SRR12"."""
    parts = _parts(name)
    return {parts[a:b] for a in range(len(parts)) for b in range(a + 1, len(parts) + 1)}
