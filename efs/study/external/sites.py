"""Which new samples come from the study's own sites."""

import numpy as np

from efs.data.dataset import Dataset
from efs.data.differences import Differences
from efs.data.facts.sites import crossed
from efs.data.options import NO_SITE
from efs.errors import Finding, InputError
from efs.study.external.predictor import Predictor
from efs.wording import listed


def sites_for(
    predictor: Predictor, dataset: Dataset, differences: Differences | None, all_same: bool
) -> tuple[np.ndarray | None, list[Finding]]:
    """Name each sample's site if its offset applies, and say so.

    A proper name means the same site. "Batch 1" does only if the user says that all do.
    """
    offsets = predictor.model.preparation.sites
    if all_same and not offsets:
        raise InputError("The study has no offsets for sites, so leave this out.", "same_sites")
    headings = [dataset.options.site] if dataset.options.site else predictor.source.site_headings
    facts = dataset.facts
    found = [facts.find(heading) or facts.find("site") for heading in headings]
    if all_same and not all(found):
        text = f"{dataset.name} has no column {listed(headings)}. Name its sites."
        raise InputError(text, "site")
    if not offsets or not all(found) or (dataset.options.site == NO_SITE and not all_same):
        return None, []
    sites = crossed(list(filter(None, found))).astype(object)
    if differences:
        sites[differences.rows[differences.places]] = differences.sites_among(
            sites[differences.rows]
        )
    spelling = {name.casefold(): name for name in offsets.names} | {n: n for n in offsets.names}
    sites = np.array([spelling.get(site) or spelling.get(site.casefold(), "") for site in sites])
    shared = [name for name in offsets.names if name in sites]
    if all_same and not shared:
        text = f"No sample is of the study's sites, which were {listed(offsets.names)}."
        raise InputError(text, "same_sites")

    same = [name for name in shared if all_same or name in predictor.named_sites]
    findings = []
    if same:
        text = f"Samples of {listed(same)} were taken to be of the study's site of that name"
        findings.append(Finding("adjustment", f"{text}, and got its offset."))
    if others := [name for name in shared if name not in same]:
        text = (
            f"The study had sites or batches called {listed(others)} too. Their offsets were not "
            "used; if these are the very same ones, say so."
        )
        findings.append(Finding("sites", text, "same_sites"))
    return np.where(np.isin(sites, same), sites, "") if same else None, findings
