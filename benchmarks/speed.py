"""Speed and memory, each as a ratio measured in one run.  python -m benchmarks.speed [NAME …]

Run it on an idle machine, with no OPENBLAS_ variable set. One row needs `pip install lassonet`.
"""

import multiprocessing
import resource
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from importlib.util import find_spec

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import RFE
from sklearn.metrics import balanced_accuracy_score
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from benchmarks.common import arrays, load, scaler, show
from benchmarks.simulated import shifted_classes
from efs import EFSSelector, MLPEFSClassifier, SCGClassifier, make_xor1, run_study
from efs.core.network import Network
from efs.core.training import Penalty, Trainer
from efs.data.dataset import Dataset
from efs.data.design import Design
from efs.data.order import column_order
from efs.methods.gated.retraining import retrain
from efs.methods.task import Task
from efs.outcomes import Classes
from tests.core.reference import Equation5, numpy_scg

Rows = Iterator[tuple[str, str]]  # the measure, and its figure
GENE_SETS = ("golub", "lymphoma", "tox171", "prostate_spls")


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def simulated(n_samples: int, n_features: int) -> Dataset:
    return shifted_classes([n_samples // 2] * 2, n_features, shift=0.5, markers=20)


def scaled(name: str) -> tuple[np.ndarray, np.ndarray]:
    if name == "XOR1":
        X, signs = make_xor1(1000, 0)
        y = (signs > 0).astype(int)
    elif name == "500 × 20,000":
        data = simulated(500, 20_000)
        X = data.values
        y = (data.labels == "B").astype(int)
    else:
        X, y = arrays(name)
    return np.ascontiguousarray(scaler().fit_transform(X), np.float32), y


def speed_up_over_numpy(name: str, seed: int) -> float:
    """From the same first weights. 0 if 3,000 steps do not reach the objective."""
    X, y = scaled(name)
    equation = Equation5(X[:, column_order(X)], y, 10, 0.1, 1e-5)
    theta = Network.random((X.shape[1], 10, y.max() + 1), seed).theta
    start = time.perf_counter()
    goal = 1.1 * numpy_scg(equation.value_and_gradient, theta, 300)[-1]
    numpy_time = time.perf_counter() - start
    model = MLPEFSClassifier(0.1, hidden_units=10, tol=0, random_state=seed)
    for limit in (500, 3000):
        reached = np.array(model.set_params(max_iter=limit).fit(X, y).loss_curve_) <= goal
        if reached.any():
            model.set_params(max_iter=int(reached.argmax()) + 1)
            return numpy_time / seconds(lambda: model.fit(X, y))
    return 0.0


def against_numpy() -> Rows:
    gains = {name: gmean([speed_up_over_numpy(name, s) for s in range(3)]) for name in GENE_SETS}
    each = ", ".join(f"{name} {gain:.1f}×" for name, gain in gains.items())
    measured = f"{gmean(list(gains.values())):.1f}× faster ({each})"
    yield "To within 10% of NumPy SCG's objective, gene sets", measured
    for name in ("XOR1", "500 × 20,000"):
        yield f"The same, {name}", f"{speed_up_over_numpy(name, 0):.1f}× faster"


def dense_step() -> Rows:
    X, y = scaled("500 × 20,000")
    start = Network.random((20_000, 10, 2), 0)
    trainer = Trainer(
        X, Classes.of(y).loss(balanced=False), start, Penalty.of_paper(0.1, 1e-5, 20_000, 10)
    )
    step = seconds(lambda: trainer.run(10)) / 10
    U = start.W
    d_Z = np.ones((10, 500), np.float32)
    U_T = U.T.copy()
    d_Z_T = d_Z.T.copy()
    forward = min(seconds(f, 10) for f in (lambda: X @ U.T, lambda: X @ U_T, lambda: U @ X.T))
    backward = min(seconds(f, 10) for f in (lambda: d_Z @ X, lambda: X.T @ d_Z_T))
    measured = f"{step / (2 * forward + backward):.2f}× the time ({1000 * step:.0f} ms)"
    yield "One dense step at 500 × 20,000, against its three BLAS products", measured


def time_to_error(model, X: np.ndarray, y: np.ndarray, error: float) -> float:
    """Of the shortest fit, doubling the iterations, that misclassifies at most this share."""
    for iterations in 2 ** np.arange(12):
        if 1 - model.set_params(max_iter=int(iterations)).fit(X, y).score(X, y) <= error:
            return seconds(lambda: model.fit(X, y))
    return np.inf


def against_backpropagation() -> Rows:
    """Each rival gets the best of three learning rates."""
    for name, error in (("XOR1", 0.02), ("golub", 0.0), ("tox171", 0.0)):
        X, y = scaled(name)
        ours = time_to_error(SCGClassifier(tol=0), X, y, error)
        ratios = []
        for solver, label in {"sgd": "SGD", "adam": "Adam", "lbfgs": "L-BFGS"}.items():
            rival = MLPClassifier(10, "tanh", solver=solver, tol=0, random_state=0)
            rates = (0.001,) if solver == "lbfgs" else (0.001, 0.01, 0.1)
            theirs = min(
                time_to_error(rival.set_params(learning_rate_init=rate), X, y, error)
                for rate in rates
            )
            ratios.append(f"{label} {theirs / ours:.1f}×")
        yield (
            f"`MLPClassifier`'s time to {error:.0%} training error, {name}",
            ", ".join(ratios),
        )


def golub_split() -> tuple[np.ndarray, ...]:
    (X, y) = arrays("golub")
    test = load("golub").design.test_mask
    scaling = scaler().fit(X[~test])
    return scaling.transform(X[~test]), y[~test], scaling.transform(X[test]), y[test]


def against_lassonet() -> Rows:
    measure = "Ranking golub's 38 training samples, against LassoNet's path"
    if not find_spec("lassonet"):
        yield measure, "not run: pip install lassonet"
        return
    import torch
    from lassonet import LassoNetClassifier

    torch.set_num_threads(1)
    X, y, X_test, y_test = golub_split()
    # Its defaults, 100 hidden units and steps of 2%, would take hours and flatter us.
    quick = {"hidden_dims": (10,), "path_multiplier": 1.1}
    ours = EFSSelector()
    theirs = LassoNetClassifier(**quick, verbose=0, random_state=0, torch_seed=0)
    our_time = seconds(lambda: ours.fit(X, y))
    their_time = seconds(lambda: theirs.path(X, y), 1)

    def accuracy(scores: np.ndarray) -> float:
        tops = [np.argsort(-scores, kind="stable")[:size] for size in (4, 8, 16, 32, 64)]
        task = Task(X, Design.of(y))
        answers = [retrain(task.columns(top)).predict(X_test[:, top]) for top in tops]
        return np.mean([balanced_accuracy_score(y_test, answer) for answer in answers])

    yield (
        measure,
        (
            f"{their_time / our_time:,.0f}× faster; test accuracy {accuracy(ours.scores_):.1%} "
            f"against {accuracy(theirs.feature_importances_.numpy()):.1%}"
        ),
    )


def against_rfe() -> Rows:
    rival = RFE(SVC(kernel="linear"), n_features_to_select=10, step=0.1)
    for name, (X, y) in {"38 training": golub_split()[:2], "72": scaled("golub")}.items():
        ours = seconds(lambda X=X, y=y: EFSSelector().fit(X, y), 7)
        theirs = seconds(lambda X=X, y=y: rival.fit(X, y), 7)
        measured = f"{ours / theirs:.2f}× the time ({1000 * ours:.0f} ms)"
        yield f"Ranking golub's {name} samples, against `RFE(step=0.1)`", measured


def two_cores() -> Rows:
    golub = load("golub", only_scaled=False)
    one, two = (seconds(lambda n=n: run_study(golub, threads=n), 2) for n in (1, 2))
    yield (
        "A default study of golub, two cores against one",
        f"{one / two:.2f}× ({two:.1f} s)",
    )


def peak_over_matrix() -> tuple[float, float]:
    """In a process of its own, which has run a small study so that every library is loaded."""
    run_study(simulated(80, 300), repeats=1)
    unit = 1 if sys.platform == "darwin" else 1024
    idle = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    dataset = simulated(1000, 60_000)
    duration = seconds(lambda: run_study(dataset, threads=2, repeats=1), 1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return unit * (peak - idle) / dataset.values.nbytes, duration


def memory() -> Rows:
    # A fork server's children do not inherit this process's own peak.
    with multiprocessing.get_context("forkserver").Pool(1) as pool:
        ratio, duration = pool.apply(peak_over_matrix)
    measure = "Peak memory of a study at 1,000 × 60,000 on two threads, matrix included"
    yield measure, f"{ratio:.2f}× ({duration:.0f} s for 5 folds × 1)"


MEASURES = [
    against_numpy,
    dense_step,
    against_backpropagation,
    against_lassonet,
    against_rfe,
    two_cores,
    memory,
]


def main(names: list[str]) -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    run_study(simulated(80, 300), repeats=1)  # compiles
    with threadpool_limits(1):
        chosen = [measure for measure in MEASURES if not names or measure.__name__ in names]
        rows = [row for measure in chosen for row in measure()]
    show("Speed and memory", pd.DataFrame(rows, columns=["Measure", "Measured"]))


if __name__ == "__main__":
    main(sys.argv[1:])
