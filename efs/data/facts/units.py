"""Units of time."""

import re
from functools import lru_cache

from efs.data.vocabulary import Meaning, Mention, words

DAYS = {"hours": 1 / 24, "days": 1, "weeks": 7, "months": 365.25 / 12, "years": 365.25}
DATE = "date"  # the unit of a covariate that holds dates, as a spreadsheet counts their days
_NAMES = {
    "hours": r"hours?|hrs?|stunden|heures|horas",
    "days": r"days?|tagen?|jours?|dias?|giorni|dagen|dage?r?|дни|днеи|天",
    "weeks": r"weeks?|wks?|wochen?|semaines?|semanas?|settimane|weken",
    "months": r"months?|mos?|mths?|mon|monaten?|mois|meses|mesi|maanden|мес\w*|月",
    "years": r"years?|yrs?|jahren?|ans|annees?|anos|anni|jaren|lata?|rok|лет|年",
}
_IN_HEADING = {unit: Mention(rf"\b({names})\b|.{unit}$") for unit, names in _NAMES.items()}
# A single letter is a unit only after a number, or at a heading's end.
_IN_CELL = {unit: Meaning(f"{names}|{unit[0]}") for unit, names in _NAMES.items()}


@lru_cache(maxsize=1 << 10)
def time_unit_of_heading(heading: str) -> str:
    """Empty if it names none. In "5 year survival (days)", the last one counts."""
    for word in reversed(words(heading).split()):
        for unit, mention in _IN_HEADING.items():
            if word in mention:
                return unit
    letter = re.search(r"[(\[]([hdwmy])[)\]]$", heading)
    return unit_of_cell(letter[1]) if letter else ""


def unit_of_cell(text: str) -> str:
    """A unit of time by its English name, and any other as it is written."""
    text = text.removesuffix(" old").rstrip(".")
    return next((unit for unit, names in _IN_CELL.items() if text in names), text)
