"""The dashboard as its users feel it, in real browsers on one server of its own.

python -m benchmarks.classroom [--clients 30]

Run it on an idle Linux machine.
"""

import argparse
import asyncio
import os
import re
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.async_api import Browser, Page, async_playwright, expect

from tests.browser.serving import CHROMIUM, serve

PATIENCE = 600_000  # ms
SAMPLES = 1000
FEATURES = 60_000
CHART = ".efs-chart .main-svg"
RESULT = "[data-testid=stMetric]"

# Timed inside the page, where the script that drives thirty browsers adds no delay.
CLICK_AND_TIME = """([target, selectors]) => {
  const began = performance.now();
  const seen = (selector) => new Promise((resolve) => {
    const watcher = new MutationObserver(() => {
      if (!document.querySelector(selector)) return;
      watcher.disconnect();
      resolve((performance.now() - began) / 1000);
    });
    watcher.observe(document.body, { childList: true, subtree: true, attributes: true });
  });
  const times = Promise.all(selectors.map(seen));
  target.click();
  return times;
}"""


async def new_user(browser: Browser, url: str) -> Page:
    # Without motion, for thirty animations on the server's own cores would be all that is timed.
    page = await (await browser.new_context(reduced_motion="reduce")).new_page()
    page.set_default_timeout(PATIENCE)
    await page.goto(url)
    await page.wait_for_function("window.Plotly")
    await expect(page.get_by_text("Getting the training code")).to_have_count(0, timeout=PATIENCE)
    return page


async def press_train(page: Page) -> list[float]:
    """Seconds to the first frame, and to the result."""
    button = await page.get_by_role("button", name="Train", exact=True).element_handle()
    return await page.evaluate(CLICK_AND_TIME, [button, [CHART, RESULT]])


async def one_at_a_time(browser: Browser, url: str) -> None:
    times = []
    for _ in range(5):
        page = await new_user(browser, f"{url}/train")
        await asyncio.sleep(1)
        times.append(await press_train(page))
        await page.context.close()
    first_frame, result = np.median(times, axis=0)
    print(f"One user, median of 5: first frame {first_frame:.2f} s, result {result:.2f} s")


async def all_at_once(browser: Browser, url: str, clients: int, pid: int) -> None:
    pages = [await new_user(browser, f"{url}/train") for _ in range(clients)]
    before = processor_seconds(pid)
    waits = np.array(await asyncio.gather(*map(press_train, pages)))[:, 1]
    kept = [await page.get_by_text("Kept: ").inner_text() for page in pages]
    right = sum("x1" in text and "x2" in text for text in kept)
    print(
        f"{clients} users at once: {right} got x1 and x2; waits of {waits.min():.1f} s (least), "
        f"{np.median(waits):.1f} s (median), {waits.max():.1f} s (most)"
    )
    # The browsers share the server's cores, so the waits are longer than a real classroom's.
    print(f"  The server's own share of that: {processor_seconds(pid) - before:.1f} s of processor")
    await asyncio.gather(*(page.context.close() for page in pages))


async def with_a_large_table(browser: Browser, url: str) -> None:
    page = await new_user(browser, f"{url}/train")  # an empty Data page has no chart to wait for
    await page.goto(f"{url}/data")
    with tempfile.TemporaryDirectory() as folder:
        await page.locator("input[type=file]").first.set_input_files(large_table(Path(folder)))
        await page.get_by_role("link", name=f"{FEATURES:,} features").wait_for()
    await time_pages(page, "just loaded")
    await open_page(page, "train")
    first_frame, result = await press_train(page)
    print(f"  Train: first frame {first_frame:.1f} s, result {result:.1f} s")
    await time_pages(page, "after training")


def large_table(folder: Path) -> Path:
    values = np.random.default_rng(0).standard_normal((SAMPLES, FEATURES), np.float32)
    values[::2, :20] += 1
    table = pd.DataFrame(values).add_prefix("gene ")
    table.insert(0, "class", np.resize(["case", "control"], SAMPLES))
    table.to_parquet(folder / "large.parquet", use_dictionary=False)
    return folder / "large.parquet"


async def time_pages(page: Page, when: str) -> None:
    names = ("explore", "compare", "train", "panel", "predict", "learn", "data")
    times = [f"{name} {await open_page(page, name):.2f} s" for name in names]
    print(f"  {SAMPLES:,} × {FEATURES:,}, {when}: {', '.join(times)}")


async def open_page(page: Page, name: str) -> float:
    await asyncio.sleep(2)
    if name in ("train", "learn"):
        await page.get_by_text("The method", exact=True).click()
    link = page.locator(f'a[data-testid^="stTopNav"][href$="/{name}"]').last
    began = time.perf_counter()
    await link.dispatch_event("click")
    await page.wait_for_function(
        """(title) => document.querySelector("[data-test-script-state=notRunning] h3")
            ?.textContent.startsWith(title)""",
        arg=name.title(),
    )
    return time.perf_counter() - began


def processor_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def print_peak_memory(pid: int) -> None:
    peak = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]
    print(f"  The server's peak memory so far: {int(peak) / 1024:,.0f} MB")


async def main(clients: int) -> None:
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM)
        with serve("--logger.hideWelcomeMessage=true") as (url, server):
            await one_at_a_time(browser, url)
            print_peak_memory(server.pid)
            await all_at_once(browser, url, clients, server.pid)
            print_peak_memory(server.pid)
            print("One user with a large table:")
            await with_a_large_table(browser, url)
            print_peak_memory(server.pid)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=30)
    asyncio.run(main(parser.parse_args().clients))
