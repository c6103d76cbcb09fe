"""How reading and the audit grow with the file, against pandas.read_csv on the same file.

python -m benchmarks.reading            # 100 and 1,000 samples of 20,000 features
python -m benchmarks.reading --largest  # also 1,000 × 60,000 and 20,000 × 2,000
"""

import argparse
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from efs.data.audit import audit
from efs.data.load import read_dataset

SHAPES = [(100, 20_000), (1000, 20_000)]
LARGEST = [(1000, 60_000), (20_000, 2000)]


def write_table(path: Path, n_samples: int, n_features: int, samples_in: str) -> None:
    rng = np.random.default_rng(0)
    numbers = np.array([f"{value:.3f}" for value in rng.normal(8, 2, 100_000)], object)
    samples = [f"S{i}" for i in range(n_samples)]
    genes = [f"G{i}" for i in range(n_features)]
    labels = ["AB"[i % 2] for i in range(n_samples)]
    if samples_in == "rows":
        top = [["sample", "class", *genes]]
        width = n_features
        starts = list(map(",".join, zip(samples, labels, strict=True)))
    else:
        top = [["gene", *samples], ["class", *labels]]
        width = n_samples
        starts = genes
    with path.open("w") as file:
        file.writelines(",".join(row) + "\n" for row in top)
        for start in starts:
            file.write(",".join([start, *rng.choice(numbers, width)]) + "\n")


def peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )


def measure_ours(path: Path) -> tuple[float, float, int]:
    before = peak_bytes()
    start = time.process_time()
    dataset = read_dataset(path)
    read = time.process_time()
    audit(dataset)
    return read - start, time.process_time() - read, peak_bytes() - before


def measure_pandas(path: Path, samples_in: str) -> float:
    start = time.process_time()
    # pandas is spared the row of classes, which would turn every column into text.
    pd.read_csv(path, index_col=0, skiprows=[1] if samples_in == "columns" else None)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--largest", action="store_true")
    shapes = SHAPES + LARGEST * parser.parse_args().largest
    print("| Samples × features | Samples in | File, MB | Read, s | s per 100 MB ", end="")
    print("| Time ÷ pandas | Audit, s | Memory ÷ file |\n" + "|---" * 8 + "|")
    # A fresh process each time, since a process's peak memory never comes down.
    fresh = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with TemporaryDirectory() as folder, fresh:
        path = Path(folder) / "table.csv"
        for shape in shapes:
            for samples_in in ("rows", "columns"):
                write_table(path, *shape, samples_in)
                size = path.stat().st_size
                read, audited, memory = fresh.submit(measure_ours, path).result()
                rival = fresh.submit(measure_pandas, path, samples_in).result()
                print(
                    f"| {shape[0]:,} × {shape[1]:,} | {samples_in} | {size / 1e6:.0f} | {read:.1f} "
                    f"| {read / size * 1e8:.1f} | {read / rival:.2f} | {audited:.2f} "
                    f"| {memory / size:.1f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
