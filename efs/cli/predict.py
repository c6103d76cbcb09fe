"""Predict new samples with a saved study; prints CSV."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from efs.cli import inputs
from efs.cli.terminal import warn
from efs.data.options import CHOICES as READING_CHOICES
from efs.errors import Finding, flag

if TYPE_CHECKING:
    from efs.data.dataset import Dataset
    from efs.study.external.predictor import Predictor

CHOICES = {
    "rescale": "standardise each marker within these samples, if they are on another scale",
    "same_sites": "these samples' sites are the study's, where they have the same names",
    "drop_absent": "refit the model without the markers that these samples lack",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_new_samples(parser, CHOICES)
    parser.add_argument(
        "--prevalence",
        type=float,
        metavar="P",
        help="the positive class's share, such as 0.05 (default: the study's)",
    )
    parser.add_argument(
        "--explain",
        action="store_true",
        help="add each sample's place among the study's, and each marker's part in its score",
    )


def add_new_samples(parser: argparse.ArgumentParser, choices: Iterable[str]) -> None:
    parser.usage = "%(prog)s STUDY.zip DATA [FLAGS]"
    parser.add_argument("study", metavar="STUDY.zip", help="from `efs run --out` or the dashboard")
    inputs.add_arguments(parser, needs_data=True)
    for name in choices:
        parser.add_argument(flag(name), action="store_true", help=CHOICES[name])
    parser.add_argument(
        "--study-time-unit",
        choices=READING_CHOICES["time_unit"],
        help="the unit of the study's times, if it names none",
    )


def read_new_samples(
    args: argparse.Namespace, predictor: Predictor
) -> tuple[Dataset, dict[str, Any]]:
    from efs.study.external.reading import read_for
    from efs.typecheck import checked

    saved = inputs.read_settings(args)
    choices = {n: getattr(args, n, False) or checked(n, saved.get(n, False), bool) for n in CHOICES}
    files = {"data": args.data, "labels": args.labels, "symbols": args.symbols}
    files |= {f"table:{name}": file for name, file in inputs.tables_of(args).items()}
    options = inputs.read_options(args)
    options = replace(options, study_time_unit=args.study_time_unit or options.study_time_unit)
    return read_for(predictor.source, files, options), choices


def main(args: argparse.Namespace) -> None:
    import pandas as pd

    from efs.bundle import load_study_or_model
    from efs.data.export import to_csv
    from efs.report.wording import answers_note
    from efs.study.external.alignment import Choices
    from efs.study.external.contributions import contributions
    from efs.study.external.prediction import predict
    from efs.study.study import Study

    study = load_study_or_model(args.study)
    predictor = study.predictor if isinstance(study, Study) else study
    dataset, choices = read_new_samples(args, predictor)
    saved = inputs.read_settings(args).get("prevalence")
    prevalence = saved if args.prevalence is None else args.prevalence
    prediction = predict(predictor, dataset, Choices(**choices), prevalence)
    warn([*dataset.warnings, *prediction.warnings], predictor.source, args)
    if predictor.classes:
        warn([Finding("adjustment", answers_note(prediction.alignment.predictor))])
    if prediction.score is not None:
        outcome = predictor.outcome
        score = (
            f"{outcome.shown(prediction.score)} on {len(prediction.truth.rows):,} labelled samples"
        )
        print(f"{outcome.measure_title}: {score}.", file=sys.stderr)
    table = prediction.table
    if args.explain:
        reasons = contributions(prediction).table(study if isinstance(study, Study) else None)
        table = pd.concat([table, reasons.round(4)], axis=1)
    sys.stdout.write(to_csv(table))
