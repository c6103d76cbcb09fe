"""Which of a new table's features each of the study's is."""

import re
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from efs.biology.genes import genes_of, orthologues
from efs.data.candidates import spread_of
from efs.data.dataset import Dataset
from efs.data.facts.assays import stem
from efs.data.options import NeedsChoice
from efs.errors import InputError
from efs.study.scoring.validation import Way
from efs.study.source import Source
from efs.wording import listed, quoted

NO_MATCH = "none"
_VERSION = re.compile(r"^((?:ens[a-z]*|[nx][mpr]_|[a-z]{1,2}(?=\d{5}))\d+)\.\d+$")
_REPLICATE = re.compile(r"^((?:cg|ch|rs|nv).*)_[tb][co]\d\d\d?$")  # as EPIC v2 names its probes


def match_features(
    source: Source, dataset: Dataset, needed: np.ndarray
) -> tuple[np.ndarray, list[Way]]:
    """For each of the study's features its column in the new data, or −1; and how it was found.

    Of several tables each is matched with one other, since a gene's RNA is not its protein.
    """
    if not source.tables and not dataset.tables:
        return _in_one_table(source, dataset, needed)
    places = pd.Index(dataset.features).get_indexer(source.features)
    ways: list[Way] = ["absent" if place < 0 else "id" for place in places]
    spans = source.tables or {source.name: (0, len(places))}
    unmatched = [name for name, span in spans.items() if places[slice(*span)].max() < 0]
    for number, assay in enumerate(dataset.assays):
        if not dataset.tables and places.max() >= 0:  # it names them in full, as the template does
            break
        part = dataset.only_table(number)
        found = {}
        for name in [assay.name] if assay.name in spans else unmatched:
            own = source.alone(name) if source.tables else source
            wanted = needed[(needed >= spans[name][0]) & (needed < spans[name][1])] - spans[name][0]
            found[name] = _in_one_table(own, part, wanted)
        if table := _likeliest(found, part, source.tables_of(needed)):
            span = slice(*spans[table])
            columns, how = found[table]
            if (columns >= 0).sum() >= (places[span] >= 0).sum():
                places[span] = np.where(columns < 0, -1, columns + assay.recipe.span[0])
                ways[span] = how
    return places, ways


def _likeliest(
    found: dict[str, tuple[np.ndarray, list[Way]]], part: Dataset, in_panel: list[str]
) -> str | None:
    """Which of the study's tables a new one is, by the features that they share."""
    counts = {name: len({*columns[columns >= 0]}) for name, (columns, _) in found.items()}
    most = max(counts.values(), default=0)
    close = [name for name, count in counts.items() if count > 0.8 * most]
    if len(close) > 1 and stem(part.name) in close:
        return stem(part.name)
    if len(close) > 1:  # a whole table shows by its size which it is
        sizes = {name: len(found[name][0]) for name in close}
        alike = [n for n in close if counts[n] > 0.8 * max(sizes[n], len(part.features))]
        close = alike or [name for name in close if name in in_panel] or close[:1]
    if len(close) > 1:
        raise InputError(
            f"{part.name} could be {listed(close, last='or')}, which share its features. Give it "
            "that table's name, or use the template.",
            "table",
        )
    return close[0] if close else None


def _in_one_table(
    source: Source, dataset: Dataset, needed: np.ndarray
) -> tuple[np.ndarray, list[Way]]:
    position = {name: i for i, name in enumerate(dataset.features)}
    position |= {
        name: position[f"{name}__1"] for name in source.repeated if f"{name}__1" in position
    }
    places = np.array([position.get(name, -1) for name in source.features])
    ways: list[Way] = ["absent" if place < 0 else "id" for place in places]
    if places.min() >= 0:
        return places, ways
    ours, theirs = (_index(map(_spelling, names)) for names in (source.features, dataset.features))
    by_symbol = _index(map(_spelling, dataset.symbols))
    spread = spread_of(dataset.values, dataset.recipe)
    species = source.table_species[0]
    unsettled = places < 0
    if species != dataset.species and "none" not in (species, dataset.species):
        unsettled &= ~_by_orthologue(source, dataset, needed, places, ways)
    for i in np.flatnonzero(unsettled):
        name = _spelling(source.features[i])
        symbol = _spelling(source.symbols[i])
        unique = len(ours[name]) == 1
        if unique and len(theirs[name]) == 1:
            places[i] = theirs[name][0]
            ways[i] = "spelling"
        elif theirs[name] and name.startswith("cg"):  # a CpG with several probes
            places[i] = max(theirs[name], key=spread.__getitem__)
            ways[i] = "spelling"
        elif probes := by_symbol[symbol] + theirs[symbol] + (by_symbol[name] if unique else []):
            places[i] = max(sorted(probes), key=spread.__getitem__)
            ways[i] = "symbol"
    is_lacking = (places[needed] < 0).any() or (not len(needed) and places.max() < 0)
    if is_lacking and species == dataset.species:
        _by_gene(source, dataset, places, ways)
    return places, ways


