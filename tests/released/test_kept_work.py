"""Every later release must reopen this kept work. Never make the files again.

kept-v1-owners.zip is the data folder as the dashboard of release 2.0.0 wrote it, for three
browsers with synthetic data. kept-v1-owners.json holds each one's cookie, and what it was shown.

sheet      A table with a sheet, merged and dropped classes and a covariate. Its study holds a
           rescaled validation, whose two files are still on Predict.
tables     Two tables with a sheet, a choice for the second table, and a study.
unstudied  A table whose outcome is a logged value, with no study yet.
"""

import io
import json
import time
from pathlib import Path
from zipfile import ZipFile

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from efs import load_study
from efs.ui.keeping import recent
from efs.ui.keeping.store import Store
from efs.ui.shell.workspace import WORKSPACES
from tests import ROOT
from tests.released.comparing import assert_same_figures, assert_same_table, table_of

FILE = Path(__file__).with_name("kept-v1-owners.zip")
EXPECTED = json.loads(FILE.with_suffix(".json").read_text(encoding="utf-8"))

SCRIPT = f"import runpy; runpy.run_path({str(ROOT / 'app.py')!r})['main']()"
TIMEOUT = 120  # The first prediction may have to compile the core.


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """This stands for a server that starts on the folder. Only it uses the package's internals."""
    with ZipFile(FILE) as archive:
        archive.extractall(tmp_path)
    monkeypatch.setattr(recent, "STORE", Store(tmp_path, 1e8))
    yield tmp_path
    WORKSPACES.close_all()


@pytest.fixture
def come_back(folder, monkeypatch):
    """A browser is known by its cookie alone, so the cookie's name must stay too."""

    def come_back(cookie):
        monkeypatch.setattr(type(st.context), "cookies", {"efs_workspace": cookie})
        return AppTest.from_string(SCRIPT, default_timeout=TIMEOUT).run()

    return come_back


@pytest.fixture
def downloads(monkeypatch):
    """It gathers what the pages offer, by file name, since AppTest cannot download."""
    offered, button = {}, st.download_button

    def offer(label, data, file_name=None, *args, **kwargs):
        offered[file_name] = data if callable(data) else lambda: data
        return button(label, data, file_name, *args, **kwargs)

    monkeypatch.setattr(st, "download_button", offer)
    return offered


def wait_for(page, name, find):
    """Files are read in the background, so the page is drawn until `find` gives something."""
    page.switch_page(str(ROOT / "pages" / f"{name}.py"))
    deadline = time.monotonic() + TIMEOUT
    while not (found := find(page.run())):
        assert not page.exception and not page.error
        assert time.monotonic() < deadline, words(page)
        time.sleep(0.1)
    assert not page.exception
    return found


def assert_shows(page, name, lines):
    expected = table_of(lines)
    columns = {*expected} - {"check"}
    tables = wait_for(
        page, name, lambda _: [t.value for t in page.dataframe if columns <= {*t.value}]
    )
    assert_same_table(tables[0], expected, name)


def words(page):
    return "\n".join(each.value for each in (*page.markdown, *page.info, *page.warning))


def records_of(folder):
    return [json.loads(path.read_bytes()) for path in folder.glob("v1/records/*.json")]


def checksums_in(folder):
    """That of a logged outcome depends on the processor, and a study allows for that itself."""
    tables = [record for record in records_of(folder) if record["table"]]
    logged = {each["checksum"] for each in tables if each["table"]["options"]["log_value"]}
    return {record["checksum"] for record in records_of(folder)} - logged


@pytest.mark.parametrize("name", EXPECTED)
def test_a_browser_finds_what_it_had_open(name, folder, come_back, downloads):
    expected = EXPECTED[name]
    checksums = checksums_in(folder)
    uploads = {path for path in folder.glob("v1/files/*") if path.read_bytes()[:2] != b"PK"}
    page = come_back(expected["cookie"])

    assert_shows(page, "data", expected["preview"])
    assert [button.label for button in page.button].count("Reopen") == 1
    assert not any(
        other["title"] in words(page) for other in EXPECTED.values() if other != expected
    )
    if "summary" in expected:
        download = wait_for(page, "panel", lambda _: downloads.get("study.zip"))
        assert_same_figures(load_study(io.BytesIO(download())), expected)
    if "predictions" in expected:
        assert_shows(page, "predict", expected["predictions"])

    # Data that are now read otherwise would get another checksum, and be parted from their study.
    assert checksums_in(folder) == checksums
    assert all(path.exists() for path in uploads)


def test_another_browser_is_offered_none_of_it(come_back):
    page = come_back("a-browser-that-has-kept-nothing")
    wait_for(page, "data", lambda _: page.file_uploader)
    assert "Reopen" not in [button.label for button in page.button]
    assert not any(each["title"] in words(page) for each in EXPECTED.values())
