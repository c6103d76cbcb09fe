"""A user at the command line, who follows each message's advice and answers truthfully."""

import io
import re
import shlex
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from typing import Any

import pandas as pd

import efs
from benchmarks.journeys.claims import Ledger
from benchmarks.journeys.lab.assays import REFERENCE_GENES
from benchmarks.journeys.lab.cohorts import Cohort, Lab
from efs.cli import main

Options = dict[str, Any]  # by their keys in the library
NOT_FOR_READING = ("rescale", "drop_absent", "same_sites")
TRANSCRIPT = "commands.txt"


@dataclass(frozen=True)
class Reply:
    code: int
    out: str
    err: str
    options: Options  # with which the command was last given

    @property
    def succeeded(self) -> bool:
        return self.code == 0

    @property
    def table(self) -> pd.DataFrame:
        return pd.read_csv(io.StringIO(self.out), dtype={"predicted": str}, index_col="sample")


@dataclass(frozen=True)
class User:
    lab: Lab
    ledger: Ledger

    def intentions(self, cohort: Cohort) -> Options:
        """Say what no file can: which number is to be predicted, and beyond what."""
        options: Options = {}
        if "value" in cohort.facts:
            options["value"] = cohort.spelling.heading("value")
        if "bmi" in cohort.facts:
            options["covariates"] = [cohort.spelling.heading("bmi")]
        return options

    def command(self, words: list[Any], cohort: Cohort, options: Options) -> Reply:
        """Run `efs` on a cohort's files."""
        first, *others = cohort.files.tables.items()
        words = [*words, first[1], *(f"--table={name}={path}" for name, path in others)]
        if cohort.files.sheet:
            words += ["--labels", cohort.files.sheet]
        for key, value in options.items():
            words += _flags(key, value)
        return self.run([*map(str, words)], options)

    def run(self, words: list[str], options: Options) -> Reply:
        """Run `efs` in this process, which saves its start-up, and write down what it says."""
        with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
            try:
                code = main(words)
            except SystemExit as stopped:  # argparse's, for a flag that this command lacks
                code = 1 if stopped.code else 0
        with (self.lab.folder / TRANSCRIPT).open("a", encoding="utf-8") as file:
            print(f"$ efs {shlex.join(words)}\n{err.getvalue()}{out.getvalue()}", file=file)
        return Reply(code, out.getvalue(), err.getvalue(), options)

    def persist(self, words: list[Any], cohort: Cohort, options: Options) -> Reply:
        """Run a command until it succeeds, or names no way out that this user can take."""
        while not (reply := self.command(words, cohort, options)).succeeded:
            name = "a message names only flags that its command has"
            if not self.ledger.check(name, reply.code == 2, reply.err[-300:]):
                break
            if (options := self._following(reply.err, cohort, options)) == reply.options:
                break
        return reply

    def read(self, cohort: Cohort, options: Options) -> Any:
        """Read the same files through the library."""
        tables = cohort.files.tables
        reading = {key: value for key, value in options.items() if key not in NOT_FOR_READING}
        data = tables if len(tables) > 1 else tables["assay"]
        return efs.read_dataset(data, cohort.files.sheet, **reading)

    def read_persistently(self, cohort: Cohort, options: Options) -> Any:
        options = self.intentions(cohort) | options
        while True:
            try:
                return self.read(cohort, options)
            except ValueError as error:
                if options == (options := self._following(str(error), cohort, options)):
                    raise

    def _following(self, message: str, cohort: Cohort, options: Options) -> Options:
        """Answer the message truthfully; the options stay as they are if that cannot be done."""
        answers = self._answers(cohort)
        named = [flag.replace("-", "_") for flag in re.findall(r"--([a-z-]+)", message)]
        keys = [key for key in named if key in answers and options | answers[key] != options]
        if not keys:
            return options
        unclear = self._unclear(cohort)
        key = next((key for key in keys if key in unclear), keys[0])
        self.ledger.check("only what is unclear is asked", key in unclear, message)
        return options | answers[key]

    def _answers(self, cohort: Cohort) -> dict[str, Options]:
        """Say what the lab knows about its own files, by the flag that would ask for it."""
        spelling = cohort.spelling
        heading = spelling.heading
        facts = cohort.facts
        answers: Options = {
            "samples_in": spelling.choices.samples_in,
            "worksheet": spelling.heading("measured"),
            "decimal": "comma" if spelling.choices.separator == "semicolon" else "point",
            "ct": "yes" if cohort.assay in ("ct", "inverted") else "no",
            "group": heading("subject") if "subject" in facts else "",
            "site": heading("site") if "site" in facts else "",
            "normalise": "none",
            "rescale": True,
            "drop_absent": True,
        }
        if cohort.assay == "ct":
            answers["reference"] = list(REFERENCE_GENES)[: 2 if "housekeeper" in facts else 3]
        if "time" in facts:
            outcome = {"time": heading("time"), "event": heading("status")}
            answers["event_code"] = spelling.status_codes["event"]
            answers["competing"] = spelling.status_codes["other"]
            answers["time_unit"] = spelling.time_unit
            answers["study_time_unit"] = self.lab.spelling.time_unit
            answers["start"] = heading("entry age") if spelling.has_ages else ""
        elif "class" in facts:
            outcome = {"label": heading("class")}
            study = self.lab.spelling.class_codes
            meanings = {code: study[name] for name, code in spelling.class_codes.items()}
            answers["recode"] = {heading("class"): meanings}
        else:
            outcome = {"value": heading("value")}
        whichever = dict.fromkeys(("label", "value", "time", "event"), outcome)
        return {key: {key: value} for key, value in answers.items()} | whichever

    def _unclear(self, cohort: Cohort) -> set[str]:
        """Name the questions that these files leave open, and that it is therefore fair to ask."""
        choices = self.lab.choices
        spelling = cohort.spelling
        is_new = not cohort.facts.index[0].startswith(("S", "F"))
        has_plain_codes = spelling.status_codes["event"] != "2" and choices.outcome == "survival"
        # The other platform lacks the reference genes, though one of them may be a marker.
        lacks_marker = choices.trap == "housekeeper" and cohort.assay != choices.assay
        raised = {
            "label time event value group site": choices.headings == "french",
            # Shares beside a tally could as well be p-values beside counts.
            "worksheet": choices.layout.startswith("two")
            and cohort.tables["assay"].stack().dropna().between(0, 1).mean() > 0.9,
            "event_code": not has_plain_codes or choices.headings == "french",
            "competing": choices.outcome == "competing"
            and spelling.status_codes["event"].isdigit(),
            "ct": cohort.assay == "inverted" or cohort.assay != choices.assay,
            "reference normalise": cohort.assay in ("ct", "inverted") and choices.trap != "none",
            "recode time_unit study_time_unit": spelling.abroad,
            "rescale": is_new and choices.cohort in ("scale", "site"),
            "drop_absent": lacks_marker
            or (is_new and choices.cohort in ("absent", "scale", "platform", "reversed")),
        }
        return {key for keys, is_open in raised.items() if is_open for key in keys.split()}


def _flags(key: str, value: Any) -> list[str]:
    flag = "--" + key.replace("_", "-")
    if value is True:
        return [flag]
    if key == "recode":
        codes = {h: ",".join(map("=".join, meanings.items())) for h, meanings in value.items()}
        return [f"{flag}={heading}:{text}" for heading, text in codes.items()]
    if key in ("site", "group") and not value:
        return [f"--no-{key}"]
    return [f"{flag}={','.join(value) if isinstance(value, list) else value}"]
