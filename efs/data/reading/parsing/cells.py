"""What a cell holds: a number, text, or one of the ways to say "no value"."""

import re
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from efs.data.options import DecimalMark, NeedsChoice
from efs.data.vocabulary import BLANKS

# UNMEASURED stands where a number was meant, such as "#DIV/0!": missing, but worth a word. The
# last two lie beyond the assay's range, and have a number if they name their bound.
EMPTY, MISSING, UNMEASURED, NUMBER, TEXT, TOO_LOW, TOO_HIGH = range(7)

NOT_MEASURED = re.compile(
    r"#(div/0!|value!|num!|ref!|name\?|null!)|[+-]?(inf|infinity|∞)|n\.? ?a\.?|oor|missing"
)
UNDER = re.compile(
    r"(oor ?)?[<≤].*|n[./]? ?[dfq]\.?|(below )?l?lo[dq]|bdl|bl[dq]|bql|filtered|not det.*"
    r"|below (range|detection|limit).*|undet(ermined|\.|ect\w*)?|no (c[tq]|amp)"
)
OVER = re.compile(r"(oor ?)?[>≥].*|(above )?ulo[dq]|al[dq]|aql|above (range|limit).*|saturated")
BOUND = re.compile(r"[<>≤≥]=? ?(\S+)( ?[^\d\s]\S*)?")
CYCLES = (5, 45)  # the range of Ct values
FAILED_CT = 999  # as Fluidigm writes it
NO_CYCLE = re.compile(r"undet.*|no (c[tq]|amp)")
_WORDS = *map(re.escape, BLANKS), "none", NOT_MEASURED.pattern, UNDER.pattern, OVER.pattern
_IN_WORDS = f"(?i){'|'.join(_WORDS)}"

MARKS = {"point": (".", ","), "comma": (",", ".")}
PLAIN = r"-?(\d+\{0}?\d*|\{0}\d+)([eE][+-]?\d+)?"
GROUPED = r"[+-]?[1-9]\d{{0,2}}([{1} '’]\d{{3}})+(\{0}\d*)?"
PLAIN_NUMBER = re.compile(r"\+?" + PLAIN.format("."), re.ASCII)
GROUPED_NUMBER = {name: re.compile(GROUPED.format(*marks)) for name, marks in MARKS.items()}


def parse(cells: pa.Array, decimal: DecimalMark) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's number (NaN if it has none) and kind. Python sees no plain number or name."""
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
        texts = others.dictionary
        is_name = _matches(texts, "[A-Za-z][ -~]*") & ~_matches(texts, _IN_WORDS)
        parsed = np.tile([np.nan, TEXT], (len(texts), 1))
        if not is_name.all():
            rest = texts.filter(~is_name).to_pylist()
            parsed[~is_name] = [_parse_one(text, decimal) for text in rest]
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


def plainly(text: str) -> str:
    """In lower case, with ordinary digits, spaces and minus signs."""
    text = unicodedata.normalize("NFKC", text).strip().lower()
    return text.replace("−", "-").replace("–", "-")


def number_in(text: str, decimal: DecimalMark) -> float:
    """The number that plain text spells, with any thousands marks; NaN if it spells none."""
    mark, thousands = MARKS[decimal]
    if GROUPED_NUMBER[decimal].fullmatch(text):
        text = re.sub(f"[{thousands} '’]", "", text)
    elif thousands in text:
        return np.nan
    text = text.replace(mark, ".")
    return float(text) if is_number(text) else np.nan


def kind_in_words(text: str) -> int:
    """Of plain text that is no number."""
    if text in BLANKS or text == "none":
        return MISSING if text else EMPTY
    for pattern, kind in ((UNDER, TOO_LOW), (OVER, TOO_HIGH), (NOT_MEASURED, UNMEASURED)):
        if pattern.fullmatch(text):
            return kind
    return TEXT


def _parse_one(text: str, decimal: DecimalMark) -> tuple[float, int]:
    text = plainly(text)
    kind = kind_in_words(text)
    if kind != TEXT:
        bound = BOUND.fullmatch(text)
        return (_either_way(bound[1], decimal) if bound else np.nan), kind
    number = _either_way(text.removesuffix("%").rstrip(), decimal)
    return number, TEXT if np.isnan(number) else NUMBER


def _either_way(text: str, decimal: DecimalMark) -> float:
    """Among decimal commas, 1.5 can still be only one number."""
    number = number_in(text, decimal)
    return number_in(text, "point") if np.isnan(number) else number


def _cast(cells: pa.Array, mark: str) -> np.ndarray:
    if mark != ".":
        cells = pc.replace_substring(cells, mark, ".")
    return cells.cast(pa.float64()).to_numpy()


def _lengths(cells: pa.Array) -> np.ndarray:
    return pc.binary_length(cells).to_numpy()


def _matches(cells: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)
