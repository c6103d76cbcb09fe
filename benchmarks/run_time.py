"""`efs` against the last release, and as tables grow.  python -m benchmarks.run_time [PART ...]

The parts are `commands`, `dashboard` and `growth`. Processor time stands beside wall time, which
means little unless the machine is idle. All three take about 20 minutes.
"""

import gzip
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks.classroom import processor_seconds
from benchmarks.commands import ROOT, Timed, environment_for, table, timed
from benchmarks.common import show
from tests.browser.serving import CHROMIUM, serve

RELEASE = "bf052eb"  # taken from this clone's history
LEUKEMIA = ROOT / "sample_data" / "leukemia.csv.gz"
TINY = ROOT / "tests" / "data" / "awkward" / "five-features.csv"

SHAPES = (400, 15_000), (500, 20_000)
COLUMNS = ["", "Wall time", "Processor time", "Peak memory"]

Rows = Iterator[Sequence[str]]


def done(*args: object, **options: object) -> Timed:
    result = timed(*args, **options)
    assert not result.status, result.last_words
    return result


def unpacked_release(folder: Path) -> Path:
    archive = folder / "release.tar"
    subprocess.run(["git", "archive", "-o", archive, RELEASE], cwd=ROOT, check=True)
    shutil.unpack_archive(archive, folder / "release")
    return folder / "release"


def compared(measure: str, old: Sequence[float], new: Sequence[float]) -> list[str]:
    """Each release gives its wall time, its processor time and perhaps its peak memory."""
    times = zip(old[:2], new[:2], strict=True)
    cells = [f"{a:.2f} s, then {b:.2f} s: {a / b:.2f}× as fast" for a, b in times]
    if len(old) > 2:
        cells.append(f"{new[2] / 1e6:,.0f} MB: {new[2] / old[2]:.2f}× as much")
    return [measure, *cells, ""][: len(COLUMNS)]


def commands(folder: Path, release: Path) -> Rows:
    def both(measure: str, *args: object, runs: int = 1) -> list[str]:
        """Take the medians of runs in turn. Each release has a study.zip of its own."""

        def run(source: Path) -> Sequence[float]:
            own = folder / f"{source == release}.zip"
            return done(*(own if arg == "study.zip" else arg for arg in args), source=source)[:3]

        return compared(measure, *np.median([[run(release), run(ROOT)] for _ in range(runs)], 0))

    with gzip.open(LEUKEMIA, "rt") as lines:
        (one_sample := folder / "one.csv").write_text(next(lines) + next(lines))
    (no_rivals := folder / "no-rivals.json").write_text(json.dumps({"methods": []}))

    yield both("A first `efs run`, of leukemia, with nothing compiled", "run", LEUKEMIA)
    both("This compiles the rest.", "run", table(folder, 200, 1500), "--out", "study.zip")
    yield both("`efs run --out` of leukemia", "run", LEUKEMIA, "--out", "study.zip", runs=3)
    yield both("`efs predict` of one sample", "predict", "study.zip", one_sample, runs=5)
    yield both("`efs inspect` of a tiny file", "inspect", TINY, runs=5)
    for n, d in SHAPES:
        path = table(folder, n, d)
        yield both(f"`efs run` at {n} × {d:,}", "run", path)
        yield both("The same without rivals", "run", path, "--settings", no_rivals)


def dashboard(folder: Path, release: Path) -> Rows:
    def clicks(source: Path, path: Path) -> dict[str, list[float]]:
        done("run", table(folder, 200, 1500), source=source)  # compiles
        command = [sys.executable, "-P", ROOT / "benchmarks" / "clicks.py", path]
        environment = environment_for(source)
        return json.loads(subprocess.check_output(command, cwd=source, env=environment))

    sources = release, ROOT
    yield compared("Fig. 3, with nothing compiled", *map(figure_3, sources))
    path = table(folder, *SHAPES[-1])
    old, new = (clicks(source, path) for source in sources)
    for name in sorted(old.keys() & new.keys(), key=lambda name: -old[name][1]):
        yield compared(name, old[name], new[name])


def figure_3(source: Path) -> tuple[float, float]:
    """Time the wait and the server's work from the click, which comes with the first screen."""
    with sync_playwright() as playwright, TemporaryDirectory() as empty, chdir(source):
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        page.set_default_timeout(600_000)
        with serve(stdout=subprocess.DEVNULL, NUMBA_CACHE_DIR=empty, PYTHONPATH=str(source)) as (
            url,
            server,
        ):
            page.goto(url)
            page.get_by_role("button", name="Play Fig. 3").click()
            start, before = time.perf_counter(), processor_seconds(server.pid)
            page.locator(".efs-chart .efs-player:not([hidden])").wait_for()
            return time.perf_counter() - start, processor_seconds(server.pid) - before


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
                f"{b.seconds:.0f} s: {b.seconds / a.seconds:.1f}×",
                f"{b.processor:.0f} s: {b.processor / a.processor:.1f}×",
                f"{b.peak / 1e6:,.0f} MB: {b.peak / a.peak:.1f}×",
            )


def main(parts: list[str]) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        release = unpacked_release(folder)
        os.environ["NUMBA_CACHE_DIR"] = str(folder / "compiled")
        tables = {
            "commands": (f"Commands: {RELEASE}, then today", commands(folder, release)),
            "dashboard": (f"The dashboard: {RELEASE}, then today", dashboard(folder, release)),
            "growth": ("Ten times as large as 100 × 2,000", growth(folder)),
        }
        for title, rows in (tables[part] for part in parts or tables):
            show(title, pd.DataFrame(rows, columns=COLUMNS))


if __name__ == "__main__":
    main(sys.argv[1:])
