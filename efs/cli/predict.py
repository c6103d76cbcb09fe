"""Predict new samples with a saved study; prints CSV."""

import argparse
import sys

from efs.cli import inputs
from efs.cli.terminal import warn
from efs.errors import flag

_READING_FLAGS = ("label", "samples_in", "worksheet", "id_column", "decimal")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", metavar="STUDY.zip", help="from `efs run --out` or the dashboard")
    parser.add_argument("data", metavar="DATA", help="the new samples")
    for name in _READING_FLAGS:
        parser.add_argument(flag(name), help=inputs.OPTION_FLAGS[name])


def main(args: argparse.Namespace) -> None:
    from efs.bundle import load_study
    from efs.data.export import to_csv
    from efs.data.options import ReadOptions
    from efs.data.reading import read_samples

    study = load_study(args.study)
    options = ReadOptions(**{name: getattr(args, name) for name in _READING_FLAGS})
    dataset = read_samples(args.data, study.source.features, options=study.source.reading(options))
    prediction = study.predict(dataset)
    warn([*dataset.warnings, *prediction.warnings])
    if prediction.score is not None:
        outcome = study.design.outcome
        score = f"{outcome.shown(prediction.score)} on {prediction.scored:,} labelled samples"
        print(f"{outcome.measure_title}: {score}.", file=sys.stderr)
    sys.stdout.write(to_csv(prediction.table))
