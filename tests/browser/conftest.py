"""Driving the dashboard in Chromium.

page = visit("/train")  # a Playwright page, as a new user of the one shared server
chart(page, "training")  # the locator of a chart that has been drawn
"""

import os

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.serving import CHROMIUM, serve

TIMEOUT = int(
    os.environ.get("BROWSER_TIMEOUT", 90_000)
)  # ms; the first fit may have to compile the core
expect.set_options(timeout=TIMEOUT)


def chart(page, name):
    found = page.locator(f'.efs-chart[data-name="{name}"]')
    expect(found.locator(".main-svg").first).to_be_visible()
    return found


@pytest.fixture(scope="session")
def chromium():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="session")
def server(chromium):
    with serve(EFS_KEEP_MB="0") as (url, _):  # or each user would be told of the others' work
        yield url


@pytest.fixture
def visit(chromium, server):
    """Afterwards, checks that no script failed and that nothing was asked of any other host."""
    users, faults = [], []

    def note_if_outside(request):
        if request.url.startswith("http") and not request.url.startswith(server):
            faults.append(request.url)

    def visit(path, motion="reduce", **device):
        device = device or {"viewport": {"width": 1366, "height": 768}}
        users.append(chromium.new_context(reduced_motion=motion, **device))
        page = users[-1].new_page()
        page.set_default_timeout(TIMEOUT)
        page.on("pageerror", faults.append)
        page.on("request", note_if_outside)
        page.goto(server + path)
        return page

    yield visit
    for user in users:
        user.close()
    assert not faults
