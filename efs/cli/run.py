"""Find a panel, and estimate honestly how well it predicts."""

from __future__ import annotations

import argparse
import json
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from efs.cli import inputs, network_flags
from efs.cli.saving import save, spare_later_work
from efs.cli.sections import Parser
from efs.cli.terminal import announce, progress_bar, tell, warn
from efs.errors import InputError
from efs.runtime.atomic import write_output
from efs.wording import listed, sentences

if TYPE_CHECKING:
    from efs.data.dataset import Dataset
    from efs.study.fitting.plan import Plan
    from efs.study.settings import Settings
    from efs.study.study import Study

_COLUMNS_SHOWN = (
    "rank",
    "feature",
    "higher_in",
    "effect_size",
    "correlation",
    "hazard_ratio",
    "q",
    "chosen_by_folds",
)
_SETTINGS = ("size", "splits", "model", "paired", "learning_curve", "by", "consequence")
_ROWS_SHOWN = 12
_WORTH_A_PROVISIONAL = 10  # seconds


def add_arguments(parser: Parser) -> None:
    inputs.add_arguments(parser)
    parser.add_argument("--size", type=int, metavar="D", help="the panel's size (default: chosen)")
    parser.add_argument(
        "--splits",
        choices=["folds", "random", "own", "sites"],
        help="how samples are held out (default: folds); sites leaves out one site at a time",
    )
    parser.add_argument(
        "--model", choices=["network", "linear"], help="linear is a weighted sum (default: network)"
    )
    parser.add_argument(
        "--paired",
        action="store_true",
        default=None,
        help="ask which of a subject's samples is which, and not what a lone sample is",
    )
    parser.add_argument(
        "--candidates", metavar="FILE", help="choose only among the features in this list or table"
    )
    parser.add_argument(
        "--learning-curve",
        action="store_true",
        default=None,
        help="say whether more samples would help",
    )
    add_subgroups(parser)
    add_signatures(parser)
    parser.add_argument("--panel", metavar="FILE", help="make this list of markers the panel")
    parser.add_argument(
        "--consequence",
        action="extend",
        type=lambda names: [name.strip() for name in names.split(",")],
        metavar="A,B",
        help="these columns, or level or missing, follow from the outcome and take no signal away",
    )
    parser.add_argument(
        "--positive", metavar="CLASS", help="which of two classes is to be detected"
    )
    wanted = parser.section_of("--specificity").add_mutually_exclusive_group()
    for name in ("specificity", "sensitivity"):
        text = f"set the threshold for this {name}, such as 0.9"
        wanted.add_argument(f"--{name}", type=float, metavar="S", help=text)
    parser.add_argument(
        "--prevalence",
        type=float,
        metavar="P",
        help="the positive class's share, for probabilities (default: the samples')",
    )
    parser.add_argument(
        "--horizon",
        type=float,
        metavar="TIME",
        help="for survival: the time by which a risk is given",
    )
    parser.add_argument("--out", metavar="STUDY.zip", help="save the report, tables and model")
    parser.add_argument("--model-out", metavar="MODEL.zip", help="save the model, without samples")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--permutations", type=int, metavar="N", help="add a permutation test")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on your own Dask cluster")
    network_flags.add_arguments(parser, "of the paper's method, which is one of the rivals")


def add_subgroups(parser: argparse.ArgumentParser) -> None:
    text = "also score the panel within each subgroup of this column; give it once for each"
    parser.add_argument("--by", action="append", metavar="COLUMN", help=text)


def add_signatures(parser: argparse.ArgumentParser) -> None:
    text = "also score this published list of markers, with any weights; give it once for each"
    parser.add_argument("--signature", action="append", metavar="FILE", help=text)


def signature_files(args: argparse.Namespace) -> list[Path]:
    """List the flags' files, or else those that the settings file names beside itself."""
    if args.signature:
        return [*map(Path, args.signature)]
    given = inputs.read_settings(args).get("signatures")
    if isinstance(given, list) and all(isinstance(each, str) for each in given):
        return [Path(args.settings).parent / each for each in given]
    return []


