"""Score a saved study's panel in another cohort."""

import argparse
import json

from efs.cli import predict
from efs.cli.inputs import read_settings, require_writable
from efs.cli.run import add_signatures, add_subgroups, signature_files
from efs.cli.saving import save, spare_later_work
from efs.cli.terminal import warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    predict.add_new_samples(parser, predict.CHOICES)
    add_subgroups(parser)
    add_signatures(parser)
    parser.add_argument("--out", metavar="STUDY.zip", help="save the study with this validation")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def main(args: argparse.Namespace) -> None:
    from efs.bundle import load_study
    from efs.data.signatures import read_signature

    require_writable(args, args.out, "out")
    study = load_study(args.study)
    dataset, choices = predict.read_new_samples(args, study.predictor)
    by = args.by or read_settings(args).get("by", ())
    signatures = [read_signature(file, dataset) for file in signature_files(args)]
    signatures = signatures or read_settings(args).get("signatures", [])
    validation = study.validate(dataset, **choices, by=by, signatures=signatures)
    if args.out is not None:
        study = study.with_validation(validation)
        spare_later_work(args.out, "out", study)
        save(study, args.out)
    warn(validation.warnings, study.predictor.source, args)
    print(json.dumps(validation.summary(), indent=2) if args.json else validation.sentence)
