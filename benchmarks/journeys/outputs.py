"""What a study gave its user, read from its JSON and its zip as any other program would."""

import io
import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from html import unescape
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import pandas as pd

import efs
from benchmarks.journeys.lab.cohorts import Cohort, Lab
from benchmarks.journeys.user import Options
from efs.study.study import Study

_SENTENCE_END = re.compile(r"(?<=[.?])\s+(?=[A-Z0-9'q]|panel\.csv)")


@dataclass(frozen=True)
class Outputs:
    lab: Lab
    cohort: Cohort  # the study's own
    options: Options  # by which it was read
    settings: dict[str, Any]
    summary: dict[str, Any]
    path: Path
    opposed: tuple[str, ...] = field(default=(), kw_only=True)  # markers that a bridge left out

    def member(self, name: str) -> bytes | None:
        with ZipFile(self.path) as archive:
            return archive.read(name) if name in archive.namelist() else None

    def csv(self, name: str) -> pd.DataFrame:
        named = ("class", "predicted", "higher_in") if self.lab.choices.kind == "classes" else ()
        return pd.read_csv(io.BytesIO(self.member(name)), dtype=dict.fromkeys(named, str))

    @cached_property
    def predictions(self) -> pd.DataFrame:
        return self.csv("predictions.csv")

    @cached_property
    def ranking(self) -> pd.DataFrame:
        return self.csv("ranking.csv").set_index("feature")

    @cached_property
    def markers(self) -> pd.DataFrame:
        return self.csv("panel.csv").set_index("feature")

    @cached_property
    def read(self) -> dict[str, Any]:
        """How settings.json says that the files were read and prepared."""
        return json.loads(self.member("settings.json"))["read"]

    @cached_property
    def opened(self) -> Study:
        """The saved study, for the few claims that only the library can show."""
        return efs.load_study(self.path)

    @property
    def model_kind(self) -> str:
        return self.opened.panel.model.kind

    @cached_property
    def curves(self) -> pd.DataFrame:
        """Sizes × methods, with the panel's own method first."""
        table = self.csv("curves.csv")
        wide = table.pivot(index="features", columns="method", values=self.summary["measure"])
        return wide[table["method"].unique()]

    @cached_property
    def analysed(self) -> pd.DataFrame:
        """The facts of the samples that should have been analysed."""
        return self.cohort.labelled

    @property
    def panel(self) -> list[str]:
        return self.summary["panel"]

    @property
    def chance(self) -> float:
        if (kind := self.lab.choices.kind) != "classes":
            return 0 if kind == "value" else 0.5
        table = self.predictions  # a small site may lack a class
        return table["weight"] @ (1 / table.groupby("block")["class"].transform("nunique"))

    @property
    def positive(self) -> str | None:
        """The class to detect, as the lab calls it."""
        names = {code: name for name, code in self.cohort.spelling.class_codes.items()}
        return names[self.summary["test"]["positive"]] if "test" in self.summary else None

    @cached_property
    def html(self) -> str:
        """The report's body."""
        return self.member("report.html").decode().split("</style>")[1].split("<script")[0]

    @cached_property
    def report(self) -> list[str]:
        """Its sentences and its tables' rows of two cells, without the list of references."""
        body = re.sub(
            r'<ol class="note references">.*?</ol>|<table(?: class="checklist")?>.*?</table>',
            "",
            self.html,
            flags=re.S,
        )
        blocks = re.findall(r"<(p|li|figcaption|tr)\b[^>]*>(.*?)</\1>", body, re.S)
        texts = (re.sub("<[^>]+>", "", text.replace("</td><td>", ": ")) for _, text in blocks)
        return [each for text in texts for each in sentences_of(unescape(text))]

    @cached_property
    def figures(self) -> dict[str, Any]:
        """The report's charts by name, without their numbers."""
        page = self.member("report.html").decode()
        saved = re.search(r'id="figures">(.*?)</script>', page, re.S)[1]
        return {each["name"].split("-", 2)[2]: each for each in json.loads(saved)}

    def grid(self, corner: str) -> pd.DataFrame:
        """Return the report's table that has this first heading, as text, by its first column."""
        table = re.search(f"<thead><tr><th>{corner}</th>.*?</table>", self.html, re.S)[0]
        headings, *rows = (
            [
                unescape(re.sub("<[^>]+>", "", cell))
                for cell in re.findall("<t[hd]>(.*?)</t[hd]>", row)
            ]
            for row in table.split("<tr>")[1:]
        )
        return pd.DataFrame(rows, columns=headings).set_index(corner)


def sentences_of(text: str) -> list[str]:
    """Citations and the numbers of figures are taken out."""
    text = re.sub(r" \[\d+\]|^(Figure|Table) \d+\. ", "", " ".join(text.split()))
    return _SENTENCE_END.split(text)
