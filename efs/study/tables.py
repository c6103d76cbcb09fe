"""A study's results as tables, for the pages, the report and the downloads alike."""

from itertools import chain

import numpy as np
import pandas as pd
from sklearn import metrics

from efs.methods.registry import NAMES, RECOMMENDED
from efs.study.comparison import Comparison
from efs.study.prediction import Prediction
from efs.study.study import Study

OFTEN = 0.5  # a sample misclassified in this share of its tests is worth a look
SLIGHT = 0.2  # Cohen's d
NO_FINDING = "not a finding: the study did not beat chance"


def by_copies(study: Study) -> Comparison:
    """The comparison, in whose lists a panel feature and its near copies count together."""
    return study.comparison.counting_as(study.panel.representatives(len(study.source.features)))


def _ranked(study: Study, count: int | None = None) -> pd.DataFrame:
    ranking, source = study.panel.ranking[:count], study.source
    shares = by_copies(study).chosen_shares(RECOMMENDED, study.evaluation.sizes)
    counted_as = study.panel.representatives(len(source.features))[ranking]
    return pd.DataFrame(
        {
            "rank": np.arange(1, len(ranking) + 1),
            "feature": [source.features[i] for i in ranking],
            "description": [source.descriptions[i] for i in ranking],
            "score": study.panel.scores[:count],
            "chosen_by_folds": shares.reindex(counted_as, fill_value=0.0).to_numpy(),
        }
    )


def ranking_table(study: Study) -> pd.DataFrame:
    return _ranked(study) if study.evaluation.signal else _ranked(study).assign(note=NO_FINDING)


def panel_table(study: Study) -> pd.DataFrame:
    """It has no rows unless the study beat chance.

    `effect_size` is Cohen's d: the class with the highest mean against the other samples.
    `higher_in` is empty where that is slight, or within its error.
    """
    panel, source = study.panel, study.source
    effects = [_effect(panel.values_of(i), study.design.outcome.y) for i in panel.features]
    table = _ranked(study, panel.size).drop(columns="score")
    table.insert(3, "higher_in", [_direction(study, *effect) for effect in effects])
    table.insert(4, "effect_size", [size for _, size in effects])
    table["stand_ins"] = [
        "; ".join(f"{source.features[i]} (r = {r:.2f})" for i, r in found)
        for found in panel.stand_ins
    ]
    return table if study.evaluation.signal else table.head(0)


def _direction(study: Study, highest: int, effect: float) -> str:
    design = study.design.take(study.design.independent_rows())
    inside = np.sum(design.outcome.y == highest)
    error = np.sqrt(1 / inside + 1 / (len(design) - inside))
    return study.classes[highest] if effect >= max(SLIGHT, 2 * error) else ""


def _effect(values: np.ndarray, y: np.ndarray) -> tuple[int, float]:
    values, y = values[~np.isnan(values)].astype(float), y[~np.isnan(values)]
    highest = max(np.unique(y).tolist(), key=lambda k: values[y == k].mean())
    inside, outside = values[y == highest], values[y != highest]
    if not outside.size or len(values) < 3:
        return highest, np.nan
    pooled = (inside.var() * len(inside) + outside.var() * len(outside)) / (len(values) - 2)
    return highest, (inside.mean() - outside.mean()) / pooled**0.5 if pooled else np.inf


def standardised_values(study: Study) -> tuple[np.ndarray, np.ndarray]:
    """The panel's features, grouped by the class they are highest in, and samples × z-scores."""
    panel = study.panel
    highest = [_effect(panel.values_of(i), study.design.outcome.y)[0] for i in panel.features]
    features = panel.features[np.argsort(highest, kind="stable")]
    values = np.column_stack([panel.values_of(i) for i in features]).astype(float)
    scores = (values - np.nanmean(values, axis=0)) / (np.nanstd(values, axis=0) + 1e-30)
    return features, scores.astype(np.float32)


def curves_table(study: Study) -> pd.DataFrame:
    balanced, plain = study.comparison.curves(), study.comparison.curves(balanced=False)
    return pd.DataFrame(
        {
            "method": balanced["method"].map(NAMES),
            "features": balanced["size"],
            "balanced_accuracy": balanced["accuracy"],
            "balanced_accuracy_error": balanced["error"],
            "accuracy": plain["accuracy"],
            "accuracy_error": plain["error"],
        }
    )


