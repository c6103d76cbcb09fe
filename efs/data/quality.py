"""Makers' own verdicts on a sample, an assay or a measurement."""

import numpy as np

from efs.data.vocabulary import Meaning, Mention

QUALITY = Mention(r"qc|check|flag|quality")
FAILED = Meaning(r"(qc )?(fail(ed|ure)?|flag(ged)?|excluded?|rejected)")
NOT_FAILED = Meaning(r"(qc )?(pass(ed)?|ok|(manual )?warn(ing)?|na|)")


def failed_by(heading: str, texts: np.ndarray) -> np.ndarray:
    """Where a column such as Olink's SampleQC or SomaScan's RowCheck says that the check failed."""
    if heading not in QUALITY:
        return np.zeros(len(texts), bool)
    codes = set(texts)
    failed = [code for code in codes if code in FAILED]
    is_verdict = all(code in FAILED or code in NOT_FAILED for code in codes)
    return np.isin(texts, failed) & is_verdict
