"""Learn another platform's scale once, so that its samples can be called one at a time."""

import argparse

from efs.cli import predict
from efs.cli.inputs import require_writable
from efs.cli.saving import save, spare_later_work
from efs.cli.terminal import warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    predict.add_new_samples(parser, ["drop_absent"])
    parser.add_argument("--out", metavar="NEW.zip", required=True, help="the bridged study")


def main(args: argparse.Namespace) -> None:
    from efs.bundle import load_study

    require_writable(args, args.out, "out", args.study)
    study = load_study(args.study)
    dataset, choices = predict.read_new_samples(args, study.own_predictor)
    study = study.bridged(dataset, drop_absent=choices["drop_absent"])
    spare_later_work(args.out, "out", study)
    save(study, args.out)
    assert study.bridge
    warn([*dataset.warnings, *study.bridge.warnings], dataset, args)
    print(*study.bridge.adjustments, sep="\n")
