"""Which gene sets differ more than the rest of the measured genes do."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import ndtri, stdtr

from efs.biology.genes import approved, orthologues, species_of
from efs.biology.sets import GeneSet, check_gmt_size, parse_gmt, shipped_sets
from efs.biology.species import Species, in_words
from efs.data.facts.arranging import named_in_errors
from efs.data.names import made_unique
from efs.data.preparation.scaling import Scaling
from efs.data.reading.files import File
from efs.errors import InputError
from efs.outcomes import Classes
from efs.runtime.batches import batches
from efs.runtime.cancel import Progress
from efs.study.markers.linear import q_values
from efs.study.markers.table import DISCOVERY, MarkerTests, plain_tests
from efs.wording import counted, quoted, sentences

Genes = dict[Species, dict[str, int]]  # the gene that each name, in upper case, stands for

SIZES = 5, 500  # of a set, in genes that were measured
MOST_REPORTED = 6
FEWEST_GENES = 100  # in a smaller, targeted assay the other genes are no background
COLUMNS = ["set", "name", "size", "direction", "p", "q"]


@dataclass(frozen=True)
class PathwaySummary:
    """A study keeps this much of its tests of gene sets."""

    tested: int
    found: int
    best: list[tuple[str, int, str, float]]  # of those found: the name, size, direction and q
    meaning: str  # of "up"
    coverage: str  # as in `Pathways`

    @property
    def sentence(self) -> str:
        sets = counted(self.tested, "gene set")
        verb = "stands" if self.found == 1 else "stand"
        return f"{self.found or 'None'} of {sets} {verb} out at q < {DISCOVERY}."


@dataclass(frozen=True, eq=False)
class Pathways:
    table: pd.DataFrame  # the best first
    members: list[np.ndarray]  # by that table's index: columns of the data set
    meaning: str  # of "up"
    coverage: str  # which sets were not tested, and whether orthologues stood in

    @property
    def summary(self) -> PathwaySummary:
        found = self.table[self.table["q"] < DISCOVERY]
        rows = found[["name", "size", "direction", "q"]].head(MOST_REPORTED)
        best = [*rows.itertuples(index=False, name=None)]
        return PathwaySummary(len(self.table), len(found), best, self.meaning, self.coverage)

    @property
    def sentence(self) -> str:
        return self.summary.sentence


def shipped_pathways(found: MarkerTests) -> PathwaySummary | None:
    """Test the shipped sets, or return None if too few of the features are their genes."""
    if len({*found.dataset.genes} - {""}) < FEWEST_GENES:
        return None
    try:
        return pathways_of(found, shipped_sets()).summary
    except InputError:
        return None


def read_gene_sets(file: File) -> list[GeneSet]:
    with named_in_errors(file, check=check_gmt_size) as opened:
        return parse_gmt(opened.rewound().read())


def pathways_of(
    found: MarkerTests, sets: list[GeneSet], progress: Progress = lambda _: None
) -> Pathways:
    """A set must pass two tests, and has the larger p.

    One takes the samples as its units, and so allows for the genes' correlation. The other takes
    the genes, so that a set does not stand out merely because very many genes differ.
    """
    by_gene, genes = _genes(found)
    names = [*dict.fromkeys(name for each in sets for name in each.members)]
    whose = species_of(names)
    measured = {name: _places(name, whose, genes) for name in names}
    places = [sorted({at for name in each.members for at in measured[name]}) for each in sets]
    most = min(SIZES[1], by_gene.shape[0] - 2)
    kept = [k for k, own in enumerate(places) if SIZES[0] <= len(own) <= most]
    if not kept:
        raise _nothing_to_test(whose, [*genes])
    sizes = np.array([len(places[k]) for k in kept])
    rows = np.arange(len(kept)).repeat(sizes)
    entries = (1 / sizes)[rows], (rows, np.concatenate([places[k] for k in kept]))
    means = csr_array(entries, shape=(len(kept), by_gene.shape[0]))
    scores = _against_the_rest(found, by_gene, means, progress)
    effect, by_samples = plain_tests(scores, found.units)
    p = np.fmax(by_samples, _among_genes(found, by_gene, means, sizes))
    direction, meaning = _directions(found, effect)
    ids = [sets[k].id for k in kept]
    titles = made_unique(sets[k].name for k in kept)
    table = pd.DataFrame(
        dict(zip(COLUMNS, [ids, titles, sizes, direction, p, q_values(p)], strict=True))
    )
    columns = found.prepared.preparation.columns
    members = [columns[each] for each in (means @ by_gene).tolil().rows]
    coverage = _coverage([len(own) for own in places], most, whose, [*genes])
    return Pathways(table.sort_values("p", kind="stable"), members, meaning, coverage)


def _genes(found: MarkerTests) -> tuple[csr_array, Genes]:
    """Genes × the prepared features, to average a gene's probes; and each name's gene."""
    dataset = found.dataset
    columns = found.prepared.preparation.columns
    tested = np.flatnonzero(found.table["p"].notna().to_numpy()[columns])
    numbers: dict[tuple[Species, str], int] = {}
    genes: Genes = {}
    rows = []
    for i in columns[tested]:
        species = dataset.species_of(i)
        names = [*filter(None, (dataset.genes[i], dataset.symbols[i], dataset.bare_features[i]))]
        rows.append(number := numbers.setdefault((species, names[0]), len(numbers)))
        genes.setdefault(species, {}).update({name.upper(): number for name in names})
    entries = 1 / np.bincount(rows)[rows], (rows, tested)
    return csr_array(entries, shape=(len(numbers), len(columns))), genes


def _places(name: str, whose: Species, genes: Genes) -> list[int]:
    """Find the measured genes that one member of a set stands for."""
    places = []
    for species, own in genes.items():
        source = species if whose == "none" else whose
        if source == species and name.upper() in own:
            places.append(own[name.upper()])
        else:
            others = map(str.upper, orthologues(approved(name, source), source, species))
            places += [own[other] for other in others if other in own]
    return places


def _coverage(sizes: list[int], most: int, whose: Species, measured: list[Species]) -> str:
    others = [species for species in measured if species not in (whose, "none")]
    few = sum(size < SIZES[0] for size in sizes)
    many = sum(size > most for size in sizes)
    untested = [
        f"{counted(count, 'set')} with {size} measured genes"
        for count, size in ((few, f"fewer than {SIZES[0]}"), (many, f"more than {most}"))
        if count
    ]
    return sentences(
        whose != "none"
        and others
        and f"The sets hold {whose} genes, whose {' and '.join(others)} orthologues were tested.",
        untested and f"Not tested: {', and '.join(untested)}.",
    )


def _nothing_to_test(whose: Species, measured: list[Species]) -> InputError:
    if whose != "none" and measured == ["none"]:
        return InputError(
            f"The sets hold {in_words(whose)}, and these features are not known as genes. If they "
            "are genes, add a table of their symbols, or say which species they are of. Otherwise "
            "give sets of your own ids.",
            "species",
        )
    return InputError(
        f"No gene set has {SIZES[0]} to {SIZES[1]} genes among these features, and leaves two "
        "others to compare them with. Add a table of symbols, or give sets of your own ids.",
        "gene_sets",
    )


def _against_the_rest(
    found: MarkerTests, by_gene: csr_array, means: csr_array, progress: Progress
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
    found: MarkerTests, by_gene: csr_array, means: csr_array, sizes: np.ndarray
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


def _directions(found: MarkerTests, effect: np.ndarray) -> tuple[np.ndarray, str]:
    outcome = found.units.outcome
    if isinstance(outcome, Classes) and outcome.n_outputs > 2:
        return np.array(outcome.names)[effect], "The direction is the class in which it is highest."
    is_up = effect > 0
    where = "with a sooner event" if outcome.kind == "survival" else f"with {outcome.name}"
    if isinstance(outcome, Classes):
        is_up = effect == outcome.names.index(found.positive)
        where = f"in {quoted(str(found.positive))}"
    return np.where(is_up, "up", "down"), f"Up means higher {where}."
