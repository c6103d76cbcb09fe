"""`efs run` against the first release, and as tables grow.  python -m benchmarks.run_time

Run it on an idle machine. It takes about 40 minutes.
"""

import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import median_low
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.commands import ROOT, Timed, table, timed
from benchmarks.common import DATA, show

FIRST_RELEASE = "8606fad"  # taken from this clone's history
PATIENCE = 15  # times today's seconds, after which the first release is stopped
RUNS = 3  # single ones differ by a quarter on a shared machine
COLON = ROOT / "sample_data" / "colon.csv.gz"
Rows = Iterator[tuple[str, str, str, str]]


def today(*args: object, **options: object) -> Timed:
    result = timed("run", *args, **options)
    assert not result.status, result.last_words
    return result


def against_first_release(folder: Path) -> Rows:
    def row(measure: str, old: Timed, seconds: float, more: str = "") -> tuple[str, str, str, str]:
        assert old.status in (0, -9), old.last_words
        over = "over " if old.status else ""
        gain = f"{over}{old.seconds / seconds:.1f}× faster"
        return measure, f"{over}{old.seconds:.0f} s", f"{seconds:.1f} s{more}", gain

    def both(*args: object) -> tuple[Timed, Timed]:
        """The medians of runs in turn. One that had to be stopped is not tried again."""
        olds = list[Timed]()
        news = list[Timed]()
        for _ in range(RUNS):
            news.append(today(*args))
            if not any(old.status for old in olds):
                olds.append(timed("run", *args, source=folder, seconds=PATIENCE * news[-1].seconds))
        return median_low(olds), median_low(news)

    archive = folder / "release.tar"
    subprocess.run(["git", "archive", "-o", archive, FIRST_RELEASE, "efs"], cwd=ROOT, check=True)
    shutil.unpack_archive(archive, folder)
    for source in (folder, ROOT):  # compiles
        timed("run", table(folder, 200, 1500), source=source)
    old, new = both(table(folder, 500, 20_000))
    yield row("500 × 20,000", old, new.seconds)
    yield row("The provisional verdict there", old, new.provisional)
    old, new = both(DATA / "golub.csv.gz")
    yield row("golub, 72 × 7,129", old, new.seconds)
    old, new = both(table(folder, 10_000, 100))
    yield row("10,000 × 100", old, new.seconds, f", in {new.peak / 1e6:.0f} MB")
    old, new = both(COLON, "--permutations", 99)
    yield row("colon, with 99 permutations", old, new.seconds)


def growth(folder: Path) -> Rows:
    for small, large in [
        ((100, 5000), (1000, 5000)),
        ((5000, 50), (50_000, 50)),
        ((300, 6000), (300, 60_000)),
    ]:
        a, b = (today(table(folder, *shape), pairs=False) for shape in (small, large))
        yield (
            "{:,} × {:,} to {:,} × {:,}".format(*small, *large),
            *(f"{each.seconds:.0f} s, {each.peak / 1e6:,.0f} MB" for each in (a, b)),
            f"{b.seconds / a.seconds:.1f}× the time, {b.peak / a.peak:.1f}× the memory",
        )


def main() -> None:
    with TemporaryDirectory() as folder:
        columns = ["A default `efs run`", "First release", "Today", "Ratio"]
        show("Wall time", pd.DataFrame(against_first_release(Path(folder)), columns=columns))
        columns = ["Ten times the table", "Smaller", "Larger", "Ratio"]
        show("Without the pair screen", pd.DataFrame(growth(Path(folder)), columns=columns))


if __name__ == "__main__":
    main()
