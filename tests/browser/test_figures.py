"""Saving all figures, from the offline report and from the dashboard."""

import io
from dataclasses import replace
from xml.etree import ElementTree
from zipfile import ZipFile

import pandas as pd
import pytest
from PIL import Image

from efs.report.render import render_report
from efs.study.run import run_study
from tests.browser.conftest import TIMEOUT
from tests.studies import QUICK, awkward_data, awkward_study, zipped


def saved_by(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return ZipFile(download.value.path())


@pytest.mark.slow
def test_the_report_and_the_dashboard_save_the_same_figures(chromium, visit, tmp_path):
    (tmp_path / "report.html").write_text(render_report(awkward_study()), encoding="utf-8")
    report = chromium.new_context(offline=True).new_page()
    report.goto((tmp_path / "report.html").as_uri())
    archive = saved_by(report, "Save all figures")
    assert archive.testzip() is None
    assert len(archive.namelist()) == 4 * report.locator("figure").count()
    assert b'width="85mm"' in archive.read("figure-01-roc.svg")
    picture = Image.open(io.BytesIO(archive.read("figure-01-roc.png")))
    assert picture.width / picture.info["dpi"][0] * 25.4 == pytest.approx(85, abs=0.1)
    assert archive.read("figure-01-roc.txt").startswith(b"Figure 1. ROC curve")
    cells = pd.read_csv(archive.open("figure-02-confusion.csv"))
    assert cells.groupby("y")["value"].sum().tolist() == pytest.approx([1, 1, 1])
    assert cells.groupby("y")["count"].sum().tolist() == pytest.approx([12, 12, 12])

    page = visit("/panel")
    page.get_by_role("button", name="Open a study.zip").click()
    file = {"name": "study.zip", "mimeType": "application/zip", "buffer": zipped(awkward_study())}
    page.locator("input[type=file]").set_input_files(file)
    assert saved_by(page, "Figures").namelist() == archive.namelist()


@pytest.mark.slow
def test_a_control_character_in_a_name_does_not_stop_the_saving(chromium, tmp_path):
    data = awkward_data()
    data = replace(data, features=[f"IL\x0b\x01{name}" for name in data.features])
    study = run_study(data, QUICK, size=2, methods=[])
    (tmp_path / "report.html").write_text(render_report(study), encoding="utf-8")
    report = chromium.new_context(offline=True).new_page()
    report.set_default_timeout(TIMEOUT)
    report.goto((tmp_path / "report.html").as_uri())
    archive = saved_by(report, "Save all figures")
    forest = next(name for name in archive.namelist() if name.endswith("forest.svg"))
    assert "=1+1" in "".join(ElementTree.fromstring(archive.read(forest)).itertext())
