"""Which gene sets differ more than the rest of the measured genes do."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import ndtri, stdtr

from efs.biology.genes import approved
from efs.biology.sets import GeneSet, parse_gmt
from efs.data.facts.arranging import named_in_errors
from efs.data.preparation.scaling import Scaling
from efs.data.reading.files import File
from efs.errors import InputError
from efs.explore.statistics import DISCOVERY, Statistics
from efs.outcomes import Classes
from efs.runtime.batches import batches
from efs.runtime.cancel import Progress
from efs.study.markers.linear import q_values
from efs.study.markers.table import plain_tests
from efs.wording import counted, quoted

SIZES = 5, 500  # of a set, in genes that were measured
COLUMNS = ["set", "name", "size", "direction", "p", "q"]


@dataclass(frozen=True, eq=False)
class Pathways:
    table: pd.DataFrame  # the best first
    members: list[np.ndarray]  # by that table's index: columns of the data set
    meaning: str  # of "up"

    @property
    def sentence(self) -> str:
        found = int((self.table["q"] < DISCOVERY).sum())
        sets = counted(len(self.table), "gene set")
        verb = "stands" if found == 1 else "stand"
        return f"{found or 'None'} of {sets} {verb} out at q < {DISCOVERY}."


def read_gene_sets(file: File) -> list[GeneSet]:
    with named_in_errors(file) as opened:
        return parse_gmt(opened.rewound().read())


def pathways_of(
    found: Statistics, sets: list[GeneSet], progress: Progress = lambda _: None
) -> Pathways:
    """A set must pass two tests, and has the larger p.

    One takes the samples as its units, and so allows for the genes' correlation. The other takes
    the genes, so that a set does not stand out merely because very many genes differ.
    """
    by_gene, genes = _genes(found)
    places = [_places(each, genes) for each in sets]
    kept = [
        k
        for k, own in enumerate(places)
        if SIZES[0] <= len(own) <= min(SIZES[1], by_gene.shape[0] - 2)
    ]
    if not kept:
        raise InputError(
            f"No gene set has {SIZES[0]} to {SIZES[1]} genes among these features. The shipped "
            "sets take human symbols, or Ensembl or UniProt ids: add a table of symbols, or give "
            "sets of your own ids.",
            "gene_sets",
        )
    sizes = np.array([len(places[k]) for k in kept])
    rows = np.arange(len(kept)).repeat(sizes)
    entries = (1 / sizes)[rows], (rows, np.concatenate([places[k] for k in kept]))
    means = csr_array(entries, shape=(len(kept), by_gene.shape[0]))
    scores = _against_the_rest(found, by_gene, means, progress)
    effect, by_samples = plain_tests(scores, found.units)
    p = np.fmax(by_samples, _among_genes(found, by_gene, means, sizes))
    direction, meaning = _directions(found, effect)
    ids, names = zip(*((sets[k].id, sets[k].name) for k in kept), strict=True)
    table = pd.DataFrame(
        dict(zip(COLUMNS, [ids, names, sizes, direction, p, q_values(p)], strict=True))
    )
    columns = found.prepared.preparation.columns
    members = [columns[each] for each in (means @ by_gene).tolil().rows]
    return Pathways(table.sort_values("p", kind="stable"), members, meaning)


def _genes(found: Statistics) -> tuple[csr_array, dict[str, int]]:
    """Genes × the prepared features, to average a gene's probes; and each name's gene."""
    dataset = found.dataset
    columns = found.prepared.preparation.columns
    tested = np.flatnonzero(found.table["p"].notna().to_numpy()[columns])
    names = [
        (dataset.genes[i], dataset.symbols[i], dataset.bare_features[i]) for i in columns[tested]
    ]
    gene = pd.factorize(np.array([next(filter(None, each)) for each in names], object))[0]
    genes = {name.upper(): k for k, own in zip(gene, names, strict=True) for name in own if name}
    entries = 1 / np.bincount(gene)[gene], (gene, tested)
    return csr_array(entries, shape=(gene.max() + 1, len(columns))), genes


def _places(gene_set: GeneSet, genes: dict[str, int]) -> list[int]:
    names = (
        name.upper() if name.upper() in genes else approved(name, "human").upper()
        for name in gene_set.members
    )
    return sorted({genes[name] for name in names if name in genes})


def _against_the_rest(
    found: Statistics, by_gene: csr_array, means: csr_array, progress: Progress
) -> np.ndarray:
    """Units × sets: the mean of the set's standardised genes, less that of all genes."""
    preparation = found.prepared.preparation
    weights = (means @ by_gene).tocsc()
    of_all = by_gene.mean(axis=0)
    scores = np.zeros((len(found.units), means.shape[0]))
    for part in batches(len(preparation.columns), len(found.prepared.rows)):
        progress(part.start / len(preparation.columns))
        Y = found.units.means(found.prepared.at(np.arange(part.start, part.stop)))
        Z = Scaling.of(Y).apply(Y) * preparation.directions[part]
        scores += Z @ weights[:, part].T - (Z @ of_all[part])[:, None]
    return scores


def _among_genes(
    found: Statistics, by_gene: csr_array, means: csr_array, sizes: np.ndarray
) -> np.ndarray:
    """A t-test of the set's z-scores against the other genes'."""
    table = found.table.iloc[found.prepared.preparation.columns].fillna({"p": 1, "effect": 0})
    z = by_gene @ (-ndtri(table["p"].clip(lower=1e-300) / 2) * np.sign(table["effect"])).to_numpy()
    n = len(z)
    difference = (means @ z - z.mean()) * n / (n - sizes)
    error = z.std(ddof=1) * np.sqrt(1 / sizes + 1 / (n - sizes)) + 1e-12
    if found.units.outcome.n_outputs > 2:  # their z-scores have no sign
        return stdtr(n - 2, -difference / error)
    return 2 * stdtr(n - 2, -np.abs(difference) / error)


def _directions(found: Statistics, effect: np.ndarray) -> tuple[np.ndarray, str]:
    outcome = found.units.outcome
    if isinstance(outcome, Classes) and outcome.n_outputs > 2:
        return np.array(outcome.names)[effect], "The direction is the class in which it is highest."
    is_up = effect > 0
    where = "with a sooner event" if outcome.kind == "survival" else f"with {outcome.name}"
    if isinstance(outcome, Classes):
        is_up = effect == outcome.names.index(found.positive)
        where = f"in {quoted(str(found.positive))}"
    return np.where(is_up, "up", "down"), f"Up means higher {where}."
