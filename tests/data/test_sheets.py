"""Clinical sheets whose right reading is known, through the command."""

import io
import json
from pathlib import Path

import pandas as pd
import pytest

from efs.cli import main
from efs.data.load import read_dataset
from efs.study.run import run_study

FOLDER = Path(__file__).with_name("sheets")
CASES = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))


def call(capsys, *arguments):
    code = main([str(each) for each in arguments])
    printed = capsys.readouterr()
    return code, printed.out, printed.err


def inputs(case):
    sheet = ["--labels", FOLDER / case["sheet"]] if "sheet" in case else []
    return [FOLDER / case["data"], *sheet, *case.get("flags", [])]


@pytest.mark.slow_after(2)
@pytest.mark.parametrize("case", [c for c in CASES if "train" not in c], ids=lambda c: c["case"])
def test_it_is_read_rightly_or_asked_about(case, capsys, tmp_path):
    code, out, err = call(capsys, "inspect", *inputs(case), "--json", "--tidy", tmp_path / "t.csv")
    if code or "refusal" in case:
        assert code == 2 and all(word in err for word in case.get("refusal") or case["may_ask"])
        return
    found = json.loads(out)
    tidy = pd.read_csv(tmp_path / "t.csv")
    figures = {
        "outcome": lambda: found["outcome"],
        "features": lambda: found["features"],
        "samples": lambda: len(tidy),
        "events": lambda: tidy["event"].sum(),
        "median_time": lambda: tidy["time"].median(),
        "class_count": lambda: tidy["class"].nunique(),
        "subjects": lambda: tidy["subject"].nunique(),
    }
    assert {name: figures[name]() for name in figures if name in case}.items() <= case.items()
    assert all(word in " ".join(found["warnings"]) for word in case.get("says", []))
    if "longest_time_under" in case:
        assert tidy["time"].max() < case["longest_time_under"]
    if "signal" in case:
        flags = case.get("flags", [])
        dataset = read_dataset(
            FOLDER / case["data"],
            ("sheet" in case and FOLDER / case["sheet"]) or None,
            **{flag[2:]: name for flag, name in zip(flags[::2], flags[1::2], strict=True)},
        )
        assert run_study(dataset, methods=[], repeats=1).evaluation.signal == case["signal"]
    if "higher" in case:
        out = call(capsys, "rank", *inputs(case), "--stats", "--positive", case["higher"][1])[1]
        row = pd.read_csv(io.StringIO(out), index_col="feature").loc[case["higher"][0]]
        assert row["effect"] > 0 and row["q"] < 0.05


@pytest.mark.slow
@pytest.mark.parametrize("case", [c for c in CASES if "train" in c], ids=lambda c: c["case"])
def test_a_cohort_is_matched_or_asked_about(case, capsys, tmp_path):
    study = tmp_path / "study.zip"
    assert not call(capsys, "run", FOLDER / case["train"], *case["train_flags"], "--out", study)[0]
    code, out, err = call(capsys, "validate", study, *inputs(case), "--json")
    assert code == (2 if "refusal" in case else 0)
    if "samples" in case:
        assert json.loads(out)["samples"] == case["samples"]
    else:
        assert all(word in out + err for word in case.get("refusal", ["slightly different id"]))
