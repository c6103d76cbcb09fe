"""What each column of a data set is taken for, and the options that give it another role."""

from typing import Any, Literal

from efs.data.dataset import Dataset
from efs.data.facts.facts import Role
from efs.data.facts.labels import MOST_CLASS_CODES
from efs.data.facts.values import is_continuous
from efs.data.options import NO_GROUP, ReadOptions

Shown = Literal["id", "time", "event", "feature"] | Role
_OPTIONS: dict[Shown, str] = {
    "id": "id_column",
    "time": "time",
    "event": "event",
    "subject": "group",
    "site": "site",
    "visit": "visit",
}


def roles_shown(dataset: Dataset, options: ReadOptions) -> dict[str, Shown]:
    """Give the role of each column but the features that nobody has doubted.

    The user's `options` may be ahead of the data, and then their word counts.
    """
    decided = dataset.layout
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
    found |= dict.fromkeys({*options.restore} & {*found} - {*dataset.options.restore}, "feature")
    had = _named(dataset.options)
    return found | {h: role for h, role in _named(options).items() if had.get(h) != role}


def _named(options: ReadOptions) -> dict[str, Shown]:
    named: dict[str, Shown] = dict.fromkeys(options.ignore, "note")
    named |= dict.fromkeys(options.covariates, "covariate")
    for role, option in _OPTIONS.items():
        if heading := getattr(options, option):
            named[heading] = role
    return named | dict.fromkeys(filter(None, [options.label, options.value]), "outcome")


def changes_for(
    dataset: Dataset, heading: str, options: ReadOptions, role: Shown
) -> dict[str, Any]:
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
    if role == "outcome":
        changes["value" if _is_continuous(dataset, heading) else "label"] = heading
    elif role in _OPTIONS:
        changes[_OPTIONS[role]] = heading
    return changes


def _is_continuous(dataset: Dataset, heading: str) -> bool:
    if heading not in dataset.features:
        return heading in dataset.facts and is_continuous(dataset.facts[heading])
    return len(set(dataset.values[:, dataset.features.index(heading)])) > MOST_CLASS_CODES
