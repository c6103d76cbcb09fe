"""DIABLO's example, false signals, and a weak table.  python -m benchmarks.several_assays"""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.common import DATA, show
from benchmarks.simulated import two_tables
from efs import read_dataset, run_study
from efs.data.dataset import Dataset

QUICK = {"methods": [], "repeats": 1, "threads": 1}


def _tcga(part: str, *names: str) -> Dataset:
    return read_dataset({name: DATA / f"tcga_breast_{part}_{name}.csv.gz" for name in names})


def tcga() -> None:
    training = _tcga("train", "mrna", "mirna", "protein")
    test = _tcga("test", "mrna", "mirna")
    rows = [("DIABLO, as published", "mrna, mirna, protein", 67, 0.068)]
    for title, size in {"The default study": None, "With --size 33": 33}.items():
        study = run_study(training, methods=[], size=size)
        error = 1 - study.validate(test, drop_absent=True).estimate
        tables = ", ".join(study.source.tables_of(study.panel.features))
        rows.append((title, tables, study.panel.size, error))
    show("tcga_breast", pd.DataFrame(rows, columns=["", "Tables", "Features", "Balanced error"]), 3)


def _has_signal(seed: int, kind: str) -> bool:
    tables = two_tables(seed, kind, rna=0, protein=0, genes=100, lacking=(0.7, 0.1))
    return run_study(read_dataset(tables), methods=[], threads=1).evaluation.signal


def _cost(seed: int) -> tuple[float, float, float, float]:
    def made(seed: int, n: int) -> dict[str, pd.DataFrame]:
        return two_tables(seed, rna=0.3, protein=1, genes=3000, lacking=(0, 0), n=n)

    tables = made(seed, 120)
    fresh = made(1000 + seed, 1000)
    figures = []
    for given in (tables["rna"][["class"]].join(tables["protein"]), tables):
        study = run_study(read_dataset(given), **QUICK)
        figures += [study.evaluation.estimate, study.predict(read_dataset(fresh)).score]
    return tuple(figures)


def main() -> None:
    tcga()
    kinds = ["classes", "value", "survival"]
    signals = Parallel(-1)(delayed(_has_signal)(seed, kinds[seed % 3]) for seed in range(90))
    print(f"\nFalse signals where a table follows the outcome: {sum(signals)} of {len(signals)}")
    found = 100 * np.mean(Parallel(-1)(delayed(_cost)(seed) for seed in range(12)), axis=0)
    rows = [("30 proteins", *found[:2]), ("With 3,000 weak genes", *found[2:])]
    show("Balanced accuracy (%)", pd.DataFrame(rows, columns=["", "Estimate", "Truth"]), 1)


if __name__ == "__main__":
    main()
