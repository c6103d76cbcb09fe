from playwright.sync_api import expect

from tests.browser.test_study import upload
from tests.data.files import BY_GENE, LABELS, SAMPLES, text


def test_an_invented_layout_is_loaded_by_marking_its_cells(visit):
    rows = [[7, 1, 2], ["", "", *SAMPLES], ["", "class", *LABELS], [3, 4, *range(8)]]
    rows += [[0.5, *row, 1, 2] for row in BY_GENE]
    page = visit("/data")
    upload(page, "Measurements", {"name": "odd.txt", "mimeType": "", "buffer": text(rows).encode()})
    page.get_by_role("button", name="Mark the cells").click()
    marks = {"First value": "C5", "Header row": "2", "Column of ids": "B", "Last value": "J9"}
    for label, mark in marks.items():
        page.get_by_role("textbox", name=label).fill(mark)
        page.keyboard.press("Enter")
    page.get_by_role("button", name="Read these cells").click()
    expect(page.get_by_role("link", name="8 samples × 5 features")).to_be_visible()
