"""Run journeys from a range of seeds, and print each false claim with a command to replay it."""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.journeys.claims import Ledger
from benchmarks.journeys.journey import travel
from benchmarks.journeys.lab.choices import BLOCK, FACTORS, Choices, is_possible
from benchmarks.journeys.lab.cohorts import Lab
from benchmarks.journeys.tally import Tally
from benchmarks.journeys.user import TRANSCRIPT


def journey(seed: int, fixed: dict[str, str], kept: Path | None) -> Ledger:
    with TemporaryDirectory() as scratch:
        folder = kept.resolve() / str(seed) if kept else Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / TRANSCRIPT).unlink(missing_ok=True)
        return travel(Lab(seed, Choices.of(seed, fixed), folder))


def main() -> int:
    factors = (f"  {factor}: {', '.join(levels)}" for factor, levels in FACTORS.items())
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(["factors and their levels:", *factors]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--first-seed", type=int, default=0, metavar="N")
    text = f"how many journeys; {BLOCK} from a multiple of {BLOCK} cover every pair of choices"
    parser.add_argument("--count", type=int, default=BLOCK, metavar="K", help=text)
    text = f"keep each journey's files, with its commands and their output in {TRANSCRIPT}"
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help=text)
    parser.add_argument(
        "--choose",
        action="append",
        default=[],
        choices=[f"{factor}={level}" for factor, levels in FACTORS.items() for level in levels],
        metavar="FACTOR=LEVEL",
        help="make this choice in every journey",
    )
    args = parser.parse_args()

    seeds = range(args.first_seed, args.first_seed + args.count)
    fixed = dict(choice.split("=") for choice in args.choose)
    if len(fixed) < len({*args.choose}) or not is_possible(fixed):
        parser.error(f"no journey has {' and '.join(args.choose)}")
    tally = Tally(seeds, fixed)
    os.environ["LOKY_MAX_CPU_COUNT"] = "1"  # the journeys fill the cores already
    with ProcessPoolExecutor() as pool:
        ledgers = pool.map(partial(journey, fixed=fixed, kept=args.keep), seeds)
        for seed, ledger in zip(seeds, ledgers, strict=True):
            for text in tally.add(seed, ledger):
                print(text, flush=True)
    print(*tally.judge_rates(), *tally.expectations(), sep="\n")
    print(f"{len(seeds)} journeys, {tally.checked} claims checked, {len(tally.false)} false")
    return 1 if tally.false else 0


if __name__ == "__main__":
    raise SystemExit(main())
