"""The report's gene sets, counted again from the files of sets that ship with the product."""

import gzip
from functools import cache
from typing import Any

from benchmarks.journeys.claims import Ledger, Rate
from benchmarks.journeys.judges.templates import Judge, Such
from benchmarks.journeys.outputs import Outputs
from efs.biology.genes import ANNOTATION, approved

FEWEST = 5  # measured genes in a set that is tested
MOST_SHOWN = 6


def judge_pathways(seen: Outputs, ledger: Ledger) -> None:
    lab = seen.lab
    is_there = "<h2>Pathways</h2>" in seen.html
    applies = seen.summary["signal"] and lab.population.has_pathways
    if not ledger.equal("pathways are reported where they apply", is_there, applies) or not applies:
        return
    has_table = "<th>Gene set</th>" in seen.html
    if lab.choices.truth == "many" and lab.choices.design != "visits":
        ledger.count(Rate("a planted pathway is found", "at least"), has_table, 0.8)
    if not has_table:
        return
    table = seen.grid("Gene set")
    q = table["q"].astype(float)
    is_sorted = q.is_monotonic_increasing and q.max() <= 0.05
    ledger.check("the gene sets shown are discoveries, the best first", is_sorted, q)
    rising = {name.removeprefix("assay:") for name, sign in lab.markers.items() if sign > 0}
    for name, (size, direction, _) in table.iterrows():
        sets = [genes for titles, genes in _measured(seen) if name.split("__")[0] in titles]
        sizes = [*map(len, sets)]
        ledger.check("a gene set has its measured genes", int(size) in sizes, (name, size, sizes))
        if sets and len(sets[0] & rising) > len(sets[0]) / 2:
            ledger.equal("a planted pathway has its direction", direction, _rising(seen))


def _rising(seen: Outputs) -> str:
    if seen.lab.choices.outcome == "several":
        return seen.cohort.spelling.class_codes[seen.lab.population.classes[-1]]
    return "down" if seen.positive == "control" else "up"


@cache
def _sets() -> list[list[str]]:
    """Each has its id, its title and its genes."""
    texts = (gzip.decompress(path.read_bytes()).decode() for path in ANNOTATION.glob("*.gmt.gz"))
    return [line.split("\t") for text in texts for line in text.splitlines()]


def _measured(seen: Outputs) -> list[tuple[list[str], set[str]]]:
    genes = {approved(name.removeprefix("assay:"), "human") for name in seen.ranking.index} - {""}
    return [(each[:2], genes.intersection(each[2:])) for each in _sets()]


def _tested(seen: Outputs) -> int:
    return sum(len(genes) >= FEWEST for _, genes in _measured(seen))


def _shown(seen: Outputs) -> int:
    return len(seen.grid("Gene set")) if "<th>Gene set</th>" in seen.html else 0


def _found(seen: Outputs) -> tuple[Any, ...]:
    count = _shown(seen)
    return Such(lambda n: n == count or count == MOST_SHOWN < n <= _tested(seen)), _tested(seen)


SENTENCES: dict[str, Judge] = {
    "# of # gene sets stand{s|} out at q < 0.05.": _found,
    "None of # gene sets stand out at q < 0.05.": lambda seen: (
        "some are shown" if _shown(seen) else _tested(seen)
    ),
    "Not tested: # sets with fewer than 5 measured genes.": lambda seen: (
        len(_sets()) - _tested(seen)
    ),
    "The table has the best #.": _shown,
    "Hallmark and Reactome gene sets with 5 to 500 measured genes …": lambda seen: _tested(seen),
}
