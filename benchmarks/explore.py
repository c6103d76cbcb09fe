"""Are q-values right, and is Explore quick?  python -m benchmarks.explore [PART ...]

The parts are discoveries and speed. Run the second on an idle machine.
"""

import asyncio
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.async_api import Page, async_playwright

from benchmarks.classroom import FEATURES, large_table, new_user
from benchmarks.common import show
from benchmarks.simulated import changed, with_outcome
from efs.data.dataset import Dataset
from tests.browser.serving import CHROMIUM, serve
from tests.explore.experiments import experiment, statistics

RUNS = 200
FIRST_SEED = 100_000
TESTED = 1000
CHANGED = 100
DESIGNS = (
    "plain",
    "three",
    "gaps",
    "replicates",
    "paired",
    "covariate",
    "counts",
    "value",
    "survival",
)
# From the click to the frame after the text appears.
TIME_UNTIL = """([target, selector, text]) => new Promise((resolve) => {
  const began = performance.now();
  new MutationObserver((_, watcher) => {
    if (![...document.querySelectorAll(selector)].some((e) => e.textContent.includes(text))) return;
    watcher.disconnect();
    requestAnimationFrame(() => resolve((performance.now() - began) / 1000));
  }).observe(document.body, { childList: true, subtree: true, characterData: true });
  target();
})"""


def simulated(design: str, seed: int) -> Dataset:
    rng = np.random.default_rng(seed)
    differs = np.arange(TESTED) < CHANGED
    if design in ("value", "survival"):
        cause = rng.standard_normal(60)
        X = rng.standard_normal((60, TESTED)) + 0.8 * np.outer(cause, differs)
        return with_outcome(X.astype(np.float32), cause, design, seed)
    data = experiment(design, seed, TESTED, CHANGED)
    if design == "counts":  # as many go up as down
        folds = 2.0 ** np.outer(data.labels == "B", differs * np.resize([1.5, -1.5], TESTED))
        means = rng.lognormal(4, 1.2, TESTED) * folds * rng.lognormal(0, 0.3, (12, 1))
        counts = rng.poisson(means * rng.gamma(8, 1 / 8, means.shape)).astype(np.float32)
        return changed(data, values=counts, kind="counts")
    return data


def discoveries() -> None:
    rows = []
    for design in DESIGNS:
        seeds = range(FIRST_SEED, FIRST_SEED + RUNS)
        found = np.array([statistics(simulated(design, s)).table["q"] < 0.05 for s in seeds])
        false = found[:, CHANGED:].sum(axis=1) / np.maximum(found.sum(axis=1), 1)
        rows.append((design, 100 * false.mean(), 100 * found[:, :CHANGED].mean()))
    columns = ["Design", "False among the discoveries", "True ones found"]
    show(f"At q < 0.05, {RUNS} runs each (%)", pd.DataFrame(rows, columns=columns), 1)


async def _until(page: Page, action: str, selector: str, text: str) -> float:
    script = f"([s, t]) => ({TIME_UNTIL})([() => {action}, s, t])"
    return await page.evaluate(script, [selector, text])


async def speed() -> None:
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM)
        with (
            serve("--logger.hideWelcomeMessage=true") as (url, _),
            tempfile.TemporaryDirectory() as folder,
        ):
            page = await new_user(browser, f"{url}/data")
            await page.locator("input[type=file]").first.set_input_files(large_table(Path(folder)))
            await page.get_by_role("link", name=f"{FEATURES:,} features").wait_for()
            link = "[...document.querySelectorAll('a[href$=\"/explore\"]')].at(-1).click()"
            for when in ("at once after loading", "again"):
                seconds = await _until(page, link, "[data-name=volcano] .ytitle", "log10")
                print(f"Explore opens, {when}: {seconds:.2f} s")
                await asyncio.sleep(2)
                if when != "again":
                    await page.get_by_test_id("stTopNavLink").filter(has_text="Panel").last.click()
                    await asyncio.sleep(2)
            times = []
            for feature in range(1000, 1009):
                pick = f"efsCharts.charts.get('volcano').pick([{{customdata: {feature}}}])"
                times.append(await _until(page, pick, "strong", f"gene {feature}"))
                await asyncio.sleep(1)
            print(f"A click is answered in {np.median(times):.2f} s (most: {max(times):.2f} s)")


if __name__ == "__main__":
    parts = {"discoveries": discoveries, "speed": lambda: asyncio.run(speed())}
    for part in sys.argv[1:] or parts:
        parts[part]()
