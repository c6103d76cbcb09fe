import pytest
from playwright.sync_api import expect

from benchmarks.simulated import shifted_classes
from tests.browser.conftest import TIMEOUT
from tests.browser.serving import serve
from tests.studies import as_csv


@pytest.mark.slow
def test_after_a_kill_and_a_closed_browser_the_data_and_the_study_are_there(chromium, tmp_path):
    (file := tmp_path / "mine.csv").write_bytes(as_csv(shifted_classes([25, 25], 20, shift=2)))
    folder = {"EFS_DATA_DIR": str(tmp_path / "kept")}

    with serve(**folder) as (url, _), chromium.new_context() as browser:  # it ends with SIGKILL
        (page := browser.new_page()).set_default_timeout(TIMEOUT)
        page.goto(f"{url}/data")
        page.locator("input[type=file]").first.set_input_files(file)
        page.get_by_role("button", name="Find the panel").click()
        verdict = page.get_by_test_id("stAlertContentSuccess").inner_text()
        lasting = [cookie for cookie in browser.cookies() if cookie["expires"] > 0]

    with serve(**folder) as (url, _), chromium.new_context() as browser:
        browser.add_cookies(lasting)
        (page := browser.new_page()).goto(f"{url}/panel")
        expect(page.get_by_test_id("stAlertContentSuccess")).to_have_text(
            verdict, use_inner_text=True
        )
        expect(page.get_by_role("link", name="mine.csv · 50 samples × 20 features")).to_be_visible()
