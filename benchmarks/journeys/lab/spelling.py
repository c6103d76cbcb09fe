"""Files as a lab writes them: their layout, separator, headings, codes and units."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.journeys.lab.choices import Choices

_HEADINGS = pd.DataFrame(
    {
        "sample": ("sample", "Sample ID", "Échantillon"),
        "class": ("class", "Diagnosis", "Diagnostic"),
        "value": ("value", "LDL", "Glycémie"),
        "time": ("time", "DSS_TIME", "Suivi"),
        "entry age": ("age_entry", "Age at enrolment", "Âge à l'inclusion"),
        "exit age": ("age_exit", "Age at last contact", "Âge à la sortie"),
        "status": ("event", "DSS_STATUS", "Statut"),
        "subject": ("subject", "Patient ID", "Patient"),
        "site": ("site", "Centre", "Hôpital"),
        "visit": ("visit", "Timepoint", "Visite"),
        "order": ("injection_order", "Injection No", "Ordre de passage"),
        "bmi": ("bmi", "BMI", "IMC"),
        "age": ("age", "Age", "Âge"),
        "sex": ("sex", "Sex", "Sexe"),
        "hiv": ("hiv_status", "HIV", "VIH"),
        "fact": ("fact", "Attribute", "Champ"),
        "entry": ("entry", "Value", "Valeur"),
        "measured": ("level", "Reading", "mesure"),
        "tally": ("hits", "Spots", "passages"),
    },
    index=["plain", "clinical", "french"],
)
_STATUSES = {
    "words": {"censored": "alive", "event": "dead of disease", "other": "died of other causes"},
    "0 and 1": {"censored": "0", "event": "1", "other": "2"},
    "1 and 2": {"censored": "1", "event": "2", "other": "3"},
}
_OTHER_WORDS = {"control": "healthy", "case": "ill", "adenoma": "polyp", "carcinoma": "cancer"}
_SEPARATORS = {"comma": ",", "tab": "\t", "semicolon": ";"}
DAYS_A_MONTH = 30.4375


@dataclass(frozen=True)
class Files:
    tables: dict[str, Path]
    sheet: Path | None


@dataclass(frozen=True)
class Spelling:
    choices: Choices
    classes: tuple[str, ...]
    abroad: bool = False  # another lab's, with other codes, and days for months

    def of_another_lab(self) -> "Spelling":
        return replace(self, abroad=True)

    def heading(self, column: str) -> str:
        if column == "time" and self.has_ages:
            column = "exit age"
        heading = _HEADINGS.loc[self.choices.headings, column]
        if column in ("entry age", "exit age") or (
            column == "time" and self.choices.units == "in headings"
        ):
            return f"{heading} ({self.time_unit})"
        return heading

    @property
    def has_ages(self) -> bool:
        """Tell whether the ages at entry and exit stand in place of the time."""
        return self.choices.units == "entry and exit"

    @property
    def time_unit(self) -> str:
        return "days" if self.abroad else "months"

    @property
    def class_codes(self) -> dict[str, str]:
        if self.abroad:
            return {name: _OTHER_WORDS[name] for name in self.classes}
        if self.choices.codes == "words":
            return {name: name for name in self.classes}
        first = int(self.choices.codes[0])
        return {name: str(first + k) for k, name in enumerate(self.classes)}

    @property
    def status_codes(self) -> dict[str, str]:
        codes = self.choices.codes
        if self.abroad:
            codes = "0 and 1" if codes == "1 and 2" else "1 and 2"
        return _STATUSES[codes]

    def write(
        self,
        stem: Path,
        facts: pd.DataFrame,
        tables: dict[str, pd.DataFrame],
        gap: str = "",
        short_row: str | None = None,
    ) -> Files:
        """Write the tables, whose cells are numbers or text, with the facts beside them.

        `gap` is what an empty cell of the first table says. The row of `short_row` loses a cell.
        """
        layout = self.choices.layout
        sheet = self._sheet(facts)
        paths = {}
        for number, (name, table) in enumerate(tables.items()):
            frame = table.rename_axis(self.heading("sample"))
            if gap and not number:
                frame = frame.astype(object).where(frame.notna(), gap)
            if self.choices.samples_in == "columns":
                frame = frame.T.rename_axis("feature")
                if layout == "two columns and sheet" and not number:
                    frame = self._with_tallies(frame)
            elif layout != "rows and sheet" and not number:
                frame = sheet.join(frame)
            paths[name] = self._save(frame, stem / name)
            if short_row and not number:
                _shorten(paths[name], frame.index.get_loc(short_row), self._separator)
        if not layout.endswith("sheet"):
            return Files(paths, None)
        if layout == "columns and long sheet":
            sheet = sheet.astype(object).melt(
                var_name=self.heading("fact"), value_name=self.heading("entry"), ignore_index=False
            )
        return Files(paths, self._save(sheet.iloc[::-1], stem / "samples"))

    def _with_tallies(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Put before each sample's values a column of how often each feature was seen."""
        tallies = np.random.default_rng(0).integers(1, 9, frame.shape)
        columns = {}
        for (sample, values), tally in zip(frame.items(), tallies.T, strict=True):
            columns[f"{sample}_{self.heading('tally')}"] = tally
            columns[f"{sample}_{self.heading('measured')}"] = values
        return pd.DataFrame(columns)

    def _sheet(self, facts: pd.DataFrame) -> pd.DataFrame:
        sheet = facts.filter(_HEADINGS.columns).rename_axis(self.heading("sample"))
        if "class" in sheet:
            sheet["class"] = sheet["class"].map(self.class_codes)
        if "time" in sheet:
            sheet["status"] = sheet["status"].map(self.status_codes)
            if self.abroad:
                sheet["time"] = (sheet["time"] * DAYS_A_MONTH).round()
            if self.has_ages:
                # A subject's samples, and copies of a sample, share a time and so an age.
                months = 480 + (facts["time"] * 7919).round() % 360
                entry = (months * (DAYS_A_MONTH if self.abroad else 1)).round()
                sheet.insert(sheet.columns.get_loc("time"), "entry age", entry)
                sheet["time"] = (entry + sheet["time"]).round(1)
            if self.choices.units == "in cells":
                sheet["time"] = sheet["time"].map(
                    lambda time: f"{self._text(time)} {self.time_unit}", na_action="ignore"
                )
        return sheet.rename(columns=self.heading)

    @property
    def _separator(self) -> str:
        return _SEPARATORS[self.choices.separator]

    def _text(self, cell: object) -> object:
        if not isinstance(cell, float) or np.isnan(cell):
            return cell
        text = np.format_float_positional(cell, trim="-")
        return text.replace(".", ",") if self._separator == ";" else text

    def _save(self, frame: pd.DataFrame, stem: Path) -> Path:
        stem.parent.mkdir(exist_ok=True)
        if self.choices.layout == "workbook":
            frame.to_excel(path := stem.with_suffix(".xlsx"), engine="xlsxwriter")
            return path
        path = stem.with_suffix(".tsv" if self._separator == "\t" else ".csv")
        # As Excel saves it on a French Windows.
        encoding = "cp1252" if self._separator == ";" else "utf-8"
        frame.map(self._text).to_csv(path, sep=self._separator, encoding=encoding)
        return path


def _shorten(path: Path, row: int, separator: str) -> None:
    lines = path.read_bytes().splitlines()
    cells = lines[1 + row].split(separator.encode())
    del cells[len(cells) // 3]
    lines[1 + row] = separator.encode().join(cells)
    path.write_bytes(b"\n".join([*lines, b""]))
