"""Show how a file is read, and what is wrong with it."""

import argparse
import json
from collections import Counter
from pathlib import Path

from efs.cli import inputs
from efs.errors import flag


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument(
        "--tidy", metavar="OUT.csv", type=Path, help="write the values as read, one sample a row"
    )


def main(args: argparse.Namespace) -> None:
    from efs.data.audit import audit
    from efs.data.export import tidy_frame, to_csv
    from efs.data.preparation.filters import FEWEST

    dataset = inputs.read_input(args)
    outcome = dataset.design.outcome
    samples, features = dataset.values.shape
    classes = dict(
        Counter(dataset.groups.tolist() if dataset.outcome is None else ()).most_common()
    )
    warnings = [*dataset.warnings, *audit(dataset).findings]
    if args.tidy:
        args.tidy.write_text(to_csv(tidy_frame(dataset)), encoding="utf-8", newline="")
    if args.json:
        summary: dict = {"samples": samples, "features": features, "classes": classes}
        summary |= {"outcome": outcome.kind, "preparation": dataset.preparation}
        summary |= {"missing": dataset.missing, "normalise": dataset.normalise}
        print(json.dumps(summary | {"warnings": warnings}, indent=2))
        return
    print(f"{dataset.name}: {samples:,} samples, {features:,} features")
    counts = ", ".join(f"{name} ({count:,})" for name, count in classes.items())
    if classes:
        print(f"Classes, from '{dataset.label_name}': {counts}")
    else:
        print(f"Outcome: {outcome.kind}, from {' and '.join(dataset.options.outcome_headings)}")
    if code := dataset.options.event_code:
        print(f"The event is: {code}")
    covariates = dataset.design.covariates
    for fact, figure in (
        ({} if classes else outcome.summary()) | (covariates.summary() if covariates else {})
    ).items():
        print(f"{fact}: {figure}")
    if (decided := dataset.decisions) and len(decided.worksheets) > 1:
        print(
            f"Values from '{decided.worksheet}'; --worksheet takes: {', '.join(decided.worksheets)}"
        )
    for option, (proposed, reason) in dataset.proposals.items():
        chosen = getattr(dataset.options, option) or proposed
        why = reason if chosen == proposed else f"Your choice; proposed: {proposed}. {reason}"
        print(f"{flag(option)} {chosen}: {why}")
    for kind, fewest in FEWEST.items():
        if (count := len(dataset.control_values(kind))) >= fewest:
            state = (
                "on" if kind in dataset.options.filters else 'off; see "filters" in the settings'
            )
            print(f"Filter by the {kind} ({count:,}): {state}")
    for warning in warnings:
        print(f"Warning: {warning}")
