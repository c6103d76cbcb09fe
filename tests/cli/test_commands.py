import io
import json
import os
import signal
import subprocess
import sys
import zipfile

import pandas as pd
import pytest
from sklearn.preprocessing import scale

import efs
from benchmarks.simulated import shifted_classes
from efs.cli import COMMANDS, main
from efs.data.tidy import tidy_frame
from tests import ROOT, released

AWKWARD = ROOT / "tests" / "data" / "awkward"
FIVE = AWKWARD / "five-features.csv"


@pytest.fixture
def run(capsys):
    def call(*arguments):
        code = main([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return call


@pytest.mark.parametrize("method", ["efs", "efs-paper", "fisher", "svm-rfe"])
def test_rank_does_not_depend_on_column_order(run, method):
    flags = ("--method", method, "--top", 10, "--hidden", 5, "--lambda1", 0.03)
    code, out, err = run("rank", FIVE, *flags)
    assert code == 0 and out.startswith("rank,feature,score\n1,CD33,") and "only 5" in err
    assert run("rank", AWKWARD / "columns-reversed.csv", *flags)[1] == out


def test_rank_gives_the_librarys_ranking(run):
    data = efs.read_dataset(FIVE)
    selector = efs.EFSSelector(1, random_state=3).fit(scale(data.values.astype(float)), data.labels)
    table = pd.read_csv(io.StringIO(run("rank", FIVE, "--seed", 3, "--prepare", "none")[1]))
    assert table["feature"].tolist() == [data.features[i] for i in selector.ranking_.argsort()]


@pytest.mark.slow
def test_a_study_is_run_saved_rerun_and_used_to_predict(run, tmp_path):
    saved = tmp_path / "study.zip"
    (quick := tmp_path / "quick.json").write_text('{"repeats": 1, "folds": 3}')
    flags = ("--settings", quick, "--size", 1, "--seed", 4, "--out", saved, "--json")
    code, out, _ = run("run", FIVE, *flags)
    result = json.loads(out)
    assert code == 0 and result["panel"] == ["CD33"] and result["signal"] is True
    assert result["interval"][0] < result["balanced_accuracy"] < result["interval"][1]

    settings = zipfile.ZipFile(saved).extract("settings.json", tmp_path)
    assert run("run", FIVE, "--settings", settings, "--json")[1] == out

    code, out, err = run("predict", saved, AWKWARD / "new-cohort-other-order.csv")
    predicted, truth = (
        pd.read_csv(io.StringIO(out)),
        pd.read_csv(AWKWARD / "new-cohort-other-order.csv"),
    )
    assert (
        list(predicted) == ["sample", "predicted", "AML", "healthy", "check"] and "Balanced" in err
    )
    assert (predicted["predicted"] == truth["diagnosis"]).mean() > 0.8


@pytest.mark.slow
@pytest.mark.parametrize("option", ["--out", "--model-out"])
def test_a_run_does_not_replace_a_study_that_holds_a_validation(run, tmp_path, option):
    validated = (released.FOLDER / "format-2" / "qpcr.zip").read_bytes()
    (file := tmp_path / "study.zip").write_bytes(validated)
    code, _, error = run("run", FIVE, option, file)
    assert code == 2 and "holds a validation in" in error and f"{option} another name" in error
    assert file.read_bytes() == validated

    study = efs.load_study(file)
    efs.save_study(study.without_validation(study.validations[0].name), file)
    assert run("run", FIVE, option, file)[0] == 0


def test_no_panel_is_presented_where_nothing_beats_chance(run):
    code, out, _ = run("run", AWKWARD / "no-signal.csv")
    assert code == 0 and out.startswith("Nothing here beats chance") and out.count("\n") == 1


@pytest.mark.parametrize(
    "arguments, named",
    [
        (["rank", FIVE, "--lambda1", -1], "λ1"),
        (["rank", FIVE, "--method", "magic"], "magic"),
        (["rank", FIVE, "--top", 0], "--top"),
        (["rank", "nowhere.csv"], "nowhere.csv"),
        (["run"], "Give DATA"),
        (["inspect", FIVE, "--group", "donor"], "For none, use --no-group."),
        (["run", FIVE, "--out", "no/such/folder.zip"], "Cannot write"),
        (["run", FIVE, "--out", FIVE], "one of the inputs"),
        (["run", AWKWARD / "single-class.csv"], "AML"),
        (["predict", FIVE, FIVE], "five-features.csv"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(run, arguments, named):
    code, out, err = run(*arguments)
    assert (code, out) == (2, "") and named in err


@pytest.mark.parametrize("none", [["--no-group"], ["--group", ""], ["--group", "''"]])
def test_no_subject_column_can_be_said_in_any_shell(run, tmp_path, none):
    pd.read_csv(FIVE).assign(subject=lambda t: t.index // 2).to_csv(tmp_path / "a.csv", index=False)
    (settings := tmp_path / "settings.json").write_text('{"read": {"files": {"data": "a.csv"}}}')
    assert "at your request" not in run("inspect", "--settings", settings)[1]
    assert "at your request" in run("inspect", "--settings", settings, *none)[1]


def test_output_is_utf_8_where_the_system_would_write_cp1252(tmp_path, monkeypatch):
    (data := tmp_path / "a.csv").write_bytes(FIVE.read_bytes().replace(b"CD33", "IL-1β".encode()))
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(out := io.BytesIO(), "cp1252"))
    assert main(["rank", str(data), "--method", "fisher"]) == 0
    with pytest.raises(SystemExit):
        main(["run", "--help"])
    sys.stdout.flush()
    assert "1,IL-1β," in out.getvalue().decode() and "λ1" in out.getvalue().decode()


@pytest.mark.parametrize("command", sorted(COMMANDS.keys() - {"app"}))
def test_help_leads_with_a_few_flags_and_gives_every_other_a_section(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    usage, _, first, *_, last = capsys.readouterr().out.split("\n\n")
    assert usage.endswith("DATA [FLAGS]") and first.startswith("What most people need")
    assert "--label " in first and first.count("\n  --") <= 8
    assert last.count("\n  -") == 1 and "--help" in last


def test_help_loads_no_heavy_library():
    script = (
        "import contextlib, sys, efs.cli\n"
        "with contextlib.suppress(SystemExit): efs.cli.main(['--help'])\n"
        "sys.exit(len({'numpy', 'numba', 'pandas', 'streamlit'} & set(sys.modules)))"
    )
    assert "predict" in subprocess.check_output([sys.executable, "-c", script], text=True)


@pytest.mark.slow
def test_a_study_loads_no_scikit_learn_and_a_prediction_no_charts(tmp_path):
    (table := tmp_path / "t.csv").write_text(
        "class,a,b\n" + "".join(f"{'xy'[i % 2]},{i % 2 + i / 99},{i % 7}\n" for i in range(44))
    )

    def run_without(libraries, *args):
        script = (
            f"import sys, efs.cli; assert not (efs.cli.main() or {libraries} & {{*sys.modules}})"
        )
        subprocess.run([sys.executable, "-c", script, *args], check=True)

    run_without({"sklearn"}, "run", table, "--out", tmp_path / "s.zip")
    run_without({"sklearn", "plotly"}, "predict", tmp_path / "s.zip", table)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_shows_progress_and_ctrl_c_stops_cleanly(tmp_path):
    import termios

    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    command = [
        "-m",
        "efs",
        "run",
        AWKWARD / "no-signal.csv",
        "--permutations",
        "9999",
        "--out",
        tmp_path / "study.zip",
    ]
    with subprocess.Popen(
        [sys.executable, *command],
        stderr=terminal,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        shown = b""
        # tqdm draws first from within its constructor, where it cannot be stopped cleanly.
        while shown.count(b"Permutations") < 2 and b"Traceback" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    shown += os.read(screen, 65536)
    assert b"stopped" in shown and b"Traceback" not in shown
    assert b"permutations were not finished" in shown
    (saved,) = tmp_path.iterdir()
    assert efs.load_study(saved).permuted is None


@pytest.mark.slow
def test_a_validation_does_not_replace_another(run, tmp_path):
    def file_of(seed):
        frame = tidy_frame(shifted_classes([15, 15], 6, 2, seed=seed))
        frame.assign(sample=f"{seed}-" + frame["sample"]).to_csv(
            tmp_path / f"{seed}.csv", index=False
        )
        return tmp_path / f"{seed}.csv"

    study, out = tmp_path / "study.zip", tmp_path / "validated.zip"
    efs.save_study(efs.run_study(efs.read_dataset(file_of(0)), methods=[], repeats=1), study)
    for _ in range(2):
        assert run("validate", study, file_of(1), "--out", out)[0] == 0
    code, _, error = run("validate", study, file_of(2), "--out", out)
    assert code == 2 and "holds a validation in '1.csv'" in error
    assert run("validate", out, file_of(2), "--out", out)[0] == 0
    assert [each.name for each in efs.load_study(out).validations] == ["1.csv", "2.csv"]
