"""Names of taxa, such as k__Bacteria|p__Firmicutes|…|s__Parvimonas_micra."""

import re
from collections.abc import Sequence

import numpy as np

from efs.data.vocabulary import Meaning

_UNASSIGNED = Meaning(r"un(mapped|assigned|classified|integrated|known)( reads)?")
_RANK = re.compile(r"(?:^|[|;] ?|\.)(?=[dkpcofgst]__)")
_WITHOUT_RANKS = re.compile(r"(D_0__)?(Root|Bacteria|Archaea|Eukaryota|Fungi|Viruses)[|;]")


def ranks_of(name: str) -> list[str]:
    """Empty unless it is a lineage."""
    return _RANK.split(name)[1:] if "__" in name else []


def is_unassigned(name: str) -> bool:
    return name[:2].lower() == "un" and name in _UNASSIGNED


def other_ranks(names: Sequence[str]) -> np.ndarray:
    """Where a table lists taxa beside their parents: all but the species, or the lowest rank."""
    lineages = [tuple(ranks_of(name)) for name in names]
    parents = {lineage[:-1] for lineage in lineages if len(lineage) > 1}
    if len(parents & {*lineages}) <= len(parents) / 2:
        return np.zeros(len(names), bool)
    species = [len(lineage) for lineage in lineages if lineage and lineage[-1].startswith("s__")]
    depth = max(species or map(len, lineages))
    return np.array([len(lineage) not in (0, depth) for lineage in lineages])


def short_name(name: str) -> str:
    """The lowest rank that has a name; empty for what is no taxon."""
    if "__" not in name and "|" not in name and ";" not in name:  # as most names are
        return ""
    if _WITHOUT_RANKS.match(name):
        parts = (re.sub(r"^D_\d+__", "", part).strip(" _") for part in re.split("[|;]", name))
        *_, parent, last = ["", *filter(None, parts)]
        return f"{parent} {last}".strip() if last[0].islower() else last
    named = {rank[0]: rank[3:].replace("_", " ").strip() for rank in ranks_of(name)}
    named = {rank: text for rank, text in named.items() if text and rank != "t"}
    if not named:
        return ""
    rank, text = list(named.items())[-1]
    lacks_genus = rank == "s" and " " not in text and "g" in named
    return f"{named['g']} {text}" if lacks_genus else text
