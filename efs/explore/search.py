"""Finding features by what a user types or pastes."""

import re
from collections import defaultdict
from functools import cached_property

import numpy as np
import pandas as pd

from efs.biology.genes import approved
from efs.data.dataset import Dataset


class Finder:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset

    @cached_property
    def _named(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        dataset = self._dataset
        for column, name in enumerate(dataset.features):
            symbols = dataset.symbols[column] or dataset.descriptions[column].partition(" ")[0]
            names = [name, re.sub(r"__\d+$", "", name), *re.split(r"\s*(?:;|///)\s*", symbols)]
            for key in {_key(each) for each in names if each}:
                found[key].append(column)
        return dict(found)

    @cached_property
    def _texts(self) -> pd.Series:
        parts = zip(
            self._dataset.features, self._dataset.symbols, self._dataset.descriptions, strict=True
        )
        return pd.Series(["\n".join(each).casefold() for each in parts])

    @cached_property
    def _by_gene(self) -> dict[str, np.ndarray]:
        genes = pd.Series(self._dataset.genes)
        return {gene: at for gene, at in genes.groupby(genes).indices.items() if gene}

    def _columns(self, name: str) -> list[int]:
        """By a whole name, or else by any other name of its gene."""
        found = self._named.get(_key(name), [])
        return found or (list(self._by_gene.get(approved(name), [])) if self._by_gene else [])

    def find(self, text: str, order: np.ndarray) -> tuple[np.ndarray, list[str]]:
        """The features found, in this order, and the names of a list that were not.

        One term is looked for anywhere, and whole names come first. A list takes whole names only.
        """
        term = text.strip().casefold()
        whole = np.isin(order, self._columns(text.strip()) if "\n" not in text else [])
        partly = self._texts.str.contains(term, regex=False).to_numpy()[order] & ~whole
        if (whole | partly).any() and "\n" not in term:
            return np.r_[order[whole], order[partly]], []
        names = self._split(text)
        found = [column for name in names for column in self._columns(name)]
        return order[np.isin(order, found)], [n for n in names if not self._columns(n)]

    def _split(self, text: str) -> list[str]:
        """A line is one name, unless it has tabs or commas, or its words are all names."""
        lines = text.strip().splitlines()
        names = [each.strip().strip("\"'") for line in lines for each in line.split("\t")]
        for mark in ("[,;]", " +"):
            cut: list[str] = []
            for name in filter(None, names):
                parts = [part.strip().strip("\"'") for part in re.split(mark, name) if part.strip()]
                known = [bool(self._columns(part)) for part in parts]
                is_one_line = len(names) == 1
                is_list = all(known) or (any(known) and (is_one_line or mark != " +"))
                cut += parts if is_list and not self._columns(name) else [name]
            names = cut
        return names


def _key(name: str) -> str:
    """Cyclin D3 is also Cyclin_D3 and cyclin-d3."""
    return re.sub(r"(?<=\w)[ _.-]+(?=\w)", " ", name.casefold())
