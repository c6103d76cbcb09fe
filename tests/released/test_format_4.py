"""Every later release must open these studies and model files. Never make the files again.

Release 3.0.0 saved them from synthetic data, and they were trimmed as those of format 3 were.
They use parts that are new in format 4:

subset     A subset, subgroups, a signature, and a validation in mice with that signature.
sites      Sites whose offsets apply unasked.
competing  A competing event.
explained  An entry and an exit, and an age that explains the panel.
bridged    A bridge to Ct values that does without a marker.
"""

import json
from pathlib import Path

import pytest

from tests.released.comparing import assert_opens_whole, assert_predicts

FOLDER = Path(__file__).with_name("format-4")
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", [name for name in EXPECTED if not name.endswith("-model.zip")])
def test_a_study_opens_whole(name):
    assert_opens_whole(FOLDER / name, EXPECTED[name])


@pytest.mark.parametrize("name", EXPECTED)
def test_a_study_or_a_model_file_predicts_as_it_did(name, capsys, monkeypatch):
    monkeypatch.chdir(FOLDER)
    assert_predicts(FOLDER / name, EXPECTED[name], capsys)