def accuracy_table(study: Study, balanced: bool = True) -> pd.DataFrame:
    """As it is shown: a row a size and a column a method, rounded as the verdict is."""
    return study.comparison.table(balanced, digits=0)


def shared_table(study: Study, size: int) -> pd.DataFrame:
    """For each method, the share of its folds that had a feature among their best `size`.

    It has the `size` features that each method chose most often, those most agreed on first.
    """
    comparison, source = by_copies(study), study.source
    shares = {NAMES[m]: comparison.chosen_shares(m, size) for m in comparison.methods}
    favourites = np.unique([*chain(*(share.index[:size] for share in shares.values()))])
    table = pd.DataFrame(shares).loc[favourites].fillna(0.0)
    table = table.loc[table.sum(axis=1).sort_values(ascending=False, kind="stable").index]
    table.insert(0, "feature", [source.features[i] for i in table.index])
    table["description"] = [source.descriptions[i] for i in table.index]
    return table.reset_index(drop=True)


def predictions_table(study: Study) -> pd.DataFrame:
    """Every out-of-fold prediction of the folds' panels."""
    tested, classes = study.evaluation, np.array(study.classes)
    columns = {
        "sample": np.array(study.source.samples)[tested.row],
        "fold": tested.fold + 1,
        "class": classes[study.design.outcome.y[tested.row]],
        "predicted": classes[tested.predicted],
    }
    chances = {f"P({name})": tested.probabilities[:, k] for k, name in enumerate(classes)}
    return pd.DataFrame(columns | chances).sort_values(["fold", "sample"])


def confusion_table(study: Study) -> pd.DataFrame:
    """True classes × predicted classes, in samples: one tested three times gives a third each."""
    tested, classes = study.evaluation, study.classes
    counts = np.zeros((len(classes), len(classes)))
    cells = study.design.outcome.y[tested.row], tested.predicted
    np.add.at(counts, cells, 1 / np.bincount(tested.row)[tested.row])
    return pd.DataFrame(counts, index=classes, columns=classes)


def answers_table(prediction: Prediction) -> pd.DataFrame:
    """With any known classes, and with headings that cannot clash, whatever a class is called."""
    table = prediction.table
    table = table.set_axis([*table.columns[:2], *map("P({})".format, table.columns[2:])], axis=1)
    if prediction.labels is not None:
        table.insert(1, "class", prediction.labels)
    return table


def new_confusion_table(prediction: Prediction, classes: list[str]) -> pd.DataFrame:
    """True × predicted classes of new samples, of which at least one has a known class."""
    predicted = prediction.table.iloc[:, 1]  # by position: a class may be called "predicted"
    counts = metrics.confusion_matrix(prediction.labels, predicted, labels=classes)
    return pd.DataFrame(counts, index=classes, columns=classes)


def misclassified_table(study: Study) -> pd.DataFrame:
    """The samples that were often wrong, worst first."""
    tests = predictions_table(study)
    tests["tested"] = tests.groupby("sample")["fold"].transform("size")
    wrong = tests[tests["class"] != tests["predicted"]].groupby("sample")
    table = wrong.agg(
        **{name: (name, "first") for name in ("sample", "class")},
        mistaken_for=("predicted", lambda names: names.mode().iloc[0]),
        wrong=("fold", "size"),
        tested=("tested", "first"),
    )
    share = table["wrong"] / table["tested"]
    worst = share[share >= OFTEN].sort_values(ascending=False, kind="stable")
    return table.loc[worst.index].reset_index(drop=True)


def roc_curve(study: Study, positive: int) -> tuple[np.ndarray, np.ndarray, float]:
    """False and true positive rates, and the area under them, for one class against the rest.

    Each sample counts once, with the mean of its out-of-fold probabilities.
    """
    rows, chance = study.evaluation.by_sample(study.evaluation.probabilities[:, positive])
    is_positive = study.design.outcome.y[rows] == positive
    if not is_positive.any():  # the data's own split may test no sample of a class
        return np.array([]), np.array([]), np.nan
    false_rate, true_rate, _ = metrics.roc_curve(is_positive, chance)
    return false_rate, true_rate, float(metrics.auc(false_rate, true_rate))
