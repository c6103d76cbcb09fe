import pytest
from playwright.sync_api import expect

from efs.ui.learn.lessons import WORDS
from efs.ui.page import PAGES
from tests.browser.conftest import TIMEOUT, chart
from tests.browser.serving import serve


@pytest.mark.slow
def test_every_page_opens_by_its_link_on_a_fresh_server_and_every_lesson_draws(chromium):
    with serve() as (url, _), chromium.new_context(reduced_motion="reduce") as user:
        page = user.new_page()
        page.set_default_timeout(TIMEOUT)
        page.goto(f"{url}/learn?lesson=copies&seed=1")
        chart(page, "copies")
        for key, (title, _, moral) in WORDS.items():
            page.get_by_text(f"· {title}").click()
            chart(page, key)
            expect(page.get_by_text(moral)).to_be_visible()
        for name, path in [*zip(PAGES, PAGES, strict=True), ("data", "")]:
            page.goto(f"{url}/{path}")
            heading = "MLP-EFS" if name == "data" else PAGES[name].purpose
            expect(page.get_by_role("heading", name=heading)).to_be_visible()
            expect(page).to_have_url(f"{url}/{name}")
            expect(page.get_by_test_id("stApp")).to_have_attribute(
                "data-test-script-state", "notRunning"
            )
            expect(page.get_by_test_id("stException")).to_have_count(0)
            expect(page.get_by_role("dialog")).to_have_count(0)


@pytest.mark.slow
def test_every_lesson_fits_a_projector(visit):
    for lesson in WORDS:
        page = visit(f"/learn?lesson={lesson}", viewport={"width": 1280, "height": 720})
        chart(page, lesson)
        expect(page.get_by_role("link", name="Next:")).to_be_in_viewport(ratio=1)
        page.close()
