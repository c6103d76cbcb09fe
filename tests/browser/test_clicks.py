"""What a click on a chart or table does, and how pages fit a projector and a phone."""

from itertools import pairwise
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import chart
from tests.browser.steps import as_file, go_to, press_train, upload
from tests.studies import FORMULA, MARKUP, awkward_data

PHONE = {"viewport": {"width": 390, "height": 760}, "has_touch": True, "is_mobile": True}


def until_drawn(page):
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def click(mark):
    """Plotly lays a clear sheet over its marks, and answers a click only after a hover."""
    until_drawn(mark.page)
    mark.evaluate("mark => mark.scrollIntoView({ block: 'center' })")
    mark.hover(force=True)
    expect(mark.page.locator(".hoverlayer > g").first).to_be_attached()
    mark.click(force=True)


def click_first_name(table, x):
    until_drawn(table.page)
    table.hover(position={"x": x, "y": 50})
    table.click(position={"x": x, "y": 50}, delay=100)


@pytest.mark.slow
def test_a_feature_or_a_size_is_one_click_away(visit):
    page = visit("/data")
    upload(page, as_file("mine.csv", awkward_data()))
    expect(page.get_by_role("link", name="mine.csv")).to_be_visible()
    go_to(page, "Explore")
    click(chart(page, "volcano").locator(".trace").last.locator(".point").last)
    expect(page.locator("strong", has_text="echo")).to_be_visible()
    page.get_by_text(f"{MARKUP} (r = 0.").click()
    expect(chart(page, "feature-pair").locator(".ytitle")).to_contain_text(MARKUP)
    click_first_name(page.get_by_test_id("stDataFrame"), 25)
    expect(page.locator("strong", has_text=FORMULA)).to_be_visible()
    click(chart(page, "volcano").locator(".trace").last.locator(".point").last)
    expect(page.locator("strong", has_text="echo")).to_be_visible()

    go_to(page, "Compare")
    page.get_by_role("spinbutton", name="Repeats").fill("1")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Compare", exact=True).click()
    expect(page.get_by_text("Averaged over its sizes")).to_be_visible()
    click(chart(page, "curves").locator(".scatterlayer .trace").nth(-2).locator(".point").nth(3))
    expect(page.get_by_text("At 4 features, the curve shows")).to_be_visible()
    page.get_by_role("button", name="Make this the panel").click()
    expect(page.get_by_text("These 4 features tell")).to_contain_text("by eye")
    click_first_name(page.get_by_test_id("stDataFrame").first, 75)
    drawer = page.get_by_role("dialog")
    expect(drawer).to_contain_text("Rank 1 in the study")
    drawer.get_by_role("button", name="Close").click()
    page.wait_for_timeout(1000)  # in which it must not come back
    expect(drawer).to_have_count(0)
    click_first_name(page.get_by_test_id("stDataFrame").first, 75)
    drawer.get_by_role("button", name="Exclude").click()
    expect(drawer.get_by_role("button", name="Excluded")).to_be_visible()
    drawer.get_by_role("button", name="Close").click()
    expect(page.get_by_text("Set by you: 4 as the size;")).to_contain_text("excluded")


@pytest.mark.slow
def test_train_and_a_lesson_fit_a_projector_and_the_path_sets_lambda1(visit):
    page = visit("/learn?lesson=xor&noise=3", viewport={"width": 1280, "height": 720})
    figure = chart(page, "xor")
    for part in (
        page.get_by_role("heading", name="miss XOR"),
        figure,
        page.get_by_test_id("stAlert"),
        page.get_by_text("The class says whether"),
    ):
        expect(part).to_be_in_viewport(ratio=1)
    with page.expect_download() as saved:
        figure.get_by_role("button", name="SVG").click()
    drawing = ElementTree.parse(saved.value.path()).getroot()
    assert int(drawing.get("width")) * 9 == int(drawing.get("height")) * 16
    assert (
        "noise = 3" in "".join(drawing.itertext()) and "noise=3" in saved.value.suggested_filename
    )

    go_to(page, "Train")
    press_train(page)
    for part in chart(page, "training"), page.get_by_test_id("stMetric").last:
        expect(part).to_be_in_viewport(ratio=1)
    page.get_by_role("tab", name="λ1 path").click()
    slider = page.get_by_role("slider", name="Sparsity λ1")
    before = slider.input_value()
    click(chart(page, "lambda1-path").locator(".point").nth(2))
    expect(slider).not_to_have_value(before)  # closing the tab sooner would take the click with it
    page.get_by_role("tab", name="This run").click()
    expect(page.get_by_text("with λ1 = 0.01 and")).to_be_visible()
    click(chart(page, "training").locator(".barlayer .point").last)
    expect(page.get_by_role("dialog")).to_contain_text("noise")


@pytest.mark.slow
def test_on_a_phone_train_comes_into_view_stacked_and_a_swipe_scrolls(visit):
    page = visit("/train", **PHONE)
    page.get_by_role("button", name="Train", exact=True).tap()
    expect(page.get_by_text("Kept: ")).to_be_attached()
    panels = chart(page, "training").locator(".nsewdrag")
    expect(panels.first).to_be_in_viewport()
    boxes = sorted((panel.bounding_box() for panel in panels.all()), key=lambda box: box["y"])
    assert len(boxes) == 5 and all(box["width"] > 240 for box in boxes)
    assert all(a["y"] + a["height"] < b["y"] for a, b in pairwise(boxes))

    before, touch = panels.first.bounding_box()["y"], page.context.new_cdp_session(page)
    for kind, y in ("Start", 160), *(("Move", y) for y in range(170, 320, 10)), ("End", None):
        points = [{"x": 220, "y": y}] if y else []
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    assert panels.first.bounding_box()["y"] > before + 50
