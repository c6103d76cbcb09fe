"""Take the unpacked Windows zip from a double click to a kept study. `.ci/windows` runs this."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import expect, sync_playwright

from tests.browser.serving import CHROMIUM

PATIENCE = 900  # seconds; the first start compiles everything
LONGEST_PATH = 150  # Windows allows 260 characters, of which the user's folder takes some
PREFIX = Path(os.environ["WINEPREFIX"])
OPENED = PREFIX / "opened.txt"


def record_what_the_browser_opens():
    browser = PREFIX / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" >"{OPENED}.new" && mv "{OPENED}.new" "{OPENED}"\n')
    browser.chmod(0o755)
    key = r"HKCU\Software\Wine\WineBrowser"
    subprocess.run(["wine", "reg", "add", key, "/v", "Browsers", "/d", browser, "/f"], check=True)


def double_click(app):
    """Give the process, and the address at which it opens the browser."""
    OPENED.unlink(missing_ok=True)
    command = ["wine", "cmd", "/c", "Start MLP-EFS.bat"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    process = subprocess.Popen(command, cwd=app, **pipes)
    subprocess.Popen(["cat"], stdin=process.stdout)
    process.stdin.close()
    for _ in range(PATIENCE):
        time.sleep(1)
        if OPENED.exists():
            return process, OPENED.read_text().strip().removesuffix("/")
        assert process.poll() in (None, 0), "the start failed"
    raise TimeoutError("no browser was opened")


@contextmanager
def running(app):
    process, url = double_click(app)
    try:
        yield url
    finally:
        subprocess.run(["wineserver", "-k"])  # as abrupt as closing the window
        process.wait()


def main(app):
    record_what_the_browser_opens()
    table = app.parent / "leucémie aiguë.csv"
    samples = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 20))).add_prefix("gène")
    samples.iloc[:25, :2] += 3
    samples.insert(0, "class", ["leucémie"] * 25 + ["sain"] * 25)
    samples.rename(index="p{}".format).to_csv(table, index_label="sample", lineterminator="\r\n")

    with sync_playwright() as playwright, socket.socket() as other_program:
        with suppress(OSError):  # the port is taken either way
            other_program.bind(("127.0.0.1", 8501))
            other_program.listen()
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        page.set_default_timeout(1000 * PATIENCE)
        expect.set_options(timeout=1000 * PATIENCE)
        verdict = page.get_by_test_id("stAlertContentSuccess")

        with running(app) as url:
            assert not url.endswith(":8501")
            page.goto(url)
            page.locator("input[type=file]").first.set_input_files(table)
            page.get_by_role("button", name="Find the panel").click()
            said = verdict.inner_text()
            with page.expect_download() as download:
                page.get_by_role("button", name="Download study.zip").click()
            download.value.save_as(app.parent / "étude.zip")
            second, same = double_click(app)
            assert (same, second.wait(PATIENCE)) == (url, 0)

        with running(app) as url:
            page.goto(f"{url}/panel")
            expect(verdict).to_have_text(said, use_inner_text=True)

    study = Path(*["dossier au nom très long"] * 11, "étude.zip")  # over 260 characters
    (app.parent / study).parent.mkdir(parents=True)
    (app.parent / "étude.zip").rename(app.parent / study)
    command = ["wine", "cmd", "/c", r"MLP-EFS\efs.bat", "predict", study, table.name]
    calls = subprocess.run(command, cwd=app.parent, input=b"", capture_output=True, check=True)
    assert calls.stdout.decode().splitlines()[1].startswith("p0,leucémie,")
    longest = max((str(path.relative_to(app.parent)) for path in app.rglob("*")), key=len)
    assert len(longest) <= LONGEST_PATH, longest
    print(f"The zip works under Wine. {said}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
