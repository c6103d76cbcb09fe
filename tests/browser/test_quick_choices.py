"""Choices that are made in a real browser, while earlier ones are being read, are all kept."""

import json
import random

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import TIMEOUT
from tests.browser.serving import serve
from tests.ui.tables import FACTS, TABLES


def toggle(page, name, is_on):
    box = page.get_by_test_id("stMultiSelect").filter(has=page.get_by_label("Covariates"))
    if is_on:
        box.get_by_role("button", name=f"Remove {name}").click()
    else:
        box.get_by_role("combobox").fill(name)
        page.get_by_role("option", name=name, exact=True).click()
        # While the list is open, a click only closes it.
        page.get_by_text("Data: What did I load").click()
        expect(page.get_by_role("listbox")).to_have_count(0)


def kept_covariates(folder):
    """Read what the server has really loaded from its kept work."""
    try:
        (desk,) = (json.loads(path.read_text()) for path in folder.glob("v1/browsers/*.json"))
        record = json.loads((folder / f"v1/records/{desk['table']}.json").read_text())
    except (OSError, ValueError):
        return None
    return {*record["table"]["options"]["covariates"]}


@pytest.mark.slow
def test_fifty_rounds_of_quick_choices_lose_none(chromium, tmp_path):
    rng = random.Random(0)
    with serve(module="tests.browser.slow_reads", EFS_DATA_DIR=str(tmp_path)) as (url, _):
        page = chromium.new_page(viewport={"width": 1366, "height": 900})
        page.set_default_timeout(TIMEOUT)
        page.goto(f"{url}/data")
        file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": TABLES[0]}
        page.locator("input[type=file]").set_input_files(file)
        chosen = set()
        for _ in range(50):
            for name in rng.sample(FACTS, rng.randint(2, 3)):
                toggle(page, name, name in chosen)
                chosen ^= {name}
                page.wait_for_timeout(rng.choice([0, 100, 400, 900]))
            for _ in range(TIMEOUT // 200):
                if kept_covariates(tmp_path) == chosen:
                    break
                page.wait_for_timeout(200)
            assert kept_covariates(tmp_path) == chosen
            expect(page.get_by_test_id("stException")).to_have_count(0)
        page.close()
