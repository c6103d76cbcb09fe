"""Test gene sets, using all samples; prints CSV."""

import argparse
import sys

from efs.cli import inputs
from efs.cli.terminal import warn
from efs.wording import sentences


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_arguments(parser)
    parser.add_argument(
        "--gene-sets", metavar="FILE.gmt", help="your own sets (default: Hallmark and Reactome)"
    )
    parser.add_argument("--positive", metavar="CLASS", help="of two, the one in which a set is up")


def main(args: argparse.Namespace) -> None:
    from efs.biology.sets import shipped_sets
    from efs.data.audit import audit
    from efs.data.export import to_csv
    from efs.explore.statistics import feature_statistics
    from efs.study.fitting.cohort import Cohort
    from efs.study.markers.pathways import pathways_of, read_gene_sets

    saved = inputs.read_settings(args)
    own = args.gene_sets or inputs.file_in_settings(args, "gene_sets")
    sets = read_gene_sets(own) if own else shipped_sets()
    dataset = inputs.read_input(args)
    audited = audit(dataset)
    warn([*dataset.warnings, *audited.findings], dataset)
    positive = args.positive or saved.get("positive")
    found = pathways_of(feature_statistics(dataset, Cohort.of(dataset, audited), positive), sets)
    print(sentences(found.sentence, found.meaning, found.coverage), file=sys.stderr)
    sys.stdout.write(to_csv(found.table))
