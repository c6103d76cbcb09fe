"""Work on disk. Closing all workspaces stands for a restart."""

import json
import os
import shutil
from zipfile import ZipFile

import pytest

from benchmarks.simulated import shifted_classes
from efs.ui.data.loading import Edit, loaded, submit
from efs.ui.explore.state import ExploreState
from efs.ui.keeping import recent
from efs.ui.keeping.store import NoRoom, Record, Store, Table, digest
from efs.ui.shell import environment
from efs.ui.shell.workspace import WORKSPACES
from efs.ui.study.choices import table_choices, wanted_settings
from efs.ui.study.state import STUDY
from tests import released
from tests.studies import as_csv
from tests.ui.conftest import drop, finish, go_to, workspace_of
from tests.ui.steps import endless, quickly, run, study_of, upload, words
from tests.ui.tables import FACTS, as_file, table

CSV = as_csv(shifted_classes([20, 20, 20], 12, shift=2))


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setattr(recent, "STORE", Store(tmp_path, 1e7))
    return recent.STORE


def decide(workspace, **changes):
    submit(workspace, loaded(workspace).origin, Edit(lambda options: options.revised(**changes)))


def restarted(page):
    WORKSPACES.close_all()
    return finish(page.run())


def press(page, label):
    return finish(next(b for b in page.button if b.label == label).click().run())


def test_data_decisions_study_and_cohort_come_back_and_can_be_forgotten(
    open_page, store, monkeypatch
):
    page = upload(open_page("data"), "Measurements", "mine.csv", CSV)
    decide(workspace_of(page), classes={"C": None})
    run(quickly(go_to(finish(page), "panel")))
    upload(go_to(page, "predict"), "New samples", "theirs.csv", CSV)
    before = study_of(page)
    workspace_of(page).start(STUDY, endless)

    restarted(page.run())
    assert workspace_of(page).dataset.checksum == before.source.checksum
    assert study_of(page).summary() == before.summary() and "theirs.csv" in words(page)
    assert "A study was running, and was interrupted" in words(page)

    assert "mine.csv" not in words(open_page("data"))
    monkeypatch.setattr(recent, "has_key", lambda: True)
    other = open_page("data")
    assert study_of(other) is None
    assert study_of(press(other, "Reopen")).is_of(
        workspace_of(other).dataset, workspace_of(other).audit
    )
    press(other, "Delete")
    assert not store.records() and not [*store.folder.glob("*/files/*")]
    assert "no longer kept" in words(restarted(page))


@pytest.mark.slow
def test_running_a_study_again_takes_nothing_from_the_one_that_is_kept(open_page, store):
    def studied():
        return run(
            quickly(go_to(upload(open_page("data"), "Measurements", "mine.csv", CSV), "panel"))
        )

    def kept():
        return sorted({"validation" in r.summary for r in store.records() if r.study})

    first, second = studied(), studied()
    assert kept() == [False]
    theirs = as_csv(shifted_classes([20, 20, 20], 12, shift=2, seed=1))
    upload(go_to(first, "predict"), "New samples", "theirs.csv", theirs)
    press(first, "Add this validation to the study")
    assert kept() == [False, True]
    run(second)
    studied()
    assert kept() == [False, True]
    assert study_of(restarted(first)).validations and kept() == [False, True]


def test_on_a_shared_server_each_browser_has_its_own_list(open_page, store, monkeypatch):
    monkeypatch.setattr(environment, "is_private", lambda: False)
    page = upload(open_page("data"), "Measurements", "mine.csv", CSV)
    assert "Reopen" in words(page) and "mine.csv" not in words(open_page("data"))
    assert str(store.folder.name) not in words(page)


@pytest.mark.parametrize(
    "address, hosts, keeps",
    [
        ("127.0.0.1", ["localhost"], True),
        ("0.0.0.0", ["localhost"], False),
        ("127.0.0.1", ["lab.example.org"], False),
        ("127.0.0.1", [], False),
    ],
)
def test_only_a_private_server_keeps_work_unasked(address, hosts, keeps, monkeypatch):
    options = {"server.address": address, "server.allowedHosts": hosts}
    monkeypatch.setattr(environment.st, "get_option", options.get)
    assert bool(environment.keep_bytes()) == keeps


