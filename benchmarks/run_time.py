"""`efs` against the last release, and as tables grow.  python -m benchmarks.run_time [PART ...]

The parts are `release` and `growth`. Run it on an idle machine; it takes about 20 minutes.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median_low
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks.commands import ROOT, Timed, table, timed
from benchmarks.common import show
from tests.browser.serving import CHROMIUM, serve

RELEASE = "78c2c79"  # taken from this clone's history
LEUKEMIA = ROOT / "sample_data" / "leukemia.csv.gz"
TINY = ROOT / "tests" / "data" / "awkward" / "five-features.csv"

Rows = Iterator[tuple[str, str, str, str]]


def done(*args: object, **options: object) -> Timed:
    result = timed(*args, **options)
    assert not result.status, result.last_words
    return result


def against_release(folder: Path) -> Rows:
    def row(measure: str, old: float, new: float) -> tuple[str, str, str, str]:
        return measure, f"{old:.1f} s", f"{new:.1f} s", f"{old / new:.2f}× as fast"

    def both(*args: object, runs: int = 1) -> tuple[Timed, Timed]:
        """The medians of runs in turn."""
        times = [[done(*args, source=source) for source in (folder, ROOT)] for _ in range(runs)]
        old, new = map(median_low, zip(*times, strict=True))
        return old, new

    archive = folder / "release.tar"
    subprocess.run(["git", "archive", "-o", archive, RELEASE, "efs"], cwd=ROOT, check=True)
    shutil.unpack_archive(archive, folder)
    os.environ["NUMBA_CACHE_DIR"] = str(folder / "compiled")
    old, new = both("run", LEUKEMIA)
    yield row("A first `efs run`, of leukemia, with nothing compiled", old.seconds, new.seconds)
    both("run", table(folder, 200, 1500), "--size", 4)  # compiles the rest
    old, new = both("run", LEUKEMIA, runs=3)
    yield row("The same again", old.seconds, new.seconds)
    old, new = both("run", table(folder, 500, 20_000))
    yield row("`efs run` at 500 × 20,000", old.seconds, new.seconds)
    yield row("Its first verdict", old.provisional, new.provisional)
    peaks = (f"{each.peak / 1e6:.0f} MB" for each in (old, new))
    yield "Its peak memory", *peaks, f"{new.peak / old.peak:.2f}× as much"
    old, new = both("inspect", TINY, runs=7)
    yield row("`efs inspect` of a tiny file", old.seconds, new.seconds)
    yield "Fig. 3, from the click, with nothing compiled", "", f"{figure_3(folder):.1f} s", ""


def figure_3(folder: Path) -> float:
    """The click comes as soon as the first screen does."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        with serve(NUMBA_CACHE_DIR=str(folder / "empty")) as (url, _):
            page.goto(url)
            page.get_by_role("button", name="Play Fig. 3").click(timeout=120_000)
            start = time.perf_counter()
            page.locator(".efs-chart .efs-player:not([hidden])").wait_for(timeout=120_000)
            return time.perf_counter() - start


def _designed(folder: Path, n: int, d: int, design: str) -> list[object]:
    """The arguments for a table with sites, with pairs, or cut into two."""
    path = table(folder, n, d)
    if design == "one table":
        return [path]
    frame = pd.read_csv(path, index_col=0)
    if design == "two tables":
        frame.iloc[:, : d // 2].to_csv(folder / "a.csv")
        frame.iloc[:, d // 2 :].to_csv(folder / "b.csv")
        return [folder / "a.csv", "--table", f"b={folder / 'b.csv'}"]
    groups = {"site": np.arange(n) // 2 % 4, "subject": np.arange(n) // 2}[design]
    sheet = pd.DataFrame({"class": frame["class"], design: [f"{design} {k}" for k in groups]})
    sheet.to_csv(folder / "sheet.csv")
    return [path, "--labels", folder / "sheet.csv"]


def growth(folder: Path) -> Rows:
    def run(shape: tuple[int, int], design: str) -> Timed:
        with ProcessPoolExecutor(1) as pool:  # a child's peak memory starts at its parent's
            arguments = pool.submit(_designed, folder, *shape, design).result()
        return done("run", *arguments)

    small = 100, 2000
    run(small, "one table")
    for design in ("one table", "site", "subject", "two tables"):
        a = run(small, design)
        for large in (1000, 2000), (100, 20_000):
            b = run(large, design)
            yield (
                "{}: {:,} × {:,}".format(design, *large),
                *(f"{each.seconds:.0f} s, {each.peak / 1e6:,.0f} MB" for each in (a, b)),
                f"{b.seconds / a.seconds:.1f}× the time, {b.peak / a.peak:.1f}× the memory",
            )


def main(parts: list[str]) -> None:
    with TemporaryDirectory() as folder:
        if "release" in parts:
            columns = ["", "1.1.0", "Today", "Ratio"]
            show("Wall time", pd.DataFrame(against_release(Path(folder)), columns=columns))
        if "growth" in parts:
            columns = ["Design and size", "At 100 × 2,000", "Ten times as large", "Ratio"]
            show("Growth", pd.DataFrame(growth(Path(folder)), columns=columns))


if __name__ == "__main__":
    main(sys.argv[1:] or ["release", "growth"])
