"""Does the ranking find features that are known to matter?  python -m benchmarks.known_truth"""

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from benchmarks.common import DATA, arrays, load, scaler, show
from benchmarks.simulated import nonlinear_problem
from efs import EFSClassifier, EFSSelector, make_xor1

FIRST_SEED = 200  # the constants were chosen on seeds below this
_MADELON = "29 49 65 106 129 154 242 282 319 337 339 379 434 443 452 454 456 473 476 494"
MADELON_KNOWN = np.array(_MADELON.split(), int)


def recall(name: str, n_samples: int, n_features: int) -> str:
    shares = []
    for seed in range(FIRST_SEED, FIRST_SEED + 10):
        X, y, k = nonlinear_problem(name, n_samples, n_features, seed)
        selector = EFSSelector(k, random_state=seed).fit(scaler().fit_transform(X), y)
        shares.append(selector.support_[:k].mean())
    return f"recall {np.mean(shares):.2f}"


def madelon() -> str:
    X, y = arrays("madelon")
    known = []
    scores = []
    for seed in range(FIRST_SEED, FIRST_SEED + 5):
        X_fit, X_test, y_fit, y_test = train_test_split(
            X, y, test_size=600, stratify=y, random_state=seed
        )
        model = make_pipeline(scaler(), EFSClassifier(10, random_state=seed)).fit(X_fit, y_fit)
        known.append(int(model[-1].support_[MADELON_KNOWN - 1].sum()))
        scores.append(100 * model.score(X_test, y_test))
    return f"known: {known}; {np.mean(scores):.1f}% ({min(scores):.1f} to {max(scores):.1f})"


def xor1(strategy: str) -> str:
    """With the columns shuffled anew for each seed."""
    successes = 0
    scores = []
    for seed in range(FIRST_SEED, FIRST_SEED + 20):
        X, y = make_xor1(2000, seed)
        columns = np.random.default_rng(seed).permutation(40)
        X = X[:, columns]
        model = make_pipeline(scaler(), EFSClassifier(2, strategy, random_state=seed))
        scores.append(model.fit(X[:1000], y[:1000]).score(X[1000:], y[1000:]))
        kept = columns[model[-1].support_]
        successes += kept.max() < 20 and kept.sum() % 2 == 1 and scores[-1] >= 0.95
    return f"{successes} of 20 seeds; mean {np.mean(scores):.1%}"


def pickrell() -> str:
    dataset = load("pickrell_sex")
    counts = dataset.values
    X = scaler().fit_transform(np.log2(1e6 * counts / counts.sum(axis=1, keepdims=True) + 1))
    top = np.argsort(EFSSelector(4).fit(X, dataset.labels).ranking_)[:4]
    known = pd.read_csv(DATA / "pickrell_sex_known_genes.csv.gz", index_col=0)
    return ", ".join(known.iloc[:, 0].get(dataset.features[i], "not a Y gene") for i in top)


def main() -> None:
    rows = [
        (f"{name}, 1,000 × 2,048", recall(name, 1000, 2048))
        for name in ("xor", "ring", "ring+xor", "ring+xor+sum")
    ]
    rows += [
        ("xor, 300 × 10,000", recall("xor", 300, 10_000)),
        ("madelon, d = 10, 5 splits", madelon()),
        ("XOR1, d = 2, recommended", xor1("auto")),
        ("XOR1, d = 2, paper", xor1("paper")),
        ("pickrell_sex, top four", pickrell()),
    ]
    show("Known truth", pd.DataFrame(rows, columns=["Problem", "Measured"]))


if __name__ == "__main__":
    main()
