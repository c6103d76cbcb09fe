import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.conftest import chart
from tests.browser.steps import go_to, kept, press_train

NAMES = ["<b>*x*</b>", "=1+1 :smile: $a$", "www.example.org -> [a](b) :red[c]"]


def download(page, button):
    with page.expect_download() as started:
        button.click()
    return started.value.path()


@pytest.mark.slow
def test_train_plays_replays_saves_and_is_the_users_alone(visit):
    page = visit("/", motion="no-preference")
    page.get_by_role("button", name="Play Fig. 3").click()
    expect(kept(page)).to_be_visible()
    figure = chart(page, "training")
    figure.get_by_role("button", name="Pause").click()
    figure.get_by_role("slider").fill("0")
    expect(figure.locator("output")).to_have_text("Step 0 · 40 of 40 gates open")
    figure.get_by_role("button", name="One step on").click()
    expect(figure.locator("output")).to_contain_text("Step 1 ")
    figure.get_by_role("slider").fill("40")
    figure.get_by_role("button", name="Play").click()
    expect(figure.locator("output")).to_contain_text("Step 300 ")
    drawing = download(page, figure.get_by_role("button", name="SVG")).read_text(encoding="utf-8")
    assert "Fisher ratio (FDR)" in drawing
    ranking = pd.read_csv(download(page, page.get_by_role("button", name="Download the ranking")))
    assert sorted(ranking["feature"][:2].str[:2]) == ["x1", "x2"]

    page.reload()
    expect(kept(page)).to_contain_text(ranking["feature"][0])
    stranger = visit("/" + page.url.split("/", 3)[3])
    expect(stranger.get_by_text("Press Train")).to_be_visible()
    expect(kept(stranger)).to_have_count(0)


@pytest.mark.slow
def test_uploaded_names_stay_text_and_stay_with_their_user(visit, tmp_path):
    rows = [f"S{i},{'ab'[i % 2]},{i % 2 + i / 50},{i * 7 % 5},{i * 3 % 7}" for i in range(24)]
    upload = tmp_path / "mine.csv"
    upload.write_text("\n".join([",".join(["sample", "class", *NAMES]), *rows]))
    page = visit("/data")
    page.locator("input[type=file]").first.set_input_files(upload)
    expect(page.get_by_role("link", name="24 samples × 3 features")).to_be_visible()
    go_to(page, "Train")
    press_train(page)
    shown = kept(page).inner_text().replace("\u2060", "")
    assert all(name in shown for name in NAMES)
    expect(chart(page, "training").locator(".annotation-text").last).to_have_text(NAMES[0])
    expect(visit("/train").get_by_role("link", name="XOR1")).to_be_visible()
