"""The filter: features in the order of their own scores."""

from efs.methods.filter_scores import filter_scores
from efs.methods.gated.retraining import retrain
from efs.methods.task import Ranking, Task, best_first


def rank_by_fisher(task: Task) -> Ranking:
    scores = filter_scores(task)
    return Ranking(best_first(scores), scores, retrain)
