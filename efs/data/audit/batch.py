"""Sites and batches: which are allowed for, and which cannot be."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from efs.data.dataset import Dataset
from efs.data.design import Design
from efs.data.facts.sites import changes_within_samples, is_confounded, sites_of
from efs.data.facts.structure import MOST_ASKED, Structure
from efs.data.vocabulary import BATCH
from efs.errors import Finding, InputError
from efs.outcomes.base import Blocks
from efs.wording import listed, quoted, sentences


def site_findings(dataset: Dataset, rows: np.ndarray, subjects: np.ndarray) -> Iterator[Finding]:
    design = replace(dataset.design, subjects=subjects).take(rows)
    if dataset.outcome is None:
        return
    if design.is_confounded:
        error = confounding(dataset)
        yield Finding("confounded", error.message, error.option)
    elif design.sites is not None:
        sites = Blocks(pd.factorize(design.sites)[0])
        silent = sorted({*design.sites[design.outcome.weights_in(sites) == 0]})
        excess = _excess(design.sites, design)
        text = sentences(
            f"{quoted(str(dataset.site_column))} has {len(design.site_rows):,} sites or batches.",
            excess,
            "Their differences are taken out, and samples are compared only within each.",
            silent and f"Not scored, as the outcome does not vary there: {listed(silent)}.",
        )
        yield Finding("uneven-sites" if excess else "sites", text, "site")
    for fact in dataset.facts.having("site"):
        if fact not in dataset.site_facts and (excess := _excess(sites_of(fact)[rows], design)):
            text = (
                f"{quoted(fact.heading)} is not allowed for, as too few samples share each of its "
                f"groups. {excess} Group it more coarsely, or a marker may be a batch effect."
            )
            yield Finding("batch", text, "site")
    if passed := [h for h, f in dataset.facts.items() if h in BATCH and changes_within_samples(f)]:
        text = f"Not taken for a site, as it changes between one sample's rows: {listed(passed)}."
        yield Finding("no-site", text)
    if suspects := _possible_sites(dataset):
        yield Finding(
            "possible-sites",
            f"The groups of {listed(suspects)} go with the outcome, and their samples are more "
            "alike than chance. They were taken for biology. If one of these columns holds sites "
            "or subjects, name it as such, or a panel could learn its groups.",
            "site",
        )


def _possible_sites(dataset: Dataset) -> list[str]:
    """Give the columns that were not asked about because the sheet has so many."""
    facts, options = dataset.facts, dataset.options
    free = {h: fact for h, fact in facts.items() if h not in {*facts.roles, *options.ignore}}
    if dataset.outcome is None or len(free) <= MOST_ASKED:
        return []
    structure = Structure(dataset.values, dataset.samples, dataset.outcome)
    return list(structure.questions(free, options, bool(facts.having("subject"))))


def confounding(dataset: Dataset) -> InputError:
    if (
        dataset.design.missing_tables is not None
        and not replace(dataset.design, missing_tables=None).is_confounded
    ):
        return InputError(
            "Samples that have the same tables always have the same outcome, so a marker cannot be "
            "told from who was measured, and there can be no verdict. Study one table at a time."
        )
    name = quoted(str(dataset.site_column))
    return InputError(
        f"The outcome never varies within a site or batch of {name}, so a marker cannot be told "
        "from a difference between them, and there can be no verdict. Add samples, so that some "
        f"site has several outcomes. If {name} is biology and no batch, say that there is no site.",
        "no_site",
    )


def _excess(sites: np.ndarray, design: Design) -> str:
    """In words, if the sites are confounded with the outcome."""
    frame = pd.DataFrame(
        {"site": sites, "class": design.outcome.categories.labels, "subject": design.subjects}
    )
    known = frame.drop_duplicates()  # a subject's further samples there are no further evidence
    counts = pd.crosstab(known["site"], known["class"])
    if (
        min(counts.shape) < 2
        or len(counts) > len(known) / 2
        or not is_confounded(counts.to_numpy())
    ):
        return ""
    counts = pd.crosstab(frame["site"], frame["class"])
    overall = counts.sum() / len(frame)
    shares = counts.div(counts.sum(axis=1), axis=0)
    site, name = (shares - overall).mul(np.sqrt(counts.sum(axis=1)), axis=0).stack().idxmax()
    return (
        f"They are confounded with the outcome: {shares.loc[site, name]:.0%} of "
        f"{quoted(str(site))} is {quoted(str(name))} ({counts.loc[site, name]:,} of "
        f"{counts.loc[site].sum():,} samples), against {overall[name]:.0%} overall "
        f"({counts[name].sum():,} of {len(frame):,})."
    )
