import pandas as pd
import pytest
from playwright.sync_api import expect

from efs.data.examples import APP_ROOT
from tests.browser.conftest import chart
from tests.browser.steps import as_file, go_to, upload
from tests.studies import FORMULA, MARKUP, awkward_data, members_of

OLINK = APP_ROOT.parent / "shared" / "vendor-files" / "long-table"


def download(page, label):
    with page.expect_download() as arriving:
        page.get_by_role("button", name=label).click()
    return arriving.value.path()


def compare_once(page):
    """One repeat of the folds, to keep the test short."""
    go_to(page, "Compare")
    page.get_by_role("spinbutton", name="Repeats").fill("1")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Compare", exact=True).click()
    expect(page.get_by_text("Averaged over its sizes")).to_be_visible()
    expect(page.get_by_text("cross-validation, run once")).to_be_visible()
    expect(chart(page, "curves").locator(".legendtext")).to_have_count(7)


def test_from_upload_to_verdict_download_and_prediction(visit, tmp_path):
    page = visit("/data")
    upload(page, as_file("=1+1 *x*.csv", awkward_data()))
    expect(page.get_by_role("link", name="=1+1 *x*.csv")).to_be_visible()
    compare_once(page)
    on_compare = page.get_by_text("95% interval ").first.inner_text()
    go_to(page, "Panel")
    verdict = page.get_by_text(f"features tell '{MARKUP}', '{FORMULA}' and 'plain' apart")
    expect(verdict).to_be_visible()
    sentence = verdict.inner_text()
    assert sentence == on_compare
    page.get_by_role("tab", name="Each feature").click()
    expect(
        chart(page, "features-by-class").locator(".annotation-text", has_text=MARKUP)
    ).to_be_visible()
    assert f"'{FORMULA}" in pd.read_csv(download(page, "Download the panel"))["feature"].tolist()
    page.get_by_test_id("stDataFrame").first.hover()
    expect(page.get_by_role("button", name="Search").first).to_be_visible()
    expect(page.get_by_role("button", name="Download as CSV")).to_have_count(0)
    saved = download(page, "Download study.zip")
    page.close()

    other = visit("/panel")
    other.get_by_role("button", name="Open a study.zip").click()
    upload(other, saved, "Saved study")
    expect(other.get_by_text(sentence)).to_be_visible()
    go_to(other, "Predict")
    upload(other, as_file("new.csv", new := awkward_data(seed=1)), "New samples")
    expect(chart(other, "new-confusion").locator(".ytick text").first).to_have_text(MARKUP)
    answers = pd.read_csv(download(other, "Download the predictions"))
    assert answers.columns.tolist() == [
        "sample",
        "predicted",
        MARKUP,
        f"'{FORMULA}",
        "plain",
        "check",
    ]
    assert (answers["predicted"].str.lstrip("'") == new.labels).mean() > 0.9

    (report := tmp_path / "report.html").write_bytes(members_of(saved.read_bytes())["report.html"])
    other.context.set_offline(True)
    complaints = []
    other.on("console", lambda message: complaints.append(message.text))
    other.goto(report.as_uri())
    expect(other.get_by_text(sentence)).to_be_visible()
    expect(other.locator(".chart .ytick text", has_text=MARKUP).first).to_be_visible()
    expect(other.locator(".chart:not(:has(.main-svg))")).to_have_count(0)
    assert not complaints


@pytest.mark.slow
@pytest.mark.skipif(not OLINK.is_dir(), reason="../shared is absent")
def test_a_real_export_and_its_sample_sheet_are_loaded(visit):
    page = visit("/data")
    upload(page, [OLINK / "serum_sample_level.csv", OLINK / "serum_npx_level.csv"])
    expect(page.get_by_role("link", name="63 samples × 436 features")).to_be_visible()
