"""The stated limits, under a cap on memory and time.  python -m benchmarks.limits [WORD]

A word, such as 50,000, picks the cases that have it. It fails if any case does.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.commands import table, timed
from benchmarks.common import show

MEMORY = 6 * 10**9
SECONDS = 900
SURVIVAL = ("--time", "time", "--event", "event")
# The command, the table, further flags, and the words of the refusal if there should be one.
CASES = {
    "A study of 1,000 × 60,000": ("run", (1000, 60_000), (), ""),
    "A study of 50,000 × 5": ("run", (50_000, 5), (), ""),
    "A study of 50,000 × 5, survival": ("run", (50_000, 5, "survival"), SURVIVAL, ""),
    "A study of 50,000 × 5, a value": ("run", (50_000, 5, "value"), ("--value", "value"), ""),
    "A study of 100 classes, 1,000 × 100": ("run", (1000, 100, "class", 100), (), ""),
    "A study of 50 × 999,998": ("run", (50, 999_998), (), ""),
    "Reading 100 million cells, 50,000 × 1,997": ("inspect", (50_000, 1997), (), ""),
    "50,001 samples": ("run", (50_001, 5), (), "the limit is 50,000"),
    "101 classes": ("run", (1010, 5, "class", 101), (), "100"),
    "Over 100 million cells": ("run", (1000, 100_001), (), "the limit is 100,000,000"),
}


def main(word: str = "") -> None:
    rows = []
    failed = False
    for name, (command, shape, flags, refusal) in CASES.items():
        if word in name:
            with TemporaryDirectory() as folder:
                (settings := Path(folder, "settings.json")).write_text(json.dumps({"repeats": 1}))
                saving = ("--settings", settings, "--out", Path(folder, "study.zip"))
                args = command, table(Path(folder), *shape), *flags, *saving * (command == "run")
                result = timed(*args, seconds=SECONDS, memory=MEMORY)
            held = result.status == 2 * bool(refusal) and refusal in result.last_words
            end = ("refused" if refusal else "done") if held else f"FAILED: {result.last_words}"
            rows.append((name, end.strip(), f"{result.seconds:.0f}", f"{result.peak / 1e9:.1f}"))
            print(*rows[-1], file=sys.stderr)
            failed |= not held
    show("At the limits", pd.DataFrame(rows, columns=["Case", "End", "Seconds", "Peak, GB"]))
    sys.exit(failed)


if __name__ == "__main__":
    main(*sys.argv[1:])