def main(args: argparse.Namespace) -> None:
    from efs.data.candidates import match_file
    from efs.data.signatures import read_signature
    from efs.study.revising import require_count
    from efs.study.run import plan_study
    from efs.study.settings import TEST, Settings

    # Everything that can be refused is refused before the long part.
    flags = network_flags.given(**{n: getattr(args, n) for n in (*_SETTINGS, *TEST)})
    if {"specificity", "sensitivity"} & {*flags}:  # either flag replaces the file's threshold
        flags = {"specificity": None, "sensitivity": None} | flags
    if candidates := args.candidates or inputs.file_in_settings(args, "candidates"):
        flags["candidates"] = []
    if signatures := signature_files(args):
        flags["signatures"] = []
    if args.panel and args.size:
        raise InputError("The list of --panel sets the panel's size, so leave out --size.")
    settings = Settings.from_json(network_flags.settings_json(args) | flags)
    if args.permutations is not None:
        require_count(args.permutations)
    for option in "out", "model_out":
        inputs.require_writable(args, getattr(args, option), option)
        spare_later_work(getattr(args, option), option)
    if args.out and args.model_out and Path(args.out).resolve() == Path(args.model_out).resolve():
        raise InputError("Give --out and --model-out two names.")
    dataset = inputs.read_input(args)

    if candidates:
        matches = match_file(candidates, dataset)
        if matches.problems:
            warn([f"Some candidates are not used. {matches.problems}"])
        names = tuple(dataset.features[column] for column in matches.columns)
        settings = replace(settings, candidates=names)
    if signatures:
        settings = replace(
            settings, signatures=tuple(read_signature(f, dataset) for f in signatures)
        )
    if args.panel:
        settings = _with_panel(settings, args.panel, dataset)
    study = _finished(plan_study(dataset, settings), args.scheduler, not args.json)
    try:
        if args.permutations:
            study = _tested(study, dataset, args.permutations, args.scheduler)
    except BaseException:  # such as Ctrl-C, or a cluster that is lost
        tell("The permutations were not finished. The study is complete without them.")
        raise
    finally:
        _deliver(study, args)


def _with_panel(settings: Settings, file: str, dataset: Dataset) -> Settings:
    """Pin one usable feature for each of the list's genes, and allow no others."""
    from efs.data.signatures import locate, read_signature
    from efs.study.fitting.plan import Plan
    from efs.study.scoring.signatures import usable_spread

    signature = read_signature(file, dataset)
    found = locate(signature, dataset, usable_spread(Plan.of(dataset, settings).cohort))
    if not found.columns.size:
        raise InputError(f"No marker of {file} is usable in {dataset.name}. Give another list.")
    if missed := [*found.absent, *found.ambiguous, *found.unusable]:
        warn([f"Absent, ambiguous or unusable, and so not in the panel: {listed(missed, 50)}."])
    if signature.weights:
        warn(["The panel's weights are fitted to these data. --signature scores the list's own."])
    pinned = tuple(dataset.features[column] for column in found.columns)
    return replace(settings, pinned=pinned, size=len(pinned))


def _tested(study: Study, dataset: Dataset, count: int, scheduler: str | None) -> Study:
    from efs.study.revising import permutation_seconds, run_permutations

    if count < (fewest := study.fewest_shuffles):
        warn([f"With so few subjects the test decides the signal, so it has {fewest} shuffles."])
    announce(permutation_seconds(study, max(count, fewest)), scheduler)
    with progress_bar("Permutations") as progress:
        return run_permutations(study, dataset, count, progress, scheduler)


def _deliver(study: Study, args: argparse.Namespace) -> None:
    try:
        if args.out is not None:  # first, so that trouble with the terminal cannot cost the study
            save(study, args.out)
        if args.model_out is not None:
            from efs.bundle import model_bytes

            write_output(Path(args.model_out), model_bytes(study))
    finally:
        warn(
            [text for text in study.warnings if args.json or text not in study.caveats],
            study.source,
        )
        for text in [json.dumps(study.summary(), indent=2)] if args.json else _the_rest(study):
            print(text)


