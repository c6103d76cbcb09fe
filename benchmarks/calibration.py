"""How bold the probabilities are on fresh samples.  python -m benchmarks.calibration"""

import pandas as pd
from joblib import Parallel, delayed

from benchmarks.common import show
from benchmarks.simulated import shifted_classes
from efs import run_study

RUNS = 24


def measure(shift: float, seed: int) -> tuple[float, bool, float]:
    study = run_study(
        shifted_classes([50, 50], 500, shift, markers=5, seed=seed), methods=[], threads=1
    )
    fresh = shifted_classes([1000, 1000], 500, shift, markers=5, seed=10**6 + seed)
    return shift, study.evaluation.signal, study.validate(fresh).forecasts.slope


def main() -> None:
    cases = [(shift, seed) for shift in (0.5, 0.7, 1.0) for seed in range(RUNS)]
    runs = pd.DataFrame(Parallel(-1)(delayed(measure)(*case) for case in cases))
    runs.columns = ["Shift (SD)", "signal", "slope"]
    with_signal = runs[runs["signal"]].groupby("Shift (SD)")["slope"]
    table = {
        "Median slope": runs.groupby("Shift (SD)")["slope"].median(),
        "Studies with a signal": with_signal.size(),
        "Their median slope": with_signal.median(),
    }
    show("Calibration slope", pd.DataFrame(table).reset_index())


if __name__ == "__main__":
    main()
