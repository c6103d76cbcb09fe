"""What each column of a data set is taken for, and the options that give it another role."""

from typing import Any, Literal

from efs.data.dataset import Dataset
from efs.data.facts.labels import MOST_CODES
from efs.data.options import NO_GROUP

Role = Literal["id", "outcome", "time", "event", "covariate", "subject", "site", "about", "feature"]


def roles(dataset: Dataset) -> dict[str, Role]:
    """Of all but the features that nobody has doubted."""
    decided = dataset.decisions
    options = dataset.options
    found: dict[str, Role] = {}
    if decided and decided.samples_in == "rows" and decided.id_column:
        found[decided.id_column] = "id"
    found[dataset.label_name] = "time" if options.time else "outcome"
    if options.event:
        found[options.event] = "event"
    for heading in options.covariates:
        found[heading] = "covariate"
    if dataset.subject_column and options.group != NO_GROUP:
        found.setdefault(dataset.subject_column, "subject")
    for heading in dataset.batch_columns:
        found.setdefault(heading, "site")
    for heading in (*(decided.not_features if decided else ()), *dataset.sample_annotations):
        found.setdefault(heading, "about")
    for name in sorted({*options.restore} & {*dataset.features}):
        found.setdefault(name, "feature")
    return found


def changes_for(dataset: Dataset, heading: str, role: Role) -> dict[str, Any]:
    options = dataset.options
    changes: dict[str, Any] = {
        "ignore": [name for name in options.ignore if name != heading]
        + [heading] * (role == "about"),
        "restore": [name for name in options.restore if name != heading],
    }
    changes["covariates"] = [n for n in options.covariates if n != heading] + [heading] * (
        role == "covariate"
    )
    changes |= {name: None for name in ("group", "site") if getattr(options, name) == heading}
    if role == "feature":
        changes["restore"].append(heading)
    is_value = dataset.decisions and heading in dataset.decisions.value_choices
    outcome = "value" if is_value or _is_continuous(dataset, heading) else "label"
    named = {"id": "id_column", "outcome": outcome, "subject": "group"}
    option = role if role in ("site", "time", "event") else named.get(role)
    return changes | ({option: heading} if option else {})


def _is_continuous(dataset: Dataset, heading: str) -> bool:
    is_feature = heading in dataset.features
    return is_feature and len(set(dataset.values[:, dataset.features.index(heading)])) > MOST_CODES
