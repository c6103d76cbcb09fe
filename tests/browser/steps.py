"""What a user does in the browser."""

from playwright.sync_api import expect

from tests.studies import as_csv


def go_to(page, name):
    if name in ("Train", "Learn"):
        page.get_by_text("The method", exact=True).click()
    page.locator(f'a[data-testid^="stTopNav"][href$="/{name.lower()}"]').click()
    expect(page.get_by_role("heading", name=f"{name}:")).to_be_visible()


def upload(page, file, label="Drop your files"):
    box = page.get_by_test_id("stFileUploader").filter(has_text=label)
    box.locator("input[type=file]").set_input_files(file)


def as_file(name, dataset):
    return {"name": name, "mimeType": "text/csv", "buffer": as_csv(dataset)}


def kept(page):
    return page.locator("strong", has_text="Kept: ")


def press_train(page):
    page.get_by_role("button", name="Train", exact=True).click()
    expect(kept(page)).to_be_visible()
