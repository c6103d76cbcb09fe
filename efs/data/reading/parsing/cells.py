"""What a cell holds: a number, text, or one of the ways to say "no value"."""

import re
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from efs.data.options import DecimalMark, NeedsChoice
from efs.data.vocabulary import BLANKS

# UNMEASURED is what stands where a number was meant, such as "<LOD": missing, but worth a word.
EMPTY, MISSING, UNMEASURED, NUMBER, TEXT = range(5)

NOT_MEASURED = re.compile(
    r"[<>≤≥].*|#(div/0!|value!|num!|ref!|name\?|null!)|[+-]?(inf|infinity|∞)|n\.? ?[adq]\.?|n/f"
    r"|(below )?[lu]?lo[dq]|bdl|bl[dq]|bql|oor.*|filtered|undet(ermined|\.)?|not detected|missing"
    r"|no c[tq]|no amp|n/d"
)
TOO_LOW = re.compile(r"[<≤].*|n[./]? ?[dfq]\.?|(below )?l?lo[dq]|bdl|bl[dq]|bql|filtered|not det.*")
FAILED_CT = 999  # as Fluidigm writes it
NO_CYCLE = re.compile(r"undet.*|no (c[tq]|amp)")
MARKS = {"point": (".", ","), "comma": (",", ".")}
PLAIN = r"-?(\d+\{0}?\d*|\{0}\d+)([eE][+-]?\d+)?"
GROUPED = r"[+-]?[1-9]\d{{0,2}}([{1} '’]\d{{3}})+(\{0}\d*)?"
PLAIN_NUMBER = re.compile(r"\+?" + PLAIN.format("."), re.ASCII)
GROUPED_NUMBER = {name: re.compile(GROUPED.format(*marks)) for name, marks in MARKS.items()}


def parse(cells: pa.Array, decimal: DecimalMark) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's number (NaN if it has none) and kind. Plain numbers never pass through Python."""
    mark = MARKS[decimal][0]
    numbers = np.full(len(cells), np.nan)
    kinds = np.full(len(cells), NUMBER, np.uint8)
    cells = pc.ascii_trim_whitespace(cells)
    # A quick guess at which cells are plain numbers; a date such as 2020-01-01 defeats it.
    plain = (_lengths(pc.ascii_ltrim(cells, "0123456789+-eE" + mark)) == 0) & (_lengths(cells) > 0)
    try:
        numbers[plain] = _cast(cells.filter(plain), mark)
    except pa.ArrowInvalid:
        plain = _matches(cells, PLAIN.format(mark))
        numbers[plain] = _cast(cells.filter(plain), mark)

    others = cells.filter(~plain).dictionary_encode()
    if len(others):
        parsed = np.array([_parse_one(text, decimal) for text in others.dictionary.to_pylist()])
        numbers[~plain], kinds[~plain] = parsed[others.indices.to_numpy()].T
    too_large = np.abs(numbers) > np.finfo(np.float32).max
    numbers[too_large] = np.nan
    kinds[too_large] = UNMEASURED
    return numbers, kinds


def find_decimal_mark(cells: pa.Array, separator: str) -> DecimalMark:
    cells = pc.utf8_trim_whitespace(cells)

    def count(pattern: str) -> int:
        return int(_matches(cells, pattern).sum())

    as_point, as_comma = (
        _matches(cells, f"{PLAIN}|{GROUPED}".format(*marks)) for marks in MARKS.values()
    )
    only_point = (as_point & ~as_comma).sum()
    only_comma = (as_comma & ~as_point).sum()
    if only_point or only_comma:
        return "comma" if only_comma > only_point else "point"

    # Every mark is followed by three digits. Small whole numbers beside them suggest thousands.
    points = count(r"-?\d+\.\d{3}")
    commas = count(r"-?\d+,\d{3}")
    mixed = count(r"-?[1-9]\d{0,2}") > max(points, commas) / 4
    if commas > points and separator == ";" and not mixed:
        return "comma"
    if commas > points and separator == "," and mixed:
        return "point"
    if commas > points or (points and mixed and separator != ","):
        example = cells.filter(_matches(cells, r"-?\d+[.,]\d{3}"))[0]
        question = f"In a number such as {example}, the mark may part decimals or thousands."
        raise NeedsChoice(f"{question} Say which is the decimal mark", "decimal", list(MARKS))
    return "point"


def is_number(text: str) -> bool:
    return PLAIN_NUMBER.fullmatch(text) is not None


def _parse_one(text: str, decimal: DecimalMark) -> tuple[float, int]:
    text = unicodedata.normalize("NFKC", text).strip().lower().replace("−", "-").replace("–", "-")
    if text in BLANKS or text == "none":
        return np.nan, MISSING if text else EMPTY
    if NOT_MEASURED.fullmatch(text):
        return np.nan, UNMEASURED
    mark, thousands = MARKS[decimal]
    text = text.removesuffix("%").rstrip()
    if GROUPED_NUMBER[decimal].fullmatch(text):
        text = re.sub(f"[{thousands} '’]", "", text)
    text = text.replace(mark, ".")
    return (float(text.removeprefix("+")), NUMBER) if is_number(text) else (np.nan, TEXT)


def _cast(cells: pa.Array, mark: str) -> np.ndarray:
    if mark != ".":
        cells = pc.replace_substring(cells, mark, ".")
    return cells.cast(pa.float64()).to_numpy()


def _lengths(cells: pa.Array) -> np.ndarray:
    return pc.binary_length(cells).to_numpy()


def _matches(cells: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)
