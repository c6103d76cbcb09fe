"""Finding features by the names that a user types, pastes or lists in a file."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from efs.biology.genes import SEVERAL, meanings, orthologues, species_of
from efs.biology.species import Species
from efs.data.samples import SampleSet
from efs.wording import listed, quoted, sentences

_SURE_BREAK = re.compile(r"[\t;]|(?<!\d),|,(?!\d)")  # the comma in 2,3-BPG may be none
_SPACE = re.compile(r"(?<![·\s])\s+(?![(·\s])")  # but not within a label
_VERSION = re.compile(r"^((?:ens[a-z]*|[nx][mpr]_)\d+)\.\d+$")
_MOST_LISTED = 30
_MOST_RENAMED = 8


@dataclass(frozen=True)
class Matches:
    """Each name that was looked up is found, ambiguous or absent."""

    found: dict[str, list[int]] = field(default_factory=dict)  # a gene may have several columns
    ambiguous: dict[str, list[str]] = field(default_factory=dict)  # the table's genes it may mean
    absent: list[str] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)  # those found under another name

    @property
    def columns(self) -> list[int]:
        return sorted({column for columns in self.found.values() for column in columns})

    @property
    def renamings(self) -> str:
        pairs = [f"{quoted(name)} as {quoted(gene)}" for name, gene in self.renamed.items()]
        more = f" and {len(pairs) - _MOST_RENAMED:,} more" if pairs[_MOST_RENAMED:] else ""
        return f"Taken: {', '.join(pairs[:_MOST_RENAMED])}{more}." if pairs else ""

    @property
    def problems(self) -> str:
        """Say which names were not found, and what the ambiguous ones may mean."""
        unclear = [
            f"{quoted(name)} can mean several genes: here, {listed(genes, last='or')}."
            for name, genes in self.ambiguous.items()
        ]
        more = len(unclear) - _MOST_LISTED
        return sentences(
            self.absent and f"Not in these data: {listed(self.absent, _MOST_LISTED)}.",
            *unclear[:_MOST_LISTED],
            more > 0 and f"So can {more:,} more.",
            unclear and "Name the gene that you mean.",
        )


class Finder:
    """A name is a feature's own id, symbol or label, or else any other name of its gene."""

    def __init__(self, samples: SampleSet) -> None:
        self._samples = samples

    def match(self, names: Iterable[str]) -> Matches:
        """Look up whole names. A list of another species' genes is taken by their orthologues."""
        names = [*dict.fromkeys(filter(None, map(str.strip, names)))]
        has_others = any(_key(name) not in self._named for name in names)
        of_list = species_of(names) if has_others and self._by_gene else "none"
        matches = Matches()
        for name in names:
            columns = self._named.get(_key(name), [])
            genes, is_clear = ({}, True) if columns else self._genes(name, of_list)
            if not columns and not genes:
                matches.absent.append(name)
            elif is_clear:
                matches.found[name] = columns or [at for each in genes.values() for at in each]
                if genes and name.upper() != (gene := next(iter(genes))).upper():
                    matches.renamed[name] = gene
            else:
                matches.ambiguous[name] = list(genes)
        return matches

    def split(self, text: str) -> list[str]:
        """Cut a pasted list into names, leaving whole any name that holds a comma or a space."""
        names = _cleaned(text.splitlines())
        for mark in _SURE_BREAK, re.compile(","), _SPACE:
            # In a longer list, "TP53 pathway" is one name that is not there.
            enough = all if mark is _SPACE and len(names) > 1 else any
            cut: list[str] = []
            for name in names:
                parts = _cleaned(mark.split(name))
                is_list = len(parts) > 1 and _key(name) not in self._named
                if is_list and mark is not _SURE_BREAK:
                    is_list = enough(map(self._knows, parts))
                cut += parts if is_list else [name]
            names = cut
        return names

    def search(self, text: str, order: np.ndarray) -> tuple[np.ndarray, Matches]:
        """Find the features for a search box, in this order.

        A list takes whole names only. One term is looked for anywhere, and whole names come first.
        """
        names = self.split(text)
        matches = self.match(names)
        whole = np.isin(order, matches.columns)
        term = text.strip().casefold()
        is_list = len(names) > 1 and re.search(r"[\n\t,;]", term) and matches.found
        partly = self._texts.str.contains(term, regex=False).to_numpy()[order]
        if is_list or not partly.any():
            return order[whole], matches
        if len(names) > 1:  # a phrase, such as "ESR1 binding"
            return order[partly], Matches()
        genes = [gene for each in matches.ambiguous.values() for gene in each]
        whole |= np.isin(order, self.match(genes).columns)
        return np.r_[order[whole], order[partly & ~whole]], replace(matches, absent=[])

    def _knows(self, name: str) -> bool:
        return not self.match([name]).absent

    def _genes(self, name: str, of_list: Species) -> tuple[dict[str, list[int]], bool]:
        """Find the table's genes that the name can mean, and whether it can mean only one."""
        found: dict[str, list[int]] = defaultdict(list)
        is_clear = True
        for species, columns in self._by_gene.items():
            source = species if of_list == "none" else of_list
            meant = meanings(name, source)
            genes = {each for gene in meant for each in orthologues(gene, source, species)}
            present = sorted(genes & columns.keys())
            is_clear &= len(meant) <= 1 and len(present) <= 1
            for gene in present:
                found[gene] += columns[gene]
        return found, is_clear

    @cached_property
    def _named(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        samples = self._samples
        for column, name in enumerate(samples.features):
            symbols = SEVERAL.split(samples.symbols[column])
            ids = {name, samples.bare_features[column]}
            names = {*ids, *(re.sub(r"__\d+$", "", id) for id in ids), samples.label_of(column)}
            for key in {_key(each) for each in (*names, *symbols) if each}:
                found[key].append(column)
        return dict(found)

    @cached_property
    def _texts(self) -> pd.Series:
        samples = self._samples
        parts = zip(samples.features, samples.symbols, samples.descriptions, strict=True)
        return pd.Series(["\t".join(each).casefold() for each in parts])

    @cached_property
    def _by_gene(self) -> dict[Species, dict[str, list[int]]]:
        found: dict[Species, dict[str, list[int]]] = {}
        for column, gene in enumerate(self._samples.genes):
            if gene:
                genes = found.setdefault(self._samples.species_of(column), {})
                genes.setdefault(gene, []).append(column)
        return found


def _cleaned(names: Iterable[str]) -> list[str]:
    return [cleaned for name in names if (cleaned := name.strip().strip("\"',; "))]


def _key(name: str) -> str:
    """Cyclin D3 is also Cyclin_D3 and cyclin-d3, and an id is the same in every version."""
    if name.isalnum():  # as most of many thousand are
        return name.casefold()
    return re.sub(r"(?<=\w)[ _.-]+(?=\w)", " ", _VERSION.sub(r"\1", name.casefold()))
