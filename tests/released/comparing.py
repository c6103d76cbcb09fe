"""These compare today's answers with a release's. Later releases may add keys and columns."""

import io

import pandas as pd
import pytest

from efs import load_study
from efs.cli import main

TOLERANCE = 2e-5  # Another processor rounds differently.


def assert_holds(found, expected, where="the answer"):
    """Every key that the release had must have its value, but a verdict's words may change."""
    if isinstance(expected, dict):
        for key in expected.keys() - {"verdict"}:
            assert key in found, f"{where} lacks {key}"
            assert_holds(found[key], expected[key], f"{where}/{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), where
        for place, pair in enumerate(zip(found, expected, strict=True)):
            assert_holds(*pair, f"{where}/{place}")
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=TOLERANCE, abs=1e-9), where
    else:
        assert found == expected, where


def assert_same_figures(study, expected):
    """The study and each of its validations must have the release's summary."""
    assert_holds(study.summary(), expected["summary"], "summary")
    assert [each.name for each in study.validations] == list(expected["validations"])
    for each in study.validations:
        assert_holds(each.summary(), expected["validations"][each.name], each.name)


def table_of(lines):
    return pd.read_csv(io.StringIO("\n".join(lines)))


def assert_same_table(found, expected, where="the table"):
    """Every column that the release had must be the same, but for the words of `check`."""
    expected = expected.drop(columns="check", errors="ignore")
    pd.testing.assert_frame_equal(
        found[expected.columns].reset_index(drop=True),
        expected,
        check_dtype=False,
        rtol=TOLERANCE,
        atol=TOLERANCE,
        obj=where,
    )


def assert_opens_whole(file, expected):
    study = load_study(file)
    assert_same_figures(study, expected)
    assert study.methods_section.methods == expected["methods"]


def assert_predicts(file, expected, capsys):
    for each in expected["predictions"]:
        status = main(["predict", str(file), *each["arguments"]])
        printed = capsys.readouterr()
        assert status == 0, printed.err
        found = table_of(printed.out.splitlines())
        assert_same_table(found, table_of(each["table"]), " ".join(each["arguments"]))
