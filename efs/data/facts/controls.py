"""What is measured to check the assay, and is no biology: QC pools, blanks and spike-ins."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from efs.data.quality import failed_by
from efs.data.taxa import is_unassigned, other_ranks
from efs.data.vocabulary import CLASS_LIKE, FEATURE_ID, SAMPLE_TYPE, Meaning, words

POOLS = "pools"
BLANK_SAMPLES = "blanks"
CALIBRATORS = "calibrators"
_NUMBER = r"( ?(samples?|pool(ed)?|level|[a-z]?\d+))*"
KINDS = {
    POOLS: Meaning(
        rf"(\w+ )?([ps]?qcs?|quality controls?){_NUMBER}"
        r"|pool(ed|s)?( (samples?|reference|plasma|serum))?( ?\d+)?"
    ),
    BLANK_SAMPLES: Meaning(rf"(\w+ )?blanks?{_NUMBER}|ntc|no template( control)?"),
    CALIBRATORS: Meaning(rf"(calibrators?|calibration|std|standards|plate control){_NUMBER}"),
}
USUAL_NAMES = {POOLS: "QC", BLANK_SAMPLES: "blank", CALIBRATORS: "calibrator"}
MAKERS = {
    "negative control": BLANK_SAMPLES,
    "buffer": BLANK_SAMPLES,
    "sample control": POOLS,
    "control": POOLS,
}
PROBE_CLASS = Meaning(r"code ?class|class name|((probe|control|feature|assay) ?)?type")
CONTROL_PROBE = Meaning(r"(positive|negative)( control)?|spike ?in|ligation|(ext|inc|amp|det) ctrl")
# The RNA mixes of the ERCC, and NanoString's ladder.
SPIKE_IN = re.compile(r"ERCC[-._]\d{5}|(POS|NEG)_[A-H]([(.].*)?")
# Arrays print these among the genes, and count them as theirs.
ARRAY_CONTROL = re.compile(r"AFFX[-.](r2[-.]\w\w[-.])?(bio[BCD]|cre|dap|lys|phe|thr|trp)", re.I)
APTAMER_CONTROL = Meaning(r"hybridization control.*|non biotin|non cleavable|spuriomer|non human")
OLINK_CONTROL = re.compile(
    r"(ext|inc|amp|det)\w* ?(ctrl|control)( ?\d)?$|" + ARRAY_CONTROL.pattern, re.I
)
CONTAMINANT = re.compile(r"contam_|CON__|Cont_")


def kinds_of(texts: Iterable[str]) -> np.ndarray:
    """For each class, type or name, the kind of control sample that it stands for, or ""."""
    texts = list(map(str, texts))
    known = {text: next((k for k in KINDS if text in KINDS[k]), "") for text in set(texts)}
    return np.array([known[text] for text in texts], object)


def kinds_by_type(notes: Mapping[str, np.ndarray], n: int) -> np.ndarray:
    """The same for `n` samples, going by an annotation such as "Sample type"."""
    kinds = np.full(n, "", object)
    for heading, texts in notes.items():
        if heading in SAMPLE_TYPE or heading in CLASS_LIKE:
            kinds = np.where(kinds == "", kinds_of(texts), kinds)
        # Where a maker calls the study's own just "sample", all else is the maker's.
        if heading in SAMPLE_TYPE and np.mean([words(text) == "sample" for text in texts]) > 0.5:
            makers = [MAKERS.get(words(text), "") for text in texts]
            kinds = np.where(kinds == "", makers, kinds)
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


def makers_rejects(names: Sequence[str], notes: pd.DataFrame) -> dict[str, np.ndarray]:
    """The features that measure no biology, by what they are."""
    texts = {heading: notes[heading].fillna("").to_numpy(object) for heading in notes}
    contaminants = np.zeros(len(names), bool)
    failed = contaminants.copy()
    for heading, note in {"": np.array(names, object), **texts}.items():
        if words(heading) == "contaminant":
            contaminants |= np.isin(note, ["True", "TRUE", "+"])
        elif not heading or heading in FEATURE_ID:
            contaminants |= [CONTAMINANT.match(text) is not None for text in note]
        failed |= failed_by(heading, note)
    probes = control_probes(names, texts, OLINK_CONTROL, APTAMER_CONTROL)
    return {
        "control probe": probes,
        "contaminant": contaminants & ~probes,
        "failed assay": failed & ~probes & ~contaminants,
        "unassigned share": np.array([is_unassigned(name) for name in names], bool),
        "other taxonomic rank": other_ranks(names),
    }
