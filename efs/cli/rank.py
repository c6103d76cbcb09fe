"""Rank every feature, using all samples; prints CSV."""

import argparse
import sys
from typing import Literal

from efs.cli import inputs, network_flags
from efs.cli.terminal import progress_bar, warn
from efs.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_arguments(parser)
    parser.add_argument(
        "--method",
        default="efs",
        help="efs (the default), efs-paper, fisher, svm-rfe, elastic-net or forest",
    )
    parser.add_argument("--top", type=int, metavar="N", help="print only the best N")
    parser.add_argument("--stats", action="store_true", help="add each feature's effect, p and q")
    parser.add_argument("--positive", metavar="CLASS", help="of two, the one whose effect is given")
    network_flags.add_arguments(parser, "(default: chosen)")


def main(args: argparse.Namespace) -> None:
    from dataclasses import replace

    import pandas as pd

    from efs.data.audit import audit
    from efs.data.export import to_csv
    from efs.explore.statistics import feature_statistics
    from efs.methods.gated.paper import tuned
    from efs.methods.registry import METHODS, PAPER, available
    from efs.methods.task import NetworkSettings
    from efs.study.fitting.cohort import Cohort
    from efs.study.settings import Settings
    from efs.study.views.findings import unusable_pins
    from efs.typecheck import Count, checked

    checked("--method", args.method, Literal[*METHODS])
    checked("--top", args.top, Count | None)
    saved = network_flags.settings_json(args)
    settings = Settings.from_json(saved | network_flags.given(positive=args.positive))
    # As in a study, the file's "network" is for the paper's method. What is not given is chosen.
    network = saved["network"] if args.method == PAPER else network_flags.network_flags(args)

    dataset = inputs.read_input(args)
    settings = settings.for_features(dataset)
    audited = audit(dataset, settings.pinned)
    warn([*dataset.warnings, *audited.findings], dataset)
    whole = Cohort.of(dataset, audited)
    cohort = whole.constrained(dataset, settings)
    if unusable := {*settings.pinned} - {dataset.features[i] for i in cohort.pinned}:
        warn([unusable_pins(sorted(unusable))])
    if args.method not in (usable := available(cohort.design.outcome)):
        raise InputError(f"{args.method} needs classes. For this outcome use: {', '.join(usable)}.")
    prepared = cohort.prepare(cohort.everyone, settings.seed, NetworkSettings(**network))
    task = prepared.task
    preparation = prepared.preparation
    if args.method == PAPER:
        with progress_bar("Choosing λ1 and h") as progress:
            task = replace(task, settings=tuned(task, progress))
    ranking = METHODS[args.method].rank(task).pinning(cohort.is_pinned(preparation))
    if ranking.explanation:
        print(ranking.explanation, file=sys.stderr)

    order = ranking.order[: args.top]
    if len(order) < (args.top or 0):
        warn([f"{args.top:,} features were asked for, but there are only {len(order):,} to rank."])
    table = {
        "rank": range(1, len(order) + 1),
        "feature": [dataset.features[i] for i in preparation.columns[order]],
        "score": [float(f"{score:.6g}") for score in ranking.scores[order]],
    }
    if args.stats:
        # Of the whole table, as Explore has them: an exclusion must not lower the others' q.
        found = feature_statistics(dataset, whole, settings.positive)
        print(f"{found.sentence} {found.account} Effect: {found.effect_title}.", file=sys.stderr)
        for name in ("effect", "p", "q"):
            table[name] = [float(f"{v:.6g}") for v in found.table[name][preparation.columns[order]]]
        table["symbol"] = [dataset.symbols[i] for i in preparation.columns[order]]
    sys.stdout.write(to_csv(pd.DataFrame(table)))
