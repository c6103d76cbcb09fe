"""What the download says that it holds about each sample is all that it holds."""

import re

import pytest

from efs import load_study
from efs.bundle.writing import encode
from efs.report.wording import PRIVACY
from tests import released

SAVED = sorted((released.FOLDER / "format-3").glob("*.zip"))
# An array that has an entry for each sample, and the words that own up to it.
OWNED_UP = {
    r"(data|validation/\d+)/(classes|value|survival)": "outcome",
    r"(data|validation/\d+)/covariates": "covariates",
    r"(data|validation/\d+)/subjects": "subject",
    r"data/split": "fold",
    r"folds/.*|validation/\d+/(outputs|alone)": "predictions",
    r"(panel|validation/\d+)/values": "values of the panel's features",
    r"fingerprint/quarters": "quartiles",
    r"bridge/values": "a bridge adds its samples' names and values",
}


@pytest.mark.parametrize("file", [f for f in SAVED if "model" not in f.name], ids=lambda f: f.stem)
def test_each_array_about_samples_is_described(file):
    study = load_study(file)
    counts = {len(study.design), *(len(each.design) for each in study.validations)}
    counts |= {len(study.bridge.values)} if study.bridge else set()
    about_samples = [
        name
        for name, array in encode(study)[1].items()
        if array.ndim and len(array) in counts and not name.startswith(("model", "baseline"))
    ]
    assert "panel/values" in about_samples
    for name in about_samples:
        words = [words for pattern, words in OWNED_UP.items() if re.fullmatch(pattern, name)]
        assert words and words[0] in PRIVACY, name
