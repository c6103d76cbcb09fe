import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.simulated import shifted_classes
from efs.data.tidy import tidy_frame
from tests.browser.steps import go_to, upload
from tests.data.files import BY_GENE, LABELS, SAMPLES, text


@pytest.mark.slow
def test_an_invented_layout_is_loaded_by_marking_its_cells(visit):
    rows = [[7, 1, 2], ["", "", *SAMPLES], ["", "class", *LABELS], [3, 4, *range(8)]]
    rows += [[0.5, *row, 1, 2] for row in BY_GENE]
    page = visit("/data")
    upload(page, {"name": "odd.txt", "mimeType": "", "buffer": text(rows).encode()})
    page.get_by_role("button", name="Mark the cells").click()
    marks = {"First value": "C5", "Header row": "2", "Column of ids": "B", "Last value": "J9"}
    for label, mark in marks.items():
        page.get_by_role("textbox", name=label).fill(mark)
        page.keyboard.press("Enter")
    page.get_by_role("button", name="Read these cells").click()
    expect(page.get_by_role("link", name="8 samples × 5 features")).to_be_visible()


@pytest.mark.slow
def test_covariates_chosen_during_a_slow_read_all_reach_the_study(visit):
    frame = tidy_frame(shifted_classes([30, 30], 8000, 3, seed=1))
    facts = pd.DataFrame({"age": 40 + frame.index * 7 % 30, "stage": frame.index % 3})
    content = pd.concat([facts, frame], axis=1).to_csv(index=False, float_format="%.2f").encode()
    page = visit("/data")
    upload(page, {"name": "wide.csv", "mimeType": "", "buffer": content})
    for name in "age", "stage":
        page.get_by_role("combobox", name="Covariates").fill(name)
        page.get_by_role("option", name=name, exact=True).click()
    page.keyboard.press("Escape")
    go_to(page, "Explore")
    expect(page.get_by_text("allowing for 'age' and 'stage'")).to_be_visible()
