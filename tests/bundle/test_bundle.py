import io
import json
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from unittest.mock import Mock
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from efs import bundle, load_study, read_dataset, run_study, save_study
from efs.cli import main
from efs.data.options import ReadOptions
from efs.errors import InputError
from efs.report.render import render_report
from tests.studies import (
    FORMULA,
    MARKUP,
    QUICK,
    as_csv,
    awkward_data,
    awkward_study,
    members_of,
    noise_study,
    zipped,
)


def assert_same(a, b):
    if is_dataclass(a):
        a, b = (
            {field.name: getattr(x, field.name) for field in fields(x) if field.compare}
            for x in (a, b)
        )
    if isinstance(a, dict):
        assert a.keys() == b.keys()
        a, b = list(a.values()), [b[key] for key in a]
    if isinstance(a, pd.DataFrame):
        pd.testing.assert_frame_equal(a, b)
    elif isinstance(a, np.ndarray):
        np.testing.assert_array_equal(a, b, strict=True)
    elif isinstance(a, list | tuple):
        assert type(a) is type(b)
        for pair in zip(a, b, strict=True):
            assert_same(*pair)
    else:
        assert a == b


def upload(content):
    file = io.BytesIO(content)
    file.name = "mine.zip"
    return file


def packed(members):
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return upload(buffer.getvalue())


@pytest.fixture(scope="module")
def members():
    return members_of(zipped(awkward_study())) | {"report.html": b""}


def with_entry(members, path, value):
    entry = manifest = json.loads(members["study.json"])
    for key in path[:-1]:
        entry = entry[key]
    entry[path[-1]] = value
    return packed(members | {"study.json": json.dumps(manifest)})


def with_array(members, name, change):
    name = f"arrays/{name}.npy"
    np.save(buffer := io.BytesIO(), change(np.load(io.BytesIO(members[name]))))
    return packed(members | {name: buffer.getvalue()})


@pytest.mark.slow
@pytest.mark.parametrize("make", [awkward_study, noise_study])
def test_every_field_survives(make):
    assert_same(make(), load_study(upload(zipped(make()))))


def test_versions_stay_those_that_ran_the_study(members):
    older = load_study(with_entry(members, ["versions"], {"mlp-efs": "0.0.7"}))
    save_study(older, file := io.BytesIO())
    assert load_study(file).versions == {"mlp-efs": "0.0.7"}
    assert b"used mlp-efs 0.0.7." in members_of(file.getvalue())["report.html"]


@pytest.mark.slow
def test_the_command_in_the_zip_repeats_the_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = Path("-it's $(my) %PATH% & IL-1β.csv")
    values = np.exp2(awkward_data().values)
    values[3, 0] = np.nan
    data.write_bytes(as_csv(replace(awkward_data(), values=values)))
    dataset = read_dataset(data, options=ReadOptions(prepare="log", classes={"plain": None}))
    study = run_study(dataset, QUICK, seed=5, pinned=["g1"], methods=[], splits="random")
    save_study(study, "study.zip")
    saved = members_of(Path("study.zip").read_bytes())
    Path("settings.json").write_bytes(saved["settings.json"])
    command = next(line for line in saved["README.txt"].decode().split("\n") if "efs run" in line)
    assert command.strip() == "efs run --settings settings.json --permutations 99 --out rerun.zip"
    assert not main(command.split()[1:])
    again = load_study("rerun.zip")
    assert_same(study, again)
    pd.testing.assert_frame_equal(again.predict(dataset).table, study.predict(dataset).table)


def test_only_the_panel_and_its_stand_ins_are_held(members):
    held = np.load(io.BytesIO(members["arrays/panel/values.npy"]))
    assert sorted(held.flat) == sorted(awkward_data().values[:, :3].flat)
    everything = b"".join(members.values())
    assert not any(value.tobytes() in everything for value in awkward_data().values[1:4, 3:].flat)
    assert b"alternatives" in members["README.txt"]


def test_no_cell_is_a_formula(members):
    for name in ("panel", "ranking", "predictions"):
        cells = pd.read_csv(io.BytesIO(members[f"{name}.csv"]), header=None, dtype=str).stack()
        assert {MARKUP, f"'{FORMULA}"} <= set(cells)
        assert not cells.str.startswith("=").any()


def test_without_a_signal_the_tables_claim_nothing():
    members = members_of(zipped(noise_study()))
    assert pd.read_csv(io.BytesIO(members["panel.csv"])).empty
    assert pd.read_csv(io.BytesIO(members["ranking.csv"]))["note"].str.contains("not a").all()


