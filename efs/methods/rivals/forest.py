"""Random-forest importance."""

from sklearn.ensemble import RandomForestClassifier

from efs.methods.task import Ranking, Task, best_first
from efs.runtime.cancel import check_cancelled

RANKING_TREES = 500
CLASSIFYING_TREES = 100
_TREES_BETWEEN_CHECKS = 25


def train_forest(task: Task, trees: int = CLASSIFYING_TREES) -> RandomForestClassifier:
    sizes = [(task.y == k).sum() for k in range(task.outcome.n_outputs)]
    weights = {k: max(sizes) / size for k, size in enumerate(sizes)}
    forest = RandomForestClassifier(class_weight=weights, warm_start=True, random_state=task.seed)
    for grown in range(_TREES_BETWEEN_CHECKS, trees + 1, _TREES_BETWEEN_CHECKS):
        check_cancelled()
        forest.set_params(n_estimators=grown).fit(task.X, task.y)
    return forest


def rank_by_forest(task: Task) -> Ranking:
    scores = train_forest(task, RANKING_TREES).feature_importances_
    return Ranking(best_first(scores), scores, train_forest)