def test_the_oldest_make_room_and_what_is_too_large_costs_nothing(tmp_path):
    def save(content):
        table = Table(None, {"data": ("a.csv", digest(content))}, {})
        record = Record(digest(content), "", chr(content[0]), "", "", table)
        store.save(record, {digest(content): content})

    store = Store(tmp_path, 250)
    for letter in b"a", b"b", b"c":
        save(letter * 100)
    with pytest.raises(NoRoom):
        save(b"d" * 251)
    assert [record.title for record in store.records()] == ["c", "b"]
    assert sum(file.stat().st_size for file in tmp_path.glob("*/files/*")) == 200


def test_a_full_disk_is_told_and_costs_nothing_that_is_loaded(open_page, store):
    (store.folder / "v1").touch()
    page = upload(open_page("data"), "Measurements", "mine.csv", CSV)
    assert "could not be kept" in words(page) and workspace_of(page).dataset.name == "mine.csv"


def test_format_1_of_the_folder_opens_and_damage_is_told(open_page, store):
    """Written out here, and not by the store: it is the format as released."""
    page, study = open_page("panel"), (released.FOLDER / "format-1.zip").read_bytes()
    table = {
        "example": None,
        "files": {"data": ["mine.csv", digest(CSV)]},
        "options": {"group": ""},
    }
    key = "a" * 64
    record = {"key": key, "owner": "", "title": "mine.csv", "summary": "", "checksum": ""}
    record |= {"table": table, "study": digest(study), "samples": None, "saved": 1.8e9}
    files = {
        f"files/{digest(CSV)}": CSV,
        f"files/{digest(study)}": study,
        f"records/{key}.json": json.dumps(record).encode(),
        f"browsers/{digest(workspace_of(page).key)}.json": json.dumps(
            {"table": key, "study": key, "unkept": []}
        ).encode(),
    }

    def restart_with(files):
        WORKSPACES.close_all()
        shutil.rmtree(store.folder / "v1", ignore_errors=True)
        for name, content in files.items():
            (path := store.folder / "v1" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return workspace_of(finish(page.run()))

    assert restart_with(files).dataset.options.group == "" and study_of(page).panel.size
    assert restart_with(files | {f"files/{digest(study)}": study[:999]}).dataset.name == "mine.csv"
    assert "missing or damaged" in words(page)


def test_work_that_release_1_1_kept_reopens_whole(open_page, store):
    with ZipFile(released.FOLDER / "kept-v1.zip") as archive:
        archive.extractall(store.folder)
    page = finish(open_page("data", browser="a4377408oMQffx9XEwPiZ0smICko2gmE1vpRl3mvWnxbz5z-QFU"))
    workspace = workspace_of(page)
    study = study_of(page)
    assert study.is_of(workspace.dataset, workspace.audit)
    assert (study.classes, study.evaluation.estimate) == (["control", "ill"], 0.727041214341)
    assert [validation.name for validation in study.validations] == ["theirs.csv"]
    assert "theirs.csv" in words(finish(go_to(page, "predict")))


def test_a_forgotten_table_is_not_written_again(open_page, store):
    page = press(upload(open_page("data"), "Measurements", "mine.csv", CSV), "Delete")
    decide(workspace_of(page), classes={"C": None})
    finish(page)
    assert not store.records() and not [*store.folder.glob("*/files/*")]


@pytest.mark.slow
def test_other_decisions_on_the_same_file_overwrite_nothing(open_page, store):
    first = upload(open_page("data"), "Measurements", "mine.csv", CSV)
    decide(workspace_of(first), classes={"C": None})
    second = upload(open_page("data"), "Measurements", "mine.csv", CSV)
    decide(workspace_of(second), classes={"A": None})
    finish(first), finish(second)
    assert [{*workspace_of(restarted(page)).dataset.labels} for page in (first, second)] == [
        {"A", "B"},
        {"B", "C"},
    ]


@pytest.mark.slow
def test_a_damaged_upload_is_not_reopened_and_is_mended(open_page, store):
    page = upload(open_page("data"), "Measurements", "mine.csv", CSV)
    (file,) = store.folder.glob("*/files/*")
    file.write_bytes(CSV[: CSV.index(b"\nS50")])
    assert "damaged" in words(restarted(page)) and not workspace_of(page).has_data
    upload(page, "Measurements", "mine.csv", CSV)
    assert len(workspace_of(restarted(page)).dataset.samples) == 60


def test_a_failed_save_is_tried_again_and_a_failed_forget_is_told(open_page, store, monkeypatch):
    (blocker := store.folder / "v1").touch()
    page = upload(open_page("data"), "Measurements", "mine.csv", CSV)
    blocker.unlink()
    assert "Delete" in words(page.run().run())

    def refuse(records):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(store, "forget", refuse)
    assert "could not be deleted" in words(press(page, "Delete"))


def test_uploads_go_before_studies_and_an_unreadable_record_keeps_its_files(tmp_path):
    def save(upload, study=None):
        table = Table(None, {"data": ("a.csv", digest(upload))}, {})
        record = Record(digest(upload), "", "", "", "", table, study and digest(study))
        return store.save(record, {digest(each): each for each in (upload, study) if each})

    store = Store(tmp_path, 250)
    save(b"a" * 200, b"study")
    assert len(save(b"b" * 200)) == 1
    old = store.record(digest(b"a" * 200))
    assert (old.table, store.content(old.study)) == (None, b"study")
    path = tmp_path / "v1" / "records" / f"{old.key}.json"
    path.write_bytes(path.read_bytes()[:-1])
    os.utime(tmp_path / "v1" / "files" / old.study, (0, 0))
    save(b"c")
    assert store.content(old.study) == b"study"


def test_pins_exclusions_and_gene_sets_outlast_a_restart(open_page, store):
    page = upload(open_page("data"), "Measurements", "mine.csv", CSV)
    choices = table_choices(workspace_of(page))
    choices.pinned, choices.excluded = ["g3"], ["g0"]
    workspace_of(page).state(ExploreState).gene_sets = "own.gmt", b"set\t\tg1\tg2\n"
    workspace = workspace_of(restarted(page.run()))
    wanted = wanted_settings(workspace)
    assert (wanted.pinned, wanted.excluded) == (("g3",), ("g0",))
    assert workspace.state(ExploreState).gene_sets == ("own.gmt", b"set\t\tg1\tg2\n")


@pytest.mark.slow
def test_every_step_on_one_table_is_one_row(open_page, store):
    page = run(quickly(go_to(upload(open_page("data"), "Measurements", "mine.csv", CSV), "panel")))
    decide(workspace_of(page), classes={"C": None})
    labels = [button.label for button in go_to(run(finish(page)), "data").button]
    assert labels.count("Reopen") == 1
    assert sum(label.startswith("Study of") for label in labels) == 1


@pytest.mark.slow
def test_a_study_can_be_reopened_with_the_sheet_that_it_had(open_page, store):
    frame = table(0)
    measured, facts = frame.drop(columns=["class", *FACTS]), frame[["sample", "class"]]
    page = finish(drop(open_page("data"), ("t.csv", as_file(measured)), ("s.csv", as_file(facts))))
    studied = study_of(run(quickly(go_to(page, "panel")))).source.checksum
    corrected = facts.assign(**{"class": facts["class"].to_numpy()[::-1]})
    drop(go_to(page, "data"), ("corrected.csv", as_file(corrected)))
    finish(page.button(key="data.labels").click().run())
    assert workspace_of(page).dataset.checksum != studied
    press(page.run(), "Reopen as it was studied")
    assert workspace_of(finish(page)).dataset.checksum == studied