def test_a_failed_save_leaves_the_earlier_file(tmp_path, monkeypatch):
    def fill_the_disk(descriptor):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "study.zip").write_text("earlier")
    monkeypatch.setattr("os.fsync", fill_the_disk)
    with pytest.raises(InputError, match=r"study\.zip: No space"):
        save_study(noise_study(), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_a_study_that_was_unpacked_and_packed_again_opens(members):
    study = load_study(packed({f"study/{name}": content for name, content in members.items()}))
    assert study.sentence == awkward_study().sentence


def test_other_newer_and_oversized_files_are_refused_by_name(members, monkeypatch):
    def refusal(file):
        with pytest.raises(InputError, match=r"^mine\.zip: ") as caught:
            load_study(file)
        return str(caught.value)

    whole = zipped(awkward_study())
    assert "empty" in refusal(upload(b""))
    assert "not a study" in refusal(upload(b"sample,class\n"))
    assert "not a study" in refusal(packed({"data.csv": "1"}))
    assert "damaged" in refusal(upload(whole[:-100]))
    assert "damaged" in refusal(upload(whole[:5000] + bytes(50) + whole[5050:]))
    assert "damaged" in refusal(packed({k: v for k, v in members.items() if "W" not in k}))
    assert "version 99, which is newer" in refusal(with_entry(members, ["version"], 99))
    monkeypatch.setattr(bundle, "MAX_BYTES", len(whole))
    assert "too large" in refusal(upload(whole))


def test_padding_is_refused_unparsed_but_many_features_are_not(members, monkeypatch):
    monkeypatch.setattr(bundle, "_SMALL_MANIFEST", 0)
    manifest = json.loads(members["study.json"])
    manifest["data"]["features"] += [f"feature {number}" for number in range(8, 60_000)]
    manifest["data"] |= dict.fromkeys(["descriptions", "symbols"], [""] * 60_000)
    assert len(load_study(with_entry(members, ["data"], manifest["data"])).source.symbols) == 60_000
    with pytest.raises(InputError, match=r"study\.json is padded"):
        load_study(with_entry(members, ["warnings"], [[]] * 50_000))


def test_a_padded_array_is_refused_unread(members, monkeypatch):
    monkeypatch.setattr(np.lib.format, "read_array", Mock(side_effect=AssertionError))
    name, header = "arrays/data/classes.npy", io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<i8", "fortran_order": False, "shape": (37,)}
    )
    for content in (members[name] + bytes(8), header.getvalue() + bytes(8 * 37)):
        with pytest.raises(InputError, match="'data/classes' does not fit"):
            load_study(packed(members | {name: content}))


def test_the_verdict_is_stored_and_not_worked_out_again(members):
    assert (
        load_study(with_entry(members, ["evaluation", "estimate"], 0.61)).evaluation.estimate
        == 0.61
    )


@pytest.mark.parametrize(("where", "fault"), [("decode", KeyError), ("_unpack", MemoryError)])
def test_a_fault_of_ours_or_of_the_machine_is_not_called_damage(monkeypatch, where, fault):
    monkeypatch.setattr(bundle, where, Mock(side_effect=fault))
    with pytest.raises(fault):
        load_study(upload(zipped(awkward_study())))


def test_every_array_is_checked(members):
    names = [name[7:-4] for name in members if name.endswith(".npy")]
    changes = (
        lambda array: array[..., :-1],
        lambda array: array[None],
        lambda array: array.astype(object),  # which NumPy saves as a pickle
        lambda array: array - 99 if array.dtype.kind == "i" else array.astype(int),
    )
    assert len(names) > 20
    for name in names:
        for change in changes:
            with pytest.raises(InputError, match="damaged"):
                load_study(with_array(members, name, change))


def paths_in(value, path=()):
    children = enumerate(value[:1]) if isinstance(value, list) else ()
    for key, child in value.items() if isinstance(value, dict) else children:
        yield (*path, key)
        yield from paths_in(child, (*path, key))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(data=st.data())
def test_an_edited_study_is_refused_or_can_be_shown(members, data):
    path = data.draw(st.sampled_from(list(paths_in(json.loads(members["study.json"])))))
    value = data.draw(st.sampled_from([None, -1, 0, 1, 99, 0.5, True, "x", [], [0], {}]))
    try:
        study = load_study(with_entry(members, path, value))
    except InputError as error:
        assert str(error).startswith("mine.zip: ")
    else:
        assert "balanced accuracy" in render_report(study)
