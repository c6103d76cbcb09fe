"""Giving each column of facts its one role."""

from collections.abc import Collection
from dataclasses import replace

from efs.data.facts.column import Fact
from efs.data.facts.facts import Facts, Role
from efs.data.facts.non_classes import ask_about_non_classes
from efs.data.facts.sites import association, changes_within_samples, sites_of
from efs.data.facts.structure import Structure
from efs.data.facts.subjects import subject_by_heading
from efs.data.facts.survival import competing_column
from efs.data.facts.visits import visit_among
from efs.data.options import NO_GROUP, NO_SITE, NeedsChoice, ReadOptions
from efs.data.quality import failed_by
from efs.data.vocabulary import BATCH, CLINICAL, words
from efs.errors import InputError
from efs.outcomes import Classes, Outcome, Survival
from efs.wording import listed, quoted


def with_roles(
    facts: Facts,
    options: ReadOptions,
    structure: Structure | None,
    numbers: Collection[str] = (),
    asks: bool = False,
) -> Facts:
    """The user's word comes first, then the headings, then the values.

    There is a `structure` where there is an outcome. `numbers` are the headings that were taken
    out of the features. Unless it `asks`, a column that leaves doubt stays a note.
    """
    outcome = structure.outcome if structure else None
    roles: dict[str, Role] = {}

    def free() -> dict[str, Fact]:
        return {h: fact for h, fact in facts.items() if h not in roles and h not in options.ignore}

    def steady() -> dict[str, Fact]:
        return {h: fact for h, fact in free().items() if not changes_within_samples(fact)}

    if structure and asks and isinstance(outcome, Classes):
        ask_about_non_classes(outcome.name, outcome.labels, structure.values, facts, options)

    for wanted in [*([outcome.name] if outcome is not None else []), *options.outcome_headings]:
        if fact := facts.find(wanted):
            roles[fact.heading] = "outcome"
    if isinstance(outcome, Survival) and (column := competing_column(facts)):
        roles[column.heading] = "outcome"
    for wanted in options.covariates:
        roles[_covariate(wanted, facts, roles, options.start)] = "covariate"
    if options.site:
        roles[_site(options.site, facts)] = "site"
    if options.visit:
        roles[_named(options.visit, facts, "visit", "Choose the one of visits")] = "visit"
    if options.group:
        roles[_named(options.group, facts, "group", "Choose the one that names subjects")] = (
            "subject"
        )

    for heading, fact in free().items():
        if heading == "split":
            roles[heading] = "split"
        elif failed_by(heading, fact.written).any():
            roles[heading] = "quality"
    if not options.group and (subject := subject_by_heading(free(), outcome, numbers)):
        roles[subject] = "subject"
    if options.site != NO_SITE:
        batches = [fact for heading, fact in steady().items() if _names_batches(heading)]
        roles |= {fact.heading: "site" for fact in _by_confounding(batches, outcome)}

    is_open = options.group is None and "subject" not in roles.values()
    if structure and is_open and (subject := structure.subject_among(free())):
        roles[subject] = "subject"
    subjects = [facts[heading] for heading, role in roles.items() if role == "subject"]
    may_have_visits = subjects and not options.visit
    if (
        structure
        and may_have_visits
        and (visit := visit_among(free(), subjects[0], structure.outcome))
    ):
        roles[visit] = "visit"
    if structure and asks:
        structure.ask(steady(), options, "subject" in roles.values())
    return replace(facts, roles=roles)


def _names_batches(heading: str) -> bool:
    """A tumour's site is biology, but TCGA's "tissue source site" is a hospital."""
    is_anatomy = heading in CLINICAL and words(heading).endswith(("site", "location"))
    return heading in BATCH and (not is_anatomy or "source" in words(heading))


def _named(wanted: str, facts: Facts, option: str, advice: str) -> str:
    if fact := facts.find(wanted):
        fact.require_one_value()
        return fact.heading
    choices = [*facts, NO_GROUP] if option == "group" else list(facts)
    raise NeedsChoice(f"There is no column {quoted(wanted)}. {advice}", option, choices)


def _site(wanted: str, facts: Facts) -> str:
    fact = facts[_named(wanted, facts, "site", "Choose the one of sites")]
    if len(fact.levels) > fact.given.sum() / 2:
        raise InputError(
            f"{quoted(fact.heading)} has {len(fact.levels):,} groups in {fact.given.sum():,} "
            "samples. Samples are compared within a site, so it takes two a site on average. "
            "Group them more coarsely.",
            "site",
        )
    return fact.heading


def _covariate(wanted: str, facts: Facts, roles: dict[str, Role], start: str | None) -> str:
    if not (fact := facts.find(wanted)):
        others = listed([heading for heading in facts if heading not in roles], most=20)
        text = f"There is no column {quoted(wanted)}. The data have {others or 'no others'}."
        raise InputError(text, "covariates")
    # The age or date of entry is known from the start, though the time is counted from it.
    if roles.get(fact.heading) == "outcome" and fact is not facts.find(start):
        raise InputError(f"{quoted(wanted)} is the outcome, so it is no covariate.", "covariates")
    return fact.heading


def _by_confounding(batches: list[Fact], outcome: Outcome | None) -> list[Fact]:
    """The one that is most confounded with the outcome first."""
    if outcome is None or len(batches) < 2:
        return batches
    batches = sorted(batches, key=lambda fact: fact.heading)
    return sorted(batches, key=lambda fact: -association(sites_of(fact), outcome.categories.y))
