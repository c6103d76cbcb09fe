"""Gene names that a spreadsheet has turned into dates."""

import re
from collections.abc import Iterator

from efs.errors import Finding
from efs.wording import listed

_MONTH = r"(jan|feb|m[aä]r|mrz|apr|may|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\.?"
DATE = re.compile(
    rf"X?\d\d?[-./ ]+{_MONTH}([-./ ]\d{{2,4}})?|(mar|sep|oct|nov|dec|feb|apr)-\d\d"
    r"|\d{4}-\d\d-\d\d( 00:00:00)?|\d\d?/\d\d?/(\d\d){1,2}|\d\d?\.\d\d?\.\d{4}",
    re.IGNORECASE,
)
EXCEL_DAYS = range(36526, 51136)  # 2000 to 2039, as a spreadsheet counts days


def date_findings(features: list[str]) -> Iterator[Finding]:
    names = [name.partition("__")[0] for name in features]
    dates = [name for name in names if DATE.fullmatch(name)]
    numbers = [name for name in names if name.isdecimal() and len(name) < 10]
    if all(int(number) in EXCEL_DAYS for number in numbers) and len(numbers) < len(names) / 2:
        dates += numbers
    if 0 < len(dates) <= 0.8 * len(names):  # features that are all dates are a time series
        yield Finding(
            "dates",
            f"Feature names that look like dates: {listed(dates)}. Spreadsheets turn gene names "
            "such as MARCH1 and SEPT2 into dates, and a date can stand for more than one gene. The "
            "values are sound and are kept under these names; look up the true names before you "
            "use them.",
        )
