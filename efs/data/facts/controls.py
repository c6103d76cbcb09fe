"""What is measured to check the assay, and is no biology: QC pools, blanks and spike-ins."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from efs.data.vocabulary import CLASS_LIKE, SAMPLE_TYPE, Meaning

POOLS = "pools"
BLANKS = "blanks"
CALIBRATORS = "calibrators"
_NUMBER = r"( ?(samples?|pool(ed)?|level|[a-z]?\d+))*"
KINDS = {
    POOLS: Meaning(
        rf"(\w+ )?([ps]?qcs?|quality controls?){_NUMBER}"
        r"|pool(ed|s)?( (samples?|reference|plasma|serum))?( ?\d+)?"
    ),
    BLANKS: Meaning(rf"(\w+ )?blanks?{_NUMBER}|ntc|no template( control)?"),
    CALIBRATORS: Meaning(rf"(calibrators?|calibration|std|standards|plate control){_NUMBER}"),
}
PROBE_CLASS = Meaning(r"code ?class|class name|((probe|control|feature|assay) ?)?type")
CONTROL_PROBE = Meaning(r"(positive|negative)( control)?|spike ?in|ligation|(ext|inc|amp|det) ctrl")
# The RNA mixes of the ERCC, and NanoString's ladder.
SPIKE_IN = re.compile(r"ERCC[-._]\d{5}|(POS|NEG)_[A-H]([(.].*)?")
# Arrays print these among the genes, and count them as theirs.
ARRAY_CONTROL = re.compile(r"AFFX[-.](r2[-.]\w\w[-.])?(bio[BCD]|cre|dap|lys|phe|thr|trp)", re.I)
APTAMER_CONTROL = Meaning(r"hybridization control.*|non biotin|non cleavable|spuriomer")


def kinds_of(texts: Iterable[str]) -> np.ndarray:
    """For each class, type or name, the kind of control sample that it stands for, or ""."""
    texts = list(map(str, texts))
    known = {text: next((k for k in KINDS if text in KINDS[k]), "") for text in set(texts)}
    return np.array([known[text] for text in texts], object)


def kinds_by_type(notes: Mapping[str, Any], n: int) -> np.ndarray:
    """The same for `n` samples, going by an annotation such as "Sample type"."""
    kinds = np.full(n, "", object)
    for heading in (
        heading for heading in notes if heading in SAMPLE_TYPE or heading in CLASS_LIKE
    ):
        kinds = np.where(kinds == "", kinds_of(notes[heading]), kinds)
    return kinds


def control_probes(
    names: Iterable[str], notes: Mapping[str, Any], by_name: re.Pattern, by_class: Meaning
) -> np.ndarray:
    found = np.array([by_name.match(name) is not None for name in names], bool)
    for heading in (heading for heading in notes if heading in PROBE_CLASS):
        declared = np.array([str(text) in by_class for text in notes[heading]])
        # A table of ions has nothing but "positive" and "negative".
        found |= declared & (declared.mean() < 0.5)
    return found
