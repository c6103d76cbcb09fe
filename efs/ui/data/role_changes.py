"""What each column of a data set is taken for, and the options that give it another role."""

from typing import Any, Literal

from efs.data.dataset import Dataset
from efs.data.facts.facts import Role
from efs.data.facts.labels import MOST_CLASS_CODES
from efs.data.facts.values import value_choices
from efs.data.options import NO_GROUP

Shown = Literal["id", "time", "event", "feature"] | Role


def roles_shown(dataset: Dataset) -> dict[str, Shown]:
    """Of all but the features that nobody has doubted."""
    decided = dataset.layout
    options = dataset.options
    found: dict[str, Shown] = {}
    if decided and decided.samples_in == "rows" and decided.id_column:
        found[decided.id_column] = "id"
    found |= dataset.facts.roles
    if options.time and options.event:
        found |= {options.time: "time", options.event: "event"}
    if options.group == NO_GROUP and dataset.subject_column:
        found[dataset.subject_column] = "note"
    for heading in (*(decided.not_features if decided else ()), *dataset.facts):
        found.setdefault(heading, "note")
    for name in sorted({*options.restore} & {*dataset.features}):
        found.setdefault(name, "feature")
    return found


def changes_for(dataset: Dataset, heading: str, role: Shown) -> dict[str, Any]:
    options = dataset.options
    changes: dict[str, Any] = {}
    for option, listed_role in {
        "ignore": "note",
        "restore": "feature",
        "covariates": "covariate",
    }.items():
        changes[option] = [name for name in getattr(options, option) if name != heading]
        if role == listed_role:
            changes[option].append(heading)
    changes |= {
        name: None for name in ("group", "site", "visit") if getattr(options, name) == heading
    }
    if dataset.facts.role_of(heading) == "visit":
        changes["baseline"] = None
    naming = {
        "id": "id_column",
        "outcome": "value" if _is_continuous(dataset, heading) else "label",
        "time": "time",
        "event": "event",
        "subject": "group",
        "site": "site",
        "visit": "visit",
    }
    if role in naming:
        changes[naming[role]] = heading
    return changes


def _is_continuous(dataset: Dataset, heading: str) -> bool:
    if heading not in dataset.features:
        return heading in value_choices(dataset.facts)
    return len(set(dataset.values[:, dataset.features.index(heading)])) > MOST_CLASS_CODES
