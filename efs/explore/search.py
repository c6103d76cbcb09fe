"""Finding features by what a user types or pastes."""

import re
from collections import defaultdict
from functools import cached_property

import numpy as np
import pandas as pd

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
            for key in {each.casefold() for each in names if each}:
                found[key].append(column)
        return dict(found)

    @cached_property
    def _texts(self) -> pd.Series:
        parts = zip(
            self._dataset.features, self._dataset.symbols, self._dataset.descriptions, strict=True
        )
        return pd.Series(["\n".join(each).casefold() for each in parts])

    def find(self, text: str, order: np.ndarray) -> tuple[np.ndarray, list[str]]:
        """The features found, in this order, and the names of a list that were not.

        One term is looked for anywhere, and whole names come first. A list takes whole names only.
        """
        term = text.strip().casefold()
        whole = np.isin(order, self._named.get(term, []))
        partly = self._texts.str.contains(term, regex=False).to_numpy()[order] & ~whole
        if (whole | partly).any() and "\n" not in term:
            return np.r_[order[whole], order[partly]], []
        names = self._split(text)
        found = [column for name in names for column in self._named.get(name.casefold(), [])]
        return order[np.isin(order, found)], [n for n in names if n.casefold() not in self._named]

    def _split(self, text: str, marks: tuple[str, ...] = (r"[\n\t]", "[,;]", " ")) -> list[str]:
        """A name may hold commas or spaces, so it is cut only until it is known."""
        name = text.strip().strip("\"'")
        if not name or not marks or name.casefold() in self._named:
            return [name] if name else []
        parts = [each for part in re.split(marks[0], name) for each in self._split(part, marks[1:])]
        known = any(part.casefold() in self._named for part in parts)
        return parts if known or len(marks) > 1 else [name]
