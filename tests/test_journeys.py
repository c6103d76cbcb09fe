"""A handful of whole journeys, and the proof that their judges can fail."""

import json
import re
import subprocess
import sys
from itertools import combinations

import pytest

from benchmarks.journeys.__main__ import main
from benchmarks.journeys.claims import Ledger, Rate, Trial, is_broken
from benchmarks.journeys.expected import Expected, expectation
from benchmarks.journeys.journey import travel
from benchmarks.journeys.lab.choices import BLOCK, Choices, possible_pairs
from benchmarks.journeys.lab.cohorts import Lab
from benchmarks.journeys.tally import Tally
from efs.study.scoring.risk import Risk
from tests import ROOT


def false_claims(folder, **wanted):
    choices = Choices.of(1, {"truth": "markers", "trap": "none"} | wanted)
    ledger = travel(Lab(1, choices, folder))
    assert len(ledger.claims) > 50
    return [c for c in ledger.claims if not c.holds and not expectation(c.name, choices)]


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    "wanted",
    [
        {"outcome": "two classes", "assay": "counts", "cohort": "platform"},
        {"outcome": "survival", "design": "covariates", "cohort": "coding"},
        {"outcome": "value", "design": "sites", "tables": "several"},
        {"outcome": "several", "assay": "ct", "cohort": "absent"},
    ],
    ids=lambda wanted: wanted["outcome"],
)
def test_a_journey_meets_no_false_claim(wanted, tmp_path):
    assert false_claims(tmp_path, **wanted) == []


@pytest.mark.slow
def test_the_judges_notice_a_wrong_count_and_a_wrong_risk(tmp_path, monkeypatch):
    true_risk = Risk.of
    monkeypatch.setattr(Risk, "of", lambda *given: true_risk(*given) / 2)
    monkeypatch.setattr("efs.data.participants.quartiles_in_words", lambda *_, **__: "1 (0 to 2)")
    found = false_claims(
        tmp_path,
        outcome="survival",
        cohort="same",
        design="plain",
        assay="logged",
        setting="linear",
    )
    names = {claim.name for claim in found}
    assert names >= {
        "Table 1 is true",
        "a validation's Table 1 is true",
        "the calculator gives the command's answers",
        "the printed equation gives the command's answers",
    }


@pytest.mark.slow
def test_a_lone_journey_shows_its_work_and_ends_with_its_count(tmp_path):
    words = [sys.executable, "-m", "benchmarks.journeys", "--first-seed", "1", "--count", "1"]
    done = subprocess.run([*words, "--keep", tmp_path], cwd=ROOT, capture_output=True, text=True)
    assert re.fullmatch(r"1 journeys, \d+ claims checked, 0 false", done.stdout.splitlines()[-1])
    assert done.returncode == 0
    choices, verdict, *_ = done.stdout.splitlines()
    assert choices == str(Choices.of(1))
    commands = (tmp_path / "1" / "commands.txt").read_text("utf-8")
    assert "$ efs run --json" in commands and json.dumps(verdict) in commands


@pytest.mark.parametrize("other", ["outcome=value", "design=sites"])
def test_an_impossible_pair_of_choices_is_refused(other, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["journeys", "--choose", "design=pairs", "--choose", other])
    with pytest.raises(SystemExit):
        main()
    assert f"no journey has design=pairs and {other}" in capsys.readouterr().err


def test_a_false_rate_is_replayed_by_its_whole_range_and_a_weak_one_is_marked():
    tally = Tally(range(20, 30), {})
    for seed in tally.seeds:
        ledger = Ledger()
        ledger.count(Rate("alarms", "at most"), True, 0.05)
        ledger.count(Rate("heads", "about"), True, 0.5)
        tally.add(seed, ledger)
    alarms, heads = tally.judge_rates()
    assert alarms.startswith("FALSE") and alarms.endswith("--first-seed 20 --count 10")
    assert heads.endswith("(too few trials to fail)")


@pytest.mark.parametrize(("count", "unmet"), [(BLOCK - 1, 0), (BLOCK, 1)])
def test_a_whole_block_names_the_expected_failures_that_it_never_met(count, unmet, monkeypatch):
    monkeypatch.setattr("benchmarks.journeys.tally.EXPECTED", [Expected("a claim", "it is mended")])
    assert len(Tally(range(count), {}).expectations()) == unmet


@pytest.mark.parametrize("block", [0, 7])
def test_a_block_of_seeds_covers_every_pair_of_choices(block):
    rows = (vars(Choices.of(seed)) for seed in range(block * BLOCK, (block + 1) * BLOCK))
    assert {pair for row in rows for pair in combinations(row.items(), 2)} == {*possible_pairs()}


@pytest.mark.parametrize(("hits", "broken"), [(5, False), (13, False), (14, True)])
def test_a_rate_is_false_only_beyond_its_interval(hits, broken):
    # At 5%, 13 or more of 100 have a chance of 0.0015, and 14 or more of 0.00046.
    rate = Rate("false signals", "at most")
    assert is_broken([Trial(rate, k < hits, 0.05) for k in range(100)]) == broken


def test_the_lab_shares_no_code_with_the_product():
    sources = [path.read_text("utf-8") for path in ROOT.glob("benchmarks/journeys/lab/*.py")]
    imported = {
        name for text in sources for name in re.findall(r"^(?:from|import) (\S+)", text, re.M)
    }
    outside = {name for name in imported if not name.startswith("benchmarks.journeys.lab")}
    assert sources and not [name for name in outside if name.startswith(("efs", "benchmarks"))]