def _by_gene(source: Source, dataset: Dataset, places: np.ndarray, ways: list[Way]) -> None:
    """In place, where the two tables have different names for one gene."""
    genes = genes_of(source.features, source.symbols, source.table_species[0])
    theirs = _index(dataset.genes if any(genes) else ())
    # A name in the study's own table means that feature, whatever else it is an alias of.
    taken = {*places[np.isin(ways, ("id", "spelling"))]}
    spread = spread_of(dataset.values, dataset.recipe)
    for i in np.flatnonzero(places < 0):
        if probes := [at for at in theirs[genes[i]] if source.symbols[i] or at not in taken]:
            places[i] = max(probes, key=spread.__getitem__)
            ways[i] = "symbol"


def _by_orthologue(
    source: Source, dataset: Dataset, needed: np.ndarray, places: np.ndarray, ways: list[Way]
) -> np.ndarray:
    """Match another species' genes, in place. Return which features have a listed orthologue.

    A gene of the same name that is not among those orthologues is a doubt, and no match.
    """
    species = source.table_species[0]
    genes = genes_of(source.features, source.symbols, species)
    theirs = _index(map(str.upper, dataset.genes))
    spread = spread_of(dataset.values, dataset.recipe)
    is_listed = np.zeros(len(places), bool)
    for i in np.flatnonzero(places < 0):
        known = [each.upper() for each in orthologues(genes[i], species, dataset.species)]
        is_listed[i] = bool(known)
        present = [gene for gene in dict.fromkeys([*known, genes[i].upper()]) if theirs[gene]]
        columns = [max(theirs[gene], key=spread.__getitem__) for gene in present]
        if not known or not present:
            continue
        if len(present) == 1 and present[0] in known:
            places[i] = columns[0]
        elif i in needed:
            places[i] = _chosen(source.symbols[i] or source.features[i], columns, dataset)
        if places[i] >= 0:
            ways[i] = "orthologue"
    return is_listed


def _chosen(marker: str, columns: list[int], dataset: Dataset) -> int:
    """Give the column that the user has chosen for a marker, or −1 for none; or else ask."""
    choices = {dataset.genes[column]: column for column in columns} | {NO_MATCH: -1}
    said = dataset.options.match
    if said.get(marker) in choices:
        return choices[said[marker]]
    raise NeedsChoice(
        f"The marker {quoted(marker)} has no single sure orthologue among the {dataset.species} "
        f"genes of {dataset.name}. Choose the gene that stands for it",
        "match",
        {gene: {"match": said | {marker: gene}} for gene in choices},
        " or ".join(f"--match {marker}={gene}" for gene in choices),
    )


def ambiguity(names: list[str], source: Source, dataset: Dataset) -> InputError | None:
    """Columns with one name can only be told apart by their place, which proves nothing."""
    has = set(dataset.features)
    unclear = {*dataset.repeated} | {
        name for name in source.repeated if name in has and f"{name}__2" not in has
    }
    stems = (stem for name in names for stem in (name, re.sub(r"__\d+$", "", name)))
    if (name := next((stem for stem in stems if stem in unclear), None)) is None:
        return None
    if name not in source.repeated:
        return InputError(
            f"{dataset.name} has more than one feature called {quoted(name)}, which is in the "
            "panel. Keep the one that the study measured, and remove or rename the others."
        )
    return InputError(
        f"The study's data had more than one feature called {quoted(name)}, and it is not clear "
        f"which is which in {dataset.name}. Name them {quoted(name + '__1')}, "
        f"{quoted(name + '__2')} and so on, in the order that the study's file had."
    )


def _spelling(name: str) -> str:
    """Whatever the case, a version suffix, or R's X and dots. CD34+ is still not CD34-."""
    name = re.sub(r"^X(?=[\d._])", "", name.strip()).casefold()
    name = _REPLICATE.sub(r"\1", _VERSION.sub(r"\1", name))
    return re.sub(r"[^\w+]", ".", name)


def _index(keys: Iterable[str]) -> defaultdict[str, list[int]]:
    found = defaultdict(list)
    for place, key in enumerate(keys):
        if key:
            found[key].append(place)
    return found
