"""`efs inspect`, its options and the CSV that it writes."""

import json

import numpy as np
import pandas as pd
import pytest

from efs.cli import main
from efs.data.examples import APP_ROOT, EXAMPLES, load_example
from efs.data.export import to_csv
from efs.data.load import read_dataset
from efs.data.options import ReadOptions
from efs.data.tidy import template
from efs.errors import InputError
from tests.data.files import TIDY, upload


@pytest.fixture
def data(tmp_path):
    frame = TIDY.assign(stage=list("aabbccdd")).rename(columns={"MYC": "=1+1"})
    frame.to_csv(tmp_path / "data.csv", index=False)
    return str(tmp_path / "data.csv")


def test_json_and_tidy_copy(data, tmp_path, capsys):
    assert main(["inspect", data, "--json", "--tidy", str(tmp_path / "tidy.csv")]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert "Very few samples" in summary.pop("warnings")[0]
    assert summary == {
        "samples": 8,
        "features": 5,
        "classes": {"ill": 4, "well": 4},
        "outcome": "classes",
        "preparation": "none",
        "missing": "mean",
        "normalise": "none",
        "species": "human",
    }
    assert (tmp_path / "tidy.csv").read_text().startswith("sample,class,ACTB,CD19,CD33,LYZ,'=1+1\n")
    assert read_dataset(tmp_path / "tidy.csv").checksum == read_dataset(data).checksum


def test_flags_override_the_settings_file(data, tmp_path, capsys):
    settings = tmp_path / "settings.json"
    settings.write_text(json.dumps({"read": {"label": "class", "classes": {"d": None}}}))
    main(["inspect", data, "--json", "--settings", str(settings), "--label", "stage"])
    assert json.loads(capsys.readouterr().out)["classes"] == {"a": 2, "b": 2, "c": 2}


def test_bad_input_exits_with_2(data, capsys):
    for arguments, cause in [
        (["absent.csv"], "absent.csv"),
        ([data, "--label", "grade"], "'grade'"),
        ([data, "--group", "litter"], "'litter'"),
        ([data, "--settings", data], "not a JSON"),
    ]:
        assert main(["inspect", *arguments]) == 2
        printed = capsys.readouterr()
        assert cause in printed.err and not printed.out


def test_options_survive_json():
    options = ReadOptions(
        label="dx", group="", restore=("a",), only=("b=1",), classes={"x": None, "y": "z"}
    )
    assert ReadOptions.from_json(json.loads(json.dumps(options.to_json()))) == options


@pytest.mark.parametrize(
    "saved", [[], {"lable": "x"}, {"label": 1}, {"prepare": "x"}, {"restore": "x"}, {"classes": []}]
)
def test_bad_options_are_refused(saved):
    with pytest.raises(InputError, match=next(iter(saved), "JSON object")):
        ReadOptions.from_json(saved)


def test_csv_keeps_formulas_as_text_and_numbers_as_numbers():
    frame = pd.DataFrame({"@a": ["=1+1", "-1", "+x", None], "b": [-1.5, 2, np.nan, 0]})
    assert to_csv(frame) == "'@a,b\n'=1+1,-1.5\n-1,2.0\n'+x,\n,0.0\n"
    assert frame.iloc[0, 0] == "=1+1"


def test_template_is_read_without_a_warning():
    dataset = read_dataset(upload(to_csv(template())))
    assert (dataset.values.shape, dataset.warnings) == ((6, 3), ())


@pytest.mark.slow_after(3)
@pytest.mark.parametrize("key", EXAMPLES)
def test_example_is_what_its_description_says(key):
    dataset, example = load_example(key), EXAMPLES[key]
    sizes = (
        len(dataset.samples),
        *(len(dataset.only_table(k).features) for k in range(len(dataset.assays))),
    )
    assert all(f" {size:,} " in example.description for size in sizes)
    warnings = [text for text in dataset.warnings if not text.is_note]
    assert (dataset.name, len(warnings)) == (example.title, key == "breast_nki")
    kinds = {"leukemia": "log", "colon": "log", "two_tables": "counts"}
    assert dataset.recipes[0].kind == kinds.get(key, "none")
    assert any(dataset.descriptions) == bool(example.symbols)
    credits = (APP_ROOT / "sample_data" / "README.md").read_text(encoding="utf-8")
    assert all(file.name in credits for file in example.files.values())