def _finished(plan: Plan, scheduler: str | None, in_words: bool) -> Study:
    """Run the study. In words, its verdict and panel are printed before the rivals are run."""
    from efs.runtime.parallel import Workers
    from efs.study.cache import Fits
    from efs.study.fitting.cost import in_parallel
    from efs.study.provisional import Provisional
    from efs.study.run import carry_out
    from efs.study.schedule import Schedule
    from efs.study.views.verdict import provisional

    fits = Fits.for_plan(plan)
    stages = Provisional(plan, fits)
    seconds = in_parallel(Schedule(plan, fits).seconds)
    announce(seconds, scheduler)
    waiting = seconds > _WORTH_A_PROVISIONAL

    with progress_bar("Folds") as progress:

        def report(share: float) -> None:
            nonlocal waiting
            progress(share)
            if waiting and (so_far := stages.newer()):
                waiting = False
                tell(f"{provisional(so_far.settings, plan.settings)} {so_far.sentence}")

        def on_verdict(study: Study) -> None:
            if in_words and study.is_finished:
                with suppress(OSError):  # trouble with the terminal must not cost the study
                    tell(_in_words(study), sys.stdout)

        return carry_out(plan, fits, report, Workers(scheduler), on_verdict)


def _in_words(study: Study) -> str:
    from efs.study.scoring.words import error_in_words
    from efs.study.views.effects import chance_in_words
    from efs.study.views.route import idle_in_words, ratios_in_words, route_in_words
    from efs.study.views.tables import figures_table, panel_table, without_shares_of_pins

    lines = [study.sentence]
    shown = study.design.outcome.shown
    lines += [
        f"{s.name}: {shown(s.score)}{'' if s.counts else ' (one class)'}" for s in study.sites
    ]
    lines += [
        f"{f'{name} alone' if name else 'All tables together'}: {shown(each.estimate)}"
        for name, each in study.tables.items()
    ]
    if study.evaluation.signal:
        if test := study.diagnosis:
            lines.append(f"Positive class: {test.positive}")
        figures = figures_table(test, study.risk, study.forecasts, study.settings.prevalence)
        lines += map(": ".join, figures.to_numpy())
        lines += filter(None, [error_in_words(study.held_out, study.source.units)])
        table = without_shares_of_pins(panel_table(study)).filter(_COLUMNS_SHOWN).head(_ROWS_SHOWN)
        table["q"] = table["q"].map("{:.2g}".format)
        table["feature"] = [study.source.label_of(i) for i in study.panel.features[:_ROWS_SHOWN]]
        shares = table["chosen_by_folds"].map("{:.2f}".format)
        table["chosen_by_folds"] = shares.replace("nan", "pinned")
        table = table.rename(columns={"correlation": study.markers.measure.lower()})
        lines += ["", table.to_string(index=False, float_format="{:.2f}".format)]
        if (more := study.panel.size - _ROWS_SHOWN) > 0:
            lines.append(f"… and {more:,} more, which --out and --json give.")
        lines += ["", chance_in_words(study)]
        lines += filter(None, [ratios_in_words(study), idle_in_words(study), route_in_words(study)])
    return "\n".join(lines)


def _the_rest(study: Study) -> list[str]:
    """Put in words what is found after the verdict."""
    from efs.study.scoring.signature_words import signature_in_words
    from efs.study.views.samples import cohort_in_words, forecast_in_words
    from efs.study.views.verdict import rival_tests

    shown = study.design.outcome.shown
    lines = [str(each) for each in study.caveats if each.code == "rival-wins"]
    if study.evaluation.signal:
        lines += rival_tests(study)
    lines += [signature_in_words(each, study.design) for each in study.signatures]
    if study.p_value is not None and study.evaluation.rule != "permutations":
        lines.append(f"Permutation test: p = {study.p_value:.2g}.")
    if study.learning:
        lines += [f"Trained on {n:,}: {shown(score)}" for n, score in study.learning.points]
        lines.append(sentences(forecast_in_words(study), cohort_in_words(study)))
    return lines
