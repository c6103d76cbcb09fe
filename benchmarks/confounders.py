"""How often a confounder passes for a signal, and how often real markers beside one are found."""

import argparse
import io

import numpy as np
import pandas as pd

from efs import read_dataset, run_study
from efs.data.dataset import Dataset

FEATURES = 40  # few enough that the reader does not divide loading out by itself
FOLLOWERS = 10  # features that follow the confounder
MARKERS = 5
# Each scene: the confounder, whether features follow it, and whether there are real markers.
SCENES = {
    "features follow age alone": ("age", True, False),
    "drift alone, cases run later": ("run", True, False),
    "drift alone, cases run last": ("last", True, False),
    "loading alone": ("loading", True, False),
    "markers beside an age gap": ("age", False, True),
    "markers, and markers of age too": ("age", True, True),
    "markers, cases numbered last": ("last", False, True),
    "markers beside uneven loading": ("loading", True, True),
}


def confounded(kind: str, is_followed: bool, has_markers: bool, n: int, seed: int) -> Dataset:
    rng = np.random.default_rng([seed, n])
    is_case = np.arange(n) % 2
    hidden = rng.normal(size=n) + (100 if kind == "last" else 1.8) * is_case
    facts = {}
    if kind == "age":
        facts["age"] = (48 + 10 * hidden).round()
    elif kind != "loading":
        hidden = facts["position"] = hidden.argsort().argsort() + 1
    X = rng.normal(size=(n, FEATURES))
    following = slice(None) if kind == "loading" else slice(FOLLOWERS)
    X[:, following] += is_followed * ((hidden - hidden.mean()) / hidden.std())[:, None]
    X[:, -MARKERS:] += has_markers * 1.2 * is_case[:, None]
    table = pd.DataFrame(8 + X, columns=[f"P{j:03}" for j in range(FEATURES)]).round(3)
    ids = pd.Index([f"s{i}" for i in range(n)], name="sample")
    sheet = pd.DataFrame({"class": np.where(is_case, "case", "control"), **facts}, ids)
    return read_dataset(_file(table.set_index(ids)), labels=_file(sheet))


def _file(frame: pd.DataFrame) -> io.BytesIO:
    return io.BytesIO(frame.to_csv().encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--first-seed", type=int, default=0)
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.runs)
    print("| Studies with a signal | 60 samples | 120 samples |\n|---|---|---|")
    for name, scene in SCENES.items():
        counts = [
            sum(run_study(confounded(*scene, n, s), methods=[]).evaluation.signal for s in seeds)
            for n in (60, 120)
        ]
        print(f"| {name} |", *(f"{count} of {args.runs} |" for count in counts), flush=True)


if __name__ == "__main__":
    main()
